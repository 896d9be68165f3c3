#ifndef PADDLE_OPS_FRAMEWORK_CORE_VAR_KIND_H_
#define PADDLE_OPS_FRAMEWORK_CORE_VAR_KIND_H_

#include <cstdint>
#include <string>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// What a variable or a channel holds, numbered as in Paddle's files. The first
// five are scalars, which only channels carry.
enum class VarKind : int8_t {
  kNone = -1,
  kBool = 0,
  kInt32 = 2,
  kInt64 = 3,
  kFloat32 = 5,
  kFloat64 = 6,
  kTensor = 7,
  kSelectedRows = 8,
  kFeedList = 9,
  kFetchList = 10,
  kStepScopes = 11,
  kRankTable = 12,
  kTensorArray = 13,
  kPlaceList = 14,
  kReader = 15,
  kChannel = 16,
  kRaw = 17,
};

constexpr bool IsScalar(VarKind kind) {
  return kind > VarKind::kNone && kind < VarKind::kTensor;
}

// Prints Paddle's name, such as "LOD_TENSOR".
PADDLE_OPS_API void AppendText(std::string& text, VarKind kind);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_VAR_KIND_H_
