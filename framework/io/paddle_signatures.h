// What the releases of Paddle declare for the operators of protobuf programs.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PADDLE_SIGNATURES_H_
#define PADDLE_OPS_FRAMEWORK_IO_PADDLE_SIGNATURES_H_

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/ir/attribute.h"

namespace paddle_ops {

// The releases whose declarations are recorded.
inline constexpr std::array<std::string_view, 2> kPaddleReleases = {"2.6.2",
                                                                    "3.3.1"};

// Its texts last as long as the process.
struct PaddleSignature {
  struct Slot {
    std::string_view name;
    bool is_list = false;
    bool optional = false;
  };
  struct Attr {
    std::string_view name;
    // It is empty for Paddle's SCALAR and SCALARS, which hold any number.
    std::optional<AttrType> type;
    std::optional<Attribute> fallback;
    // The attribute may name variables in the place of a value.
    bool takes_tensor = false;
    // It need not be given, although it has no fallback here.
    bool optional = false;
  };

  // These give null for a name that is not declared.
  const Slot* FindInput(std::string_view name) const;
  const Slot* FindOutput(std::string_view name) const;
  const Attr* FindAttr(std::string_view name) const;

  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  std::vector<Attr> attrs;
};

// Nothing if that release lacks the operator. With no release, the result has
// all that any of them declares. Thread-safe.
std::optional<PaddleSignature> FindPaddleSignature(
    std::string_view type, std::string_view release = {});

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PADDLE_SIGNATURES_H_
