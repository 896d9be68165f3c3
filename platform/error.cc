#include "paddle_ops/platform/error.h"

namespace paddle_ops::internal {

void Throw(ErrorCode code, std::initializer_list<TextPiece> message) {
  throw Error(code, Concatenate(message));
}

}  // namespace paddle_ops::internal
