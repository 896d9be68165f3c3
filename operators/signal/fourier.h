#ifndef PADDLE_OPS_OPERATORS_SIGNAL_FOURIER_H_
#define PADDLE_OPS_OPERATORS_SIGNAL_FOURIER_H_

#include <cstdint>
#include <unsupported/Eigen/FFT>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// The unscaled discrete Fourier transform of one length, in O(n log n) at any.
// Not thread-safe.
class FourierTransform {
 public:
  using Signal = CountedVector<Complex128>;

  explicit FourierTransform(int64_t length);

  // `values` has that length.
  void Apply(Signal& values, bool forward);

 private:
  void Convolve(Signal& values);

  Eigen::FFT<double> fft_;
  Signal work_;
  // These are empty unless the length has a large prime factor.
  Signal chirp_;
  Signal chirp_spectrum_;
  Signal padded_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_SIGNAL_FOURIER_H_
