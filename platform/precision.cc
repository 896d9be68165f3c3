#include "paddle_ops/platform/precision.h"

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

Precision ParsePrecision(std::string_view text) {
  if (text == "float32") return Precision::kFloat32;
  if (text == "bfloat16") return Precision::kBfloat16;
  if (text == "float16") return Precision::kFloat16;
  Fail(ErrorCode::kInvalidArgument, "'", text,
       "' is not a precision: use float32, bfloat16 or float16");
}

}  // namespace paddle_ops
