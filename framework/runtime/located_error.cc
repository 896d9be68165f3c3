#include "paddle_ops/framework/runtime/located_error.h"

#include <algorithm>

namespace paddle_ops {
namespace {

// A name that a pass made up starts with the one that it stands for.
std::string NameInFile(const std::string& name) {
  return name.substr(0, name.find('#'));
}

std::string DescribeSlots(const BoundOp& bound,
                          FunctionRef<std::string(size_t)> describe_input) {
  constexpr size_t kMaxListed = 8;
  std::string text;
  for (size_t i = 0; i < std::min(bound.inputs.size(), kMaxListed); ++i) {
    const BoundOp::In& input = bound.inputs[i];
    const std::string held = describe_input(i);
    text += StrCat(i == 0 ? "; inputs " : ", ", input.slot, " '",
                   NameInFile(input.name), "'", held.empty() ? "" : " ", held);
  }
  if (bound.inputs.size() > kMaxListed) text += ", ...";
  if (!bound.outputs.empty())
    text += StrCat("; output '", NameInFile(bound.outputs[0].name), "'");
  return text;
}

}  // namespace

LocatedError::LocatedError(const Error& cause, int block, int index,
                           const BoundOp& bound,
                           FunctionRef<std::string(size_t)> describe_input)
    : Error(cause.code(), StrCat("block ", block, ", operator ", index, " (",
                                 bound.info->type, "): ", cause.what(),
                                 DescribeSlots(bound, describe_input))),
      cause_(cause),
      block_(block),
      index_(index),
      op_(bound.op.get()) {}

}  // namespace paddle_ops
