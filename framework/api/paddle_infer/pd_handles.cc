#include "paddle_ops/framework/api/paddle_infer/pd_handles.h"

#include <exception>

namespace paddle_infer::ops_internal {
namespace {

// Keeping the exception keeps its text, and needs no memory.
thread_local std::exception_ptr last_failure;
thread_local const char* last_message = "";

}  // namespace

std::exception_ptr Try(paddle_ops::FunctionRef<void()> call) noexcept {
  try {
    call();
    return nullptr;
  } catch (const std::exception& error) {
    last_failure = std::current_exception();
    last_message = error.what();
  } catch (...) {
    last_failure = std::current_exception();
    last_message = "an operator threw something that is no std::exception";
  }
  return last_failure;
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
