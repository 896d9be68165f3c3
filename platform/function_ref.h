#ifndef PADDLE_OPS_PLATFORM_FUNCTION_REF_H_
#define PADDLE_OPS_PLATFORM_FUNCTION_REF_H_

#include <type_traits>
#include <utility>

namespace paddle_ops {

template <class Signature>
class FunctionRef;

// A borrowed callable that never allocates. Use it only as a parameter.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F, class = std::enable_if_t<
                         std::is_invocable_r_v<Result, const F&, Args...>>>
  FunctionRef(const F& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* f, Args... args) -> Result {
          return (*static_cast<const F*>(f))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const {
    return call_(function_, std::forward<Args>(args)...);
  }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_FUNCTION_REF_H_
