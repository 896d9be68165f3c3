// What an operator can tell the passes about itself, through OpDef::Trait(). A
// pass leaves alone an operator without the trait that it looks for. Traits
// about the built-in kernels are in operators/traits.h.

#ifndef PADDLE_OPS_FRAMEWORK_OP_TRAITS_H_
#define PADDLE_OPS_FRAMEWORK_OP_TRAITS_H_

#include <optional>
#include <utility>

#include "paddle_ops/framework/ir/attribute.h"

namespace paddle_ops {

// For a trait that holds only with some attributes.
template <class Trait>
std::optional<Trait> When(bool holds, Trait trait) {
  return holds ? std::optional(std::move(trait)) : std::nullopt;
}

namespace traits {

// Its one output equals its first input.
struct Copy {};

// Dim i of its output is dim axes[i] of its input. `axes` has each axis once.
struct Permutation {
  Ints axes;
};

// Its results are of the order of its inputs, as those of a copy, a mean or a
// normalisation are. Where its inputs fit a 16-bit float, so do they.
struct KeepsRange {};

// It runs its sub-block again and again, on its own thread.
struct Loop {};

}  // namespace traits

inline constexpr auto kKeepsRange = [](const auto& /*op*/) {
  return std::optional(traits::KeepsRange());
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_TRAITS_H_
