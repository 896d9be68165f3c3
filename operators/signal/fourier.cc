#include "paddle_ops/operators/signal/fourier.h"

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <numbers>

namespace paddle_ops {
namespace {

// Eigen's time grows with the largest prime factor.
bool HasLargeFactor(int64_t length) {
  for (int64_t factor = 2; factor < 64; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

}  // namespace

FourierTransform::FourierTransform(int64_t length) : work_(length) {
  fft_.SetFlag(Eigen::FFT<double>::Unscaled);
  if (!HasLargeFactor(length)) return;
  const auto size = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length));
  for (Signal* signal : {&work_, &chirp_spectrum_, &padded_})
    signal->resize(size);
  for (int64_t i = 0; i < length; ++i) {
    const double half_turns =
        static_cast<double>(i * i % (2 * length)) / static_cast<double>(length);
    chirp_.push_back(std::polar(1.0, -std::numbers::pi * half_turns));
    padded_[i] = padded_[(size - i) % size] =
        std::conj(chirp_[i]) / static_cast<double>(size);
  }
  fft_.fwd(chirp_spectrum_.data(), padded_.data(), size);
}

void FourierTransform::Apply(Signal& values, bool forward) {
  // Eigen cannot take a single value, which is its own transform.
  if (values.size() == 1) return;
  const auto turn_over = [&] {
    if (forward) return;
    for (Complex128& value : values) value = std::conj(value);
  };
  turn_over();
  if (chirp_.empty()) {
    fft_.fwd(work_.data(), values.data(), std::ssize(values));
    values.swap(work_);
  } else {
    Convolve(values);
  }
  turn_over();
}

// Bluestein's method makes the transform a convolution with a chirp.
void FourierTransform::Convolve(Signal& values) {
  std::ranges::fill(padded_, 0);
  for (size_t i = 0; i < values.size(); ++i) padded_[i] = values[i] * chirp_[i];
  fft_.fwd(work_.data(), padded_.data(), std::ssize(padded_));
  for (size_t i = 0; i < work_.size(); ++i) work_[i] *= chirp_spectrum_[i];
  fft_.inv(padded_.data(), work_.data(), std::ssize(padded_));
  for (size_t i = 0; i < values.size(); ++i) values[i] = padded_[i] * chirp_[i];
}

}  // namespace paddle_ops
