#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PD_HANDLES_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PD_HANDLES_H_

// What stands behind the handles of Paddle's C API, and how its calls fail.

#include <array>
#include <exception>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/function_ref.h"
#include "paddle_predictor.h"
#include "pd_types.h"

namespace paddle_infer::ops_internal {

// A predictor, with the failures that its calls could not return. Without them,
// a host would go on to run on an old input or to read an old output. It is not
// thread-safe.
struct CPredictor {
  enum InputPart { kShape, kElements, kLod, kPartCount };

  std::unique_ptr<Predictor> predictor;
  // For each input, the latest call that set each part, if it failed.
  std::map<std::string, std::array<std::exception_ptr, kPartCount>>
      input_failures;
  // The latest run, if it failed.
  std::exception_ptr run_failure;
};

// Returns what `call` threw, which becomes this thread's last error, or null.
std::exception_ptr Try(paddle_ops::FunctionRef<void()> call) noexcept;
const char* LastError() noexcept;

// The result of `call`, or zero if it throws.
template <class Call>
auto Guarded(const Call& call) noexcept {
  decltype(call()) result{};
  Try([&] { result = call(); });
  return result;
}

inline void RethrowIfSet(const std::exception_ptr& failure) {
  if (failure) std::rethrow_exception(failure);
}

// These three throw for a null argument of the host's.
template <class T>
T& Deref(T* pointer) {
  paddle_ops::Require(pointer != nullptr, "an argument is null");
  return *pointer;
}
inline std::string Text(const char* text) { return &Deref(text); }
template <class T>
std::span<T> Array(T* data, size_t size) {
  return {size == 0 ? data : &Deref(data), size};
}

PD_DataType ToCDataType(DataType type);

}  // namespace paddle_infer::ops_internal

struct PD_Config {
  paddle_infer::Config settings;
  // The first setter that failed.
  std::exception_ptr failure;
};

struct PD_Predictor {
  std::shared_ptr<paddle_infer::ops_internal::CPredictor> shared;
};

struct PD_Tensor {
  // Finalizers end a predictor and its tensors in any order.
  std::weak_ptr<paddle_infer::ops_internal::CPredictor> owner;
  std::unique_ptr<paddle_infer::Tensor> handle;
  std::string name;
};

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PD_HANDLES_H_
