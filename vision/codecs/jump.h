#ifndef PADDLE_OPS_VISION_CODECS_JUMP_H_
#define PADDLE_OPS_VISION_CODECS_JUMP_H_

#include <csetjmp>
#include <string>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::vision {

// Turns the errors of libjpeg and libpng, which must not return, into
// exceptions without unwinding through their frames. Not thread-safe.
class ErrorJump {
 public:
  explicit ErrorJump(const char* format) : format_(format) {}

  // Runs calls into the library. `calls` must have no local with a destructor.
  template <class Calls>
  void Guard(const Calls& calls) {
    if (setjmp(buffer_) != 0)
      Fail(ErrorCode::kBadFile, format_, ": ", message_);
    calls();
  }

  // The library's error handler calls this, inside Guard().
  [[noreturn]] void Jump(const char* message) {
    message_ = message;
    std::longjmp(buffer_, 1);
  }

 private:
  const char* format_;
  std::string message_;
  std::jmp_buf buffer_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_CODECS_JUMP_H_
