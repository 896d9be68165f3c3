// The one exception type that the library throws.

#ifndef PADDLE_OPS_PLATFORM_ERROR_H_
#define PADDLE_OPS_PLATFORM_ERROR_H_

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/text.h"

namespace paddle_ops {

// The numbers never change; new codes are added at the end.
enum class ErrorCode {
  kInvalidArgument = 1,    // A bad input, shape, attribute or program.
  kNotFound = 2,           // A missing file, variable or input.
  kBadFile = 3,            // A file that is cut, damaged or of another format.
  kUnsupported = 4,        // An operator, dtype or attribute that we lack.
  kResourceExhausted = 5,  // Out of memory, or past a stated limit.
  kUnavailable = 6,        // A device or file that cannot be used now.
  kCancelled = 7,
  kTimeout = 8,
  kDeadlock = 9,
  kChannelClosed = 10,
  kEndOfData = 11,  // A reader has no more items.
  kInternal = 12,
};

class PADDLE_OPS_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message)
      : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

namespace internal {
[[noreturn, gnu::cold]] PADDLE_OPS_API void Throw(
    ErrorCode code, std::initializer_list<TextPiece> message);
}  // namespace internal

// Throws an Error whose message is StrCat(args...).
template <class... Args>
[[noreturn, gnu::always_inline]] inline void Fail(ErrorCode code,
                                                  const Args&... args) {
  internal::Throw(code, {internal::TextPiece(args)...});
}

// Throws kInvalidArgument unless `condition` holds. The arguments are always
// evaluated, but formatted only on failure.
template <class... Args>
[[gnu::always_inline]] inline void Require(bool condition,
                                           const Args&... args) {
  if (!condition) [[unlikely]] {
    Fail(ErrorCode::kInvalidArgument, args...);
  }
}

namespace internal {

// These return whether the result does not fit.
#if defined(__GNUC__) || defined(__clang__)
inline bool AddOverflows(int64_t a, int64_t b, int64_t& sum) {
  return __builtin_add_overflow(a, b, &sum);
}
inline bool MulOverflows(int64_t a, int64_t b, int64_t& product) {
  return __builtin_mul_overflow(a, b, &product);
}
#else
inline bool AddOverflows(int64_t a, int64_t b, int64_t& sum) {
  sum = static_cast<int64_t>(static_cast<uint64_t>(a) + b);
  return (b < 0) != (sum < a);
}
inline bool MulOverflows(int64_t a, int64_t b, int64_t& product) {
  product = static_cast<int64_t>(static_cast<uint64_t>(a) * b);
  return a == -1 ? b == INT64_MIN : a != 0 && product / a != b;
}
#endif

}  // namespace internal

// Arithmetic on sizes that come from a model. Overflow is an error.
inline int64_t CheckedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  Require(!internal::AddOverflows(a, b, sum), "a size overflows 64 bits");
  return sum;
}
inline int64_t CheckedMul(int64_t a, int64_t b) {
  int64_t product = 0;
  Require(!internal::MulOverflows(a, b, product), "a size overflows 64 bits");
  return product;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_ERROR_H_
