#include "paddle_ops/framework/api/paddle_infer/pd_handles.h"

#include <exception>

#include "paddle_ops/platform/per_thread.h"

namespace paddle_infer::ops_internal {
namespace {

// Keeping the exception keeps its text, and needs no memory.
struct LastFailure {
  std::exception_ptr exception;
};
thread_local const char* last_message = "";

}  // namespace

std::exception_ptr Try(paddle_ops::FunctionRef<void()> call) noexcept {
  try {
    call();
    return nullptr;
  } catch (const std::exception& error) {
    paddle_ops::PerThread<LastFailure>().exception = std::current_exception();
    last_message = error.what();
  } catch (...) {
    paddle_ops::PerThread<LastFailure>().exception = std::current_exception();
    last_message = "an operator threw something that is no std::exception";
  }
  return paddle_ops::PerThread<LastFailure>().exception;
}

const char* LastError() noexcept { return last_message; }

PD_DataType ToCDataType(DataType type) {
  switch (type) {
    case FLOAT32:
      return PD_DATA_FLOAT32;
    case INT32:
      return PD_DATA_INT32;
    case INT64:
      return PD_DATA_INT64;
    case UINT8:
      return PD_DATA_UINT8;
    case INT8:
      return PD_DATA_INT8;
    default:
      return PD_DATA_UNK;
  }
}

}  // namespace paddle_infer::ops_internal
