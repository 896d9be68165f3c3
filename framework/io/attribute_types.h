// Paddle takes an attribute only in the type that it declares, which may be
// narrower than the value.

#ifndef PADDLE_OPS_FRAMEWORK_IO_ATTRIBUTE_TYPES_H_
#define PADDLE_OPS_FRAMEWORK_IO_ATTRIBUTE_TYPES_H_

#include <optional>
#include <string>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// The nearest value of that type: reals are rounded, and integers saturate.
// Nothing if the type holds another kind of value, or another count.
std::optional<Attribute> Retyped(const Attribute& value, AttrType type);
// Zero, or an empty text or list.
Attribute ZeroOf(AttrType type);
// Whether the two hold the same texts and numbers, in whatever types.
bool HoldTheSame(const Attribute& a, const Attribute& b);

// Gives the attribute its `narrow` value. If that is another number, the first
// stays in an attribute that Paddle passes over, so that saving a model never
// changes our answers.
void Narrow(AttrMap& attrs, const std::string& name, Attribute narrow);
// Undoes that, unless some tool has changed the narrow value since.
void RestoreExactValues(AttrMap& attrs);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_ATTRIBUTE_TYPES_H_
