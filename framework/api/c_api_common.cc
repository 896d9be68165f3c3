#include "paddle_ops/framework/api/c_api_common.h"

#include <exception>
#include <new>

#include "paddle_ops/platform/per_thread.h"

namespace paddle_ops {
namespace {

// Keeping the exception keeps its text, and needs no memory.
struct LastFailure {
  std::exception_ptr exception;
};
thread_local const char* last_message = "";

}  // namespace

PaddleOpsStatus Guard(FunctionRef<void()> call) {
  const auto keep = [](const std::exception& error, ErrorCode code) {
    PerThread<LastFailure>().exception = std::current_exception();
    last_message = error.what();
    return static_cast<PaddleOpsStatus>(code);
  };
  try {
    call();
    return kPaddleOpsOk;
  } catch (const Error& error) {
    return keep(error, error.code());
  } catch (const std::bad_alloc& error) {
    return keep(error, ErrorCode::kResourceExhausted);
  } catch (const std::exception& error) {
    return keep(error, ErrorCode::kInternal);
  } catch (...) {
    last_message = "an operator threw something that is no std::exception";
    return kPaddleOpsInternal;
  }
}

}  // namespace paddle_ops

const char* PaddleOpsLastError() { return paddle_ops::last_message; }
