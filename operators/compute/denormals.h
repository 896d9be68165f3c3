#ifndef PADDLE_OPS_OPERATORS_COMPUTE_DENORMALS_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_DENORMALS_H_

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace paddle_ops::compute {

// While it lives, this thread takes float32 values below 1.2e-38 as zero.
// Channels that training has switched off are full of them, and x86 takes a
// hundred times longer over each.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

#if defined(__x86_64__) || defined(_M_X64)
  FlushDenormals() : saved_(_mm_getcsr()) {
    if ((saved_ & kModes) != kModes) _mm_setcsr(saved_ | kModes);
  }
  ~FlushDenormals() {
    if ((saved_ & kModes) != kModes) _mm_setcsr(saved_);
  }

 private:
  // Flush to zero, and denormals are zero.
  static constexpr unsigned kModes = 0x8040;
  unsigned saved_;
#else
  FlushDenormals() {}  // Not defaulted, or its variables would count as unused.
#endif
};

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_DENORMALS_H_
