#ifndef PADDLE_OPS_PLATFORM_PRECISION_H_
#define PADDLE_OPS_PLATFORM_PRECISION_H_

#include <cstdint>
#include <string_view>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// The narrowest type to which the operands of float32 products may be rounded.
enum class Precision : uint8_t { kFloat32, kBfloat16, kFloat16 };

// Reads "float32", "bfloat16" or "float16", and throws on anything else.
PADDLE_OPS_API Precision ParsePrecision(std::string_view text);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PRECISION_H_
