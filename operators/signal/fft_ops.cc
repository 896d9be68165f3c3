#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/signal/fourier.h"

namespace paddle_ops {
namespace {

using Signal = FourierTransform::Signal;

// Eigen counts in int, and a run may be padded to four times its length.
constexpr int64_t kMostFftLength = 1 << 28;

// Transforms each run along an axis of `length`, and keeps the first `kept`
// values. Past the first `given`, a run mirrors its start, as the spectrum
// of a real signal does.
Signal TransformAlong(const Signal& in, const compute::AxisSplit& split,
                      int64_t given, int64_t length, int64_t kept, bool forward,
                      ThreadPool& pool) {
  Signal result(CheckedMul(split.outer * split.inner, kept));
  pool.ParallelRanges(
      split.outer * split.inner, 1 + 8192 / length,
      [&](int64_t begin, int64_t end) {
        FourierTransform transform(length);
        Signal values(length);
        for (int64_t run = begin; run < end; ++run) {
          ThrowIfStopping();
          const Complex128* first =
              in.data() + run / split.inner * split.extent * split.inner +
              run % split.inner;
          for (int64_t i = 0; i < length; ++i)
            values[i] = i < given
                            ? first[i * split.inner]
                            : std::conj(first[(length - i) * split.inner]);
          transform.Apply(values, forward);
          for (int64_t i = 0; i < kept; ++i)
            result[(run / split.inner * kept + i) * split.inner +
                   run % split.inner] = values[i];
        }
      });
  return result;
}

struct Fft {
  enum class Kind { kComplexToComplex, kRealToComplex, kComplexToReal };
  enum class Scaled { kBackward, kForward, kOrtho };

  Kind kind = Kind::kComplexToComplex;
  Input x;
  Output out;
  Ints axes;
  Scaled scaled = Scaled::kBackward;
  bool forward = true;
  bool onesided = false;
  int64_t last_dim_size = 0;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("axes", axes).Required();
    s.Choice("normalization", scaled, {"backward", "forward", "ortho"});
    s.Attr("forward", forward);
    if (kind == Kind::kRealToComplex) s.Attr("onesided", onesided);
    if (kind == Kind::kComplexToReal) s.Attr("last_dim_size", last_dim_size);
  }
  // The plan is the shape of the signal, with neither side of it left out.
  Shape Infer(InferContext& c) const {
    Require(!axes.empty(), "there must be an axis");
    Shape whole = c[x].shape();
    const int last = NormalizeAxis(axes.back(), whole.rank());
    DType dtype = c[x].dtype();
    if (kind == Kind::kComplexToReal) {
      const int64_t length =
          last_dim_size != 0 ? last_dim_size : 2 * (whole[last] - 1);
      Require(length / 2 < whole[last], "X is too short for a signal of ",
              length);
      whole[last] = length;
      dtype = RealOf(dtype);
    } else if (kind == Kind::kRealToComplex) {
      dtype = ComplexOf(dtype);
    }
    for (const int64_t axis : axes) {
      const int64_t length = whole[NormalizeAxis(axis, whole.rank())];
      Require(length > 0 && length <= kMostFftLength, "an axis of ", length,
              " cannot be transformed");
      Require(std::ranges::count_if(axes,
                                    [&](int64_t other) {
                                      return (other - axis) % whole.rank() == 0;
                                    }) == 1,
              "an axis is named twice");
    }
    Shape shape = whole;
    if (onesided) shape[last] = whole[last] / 2 + 1;
    c.Set(out, dtype, shape);
    return whole;
  }
  void Run(KernelContext& c, const Shape& whole) const {
    if (c[out].numel() == 0) return;
    const Tensor wide = c.tensor(x).Cast(DType::kComplex128);
    Signal values(wide.data<Complex128>(),
                  wide.data<Complex128>() + wide.numel());
    Shape shape = c[x].shape();
    const int last = NormalizeAxis(axes.back(), shape.rank());
    double points = 1;
    for (const int64_t given : axes) {
      const int axis = NormalizeAxis(given, shape.rank());
      const compute::AxisSplit split = SplitAtAxis(shape, axis);
      const bool is_half = kind == Kind::kComplexToReal && axis == last;
      values = TransformAlong(values, split,
                              is_half ? whole[axis] / 2 + 1 : split.extent,
                              whole[axis], c[out].dim(axis), forward, c.pool());
      shape[axis] = c[out].dim(axis);
      points *= static_cast<double>(whole[axis]);
    }
    const double divisor = scaled == Scaled::kOrtho ? std::sqrt(points)
                           : (scaled == Scaled::kForward) == forward ? points
                                                                     : 1;
    VisitRealOrComplex(c[out].dtype(), [&]<class T>(T) {
      std::ranges::transform(values, c.Write<T>(out), [&](Complex128 value) {
        return ConvertElement<T>(value / divisor);
      });
    });
  }
};

}  // namespace

void RegisterFft(OpRegistry& r) {
  using enum Fft::Kind;
  r.Add(OpDef<Fft>("fft_c2c", "The discrete Fourier transform over some axes.")
            .SharedKernel(kComplexes));
  r.Add(OpDef<Fft>("fft_r2c",
                   "The same of a real signal. With onesided, the last of "
                   "those axes keeps its first half.",
                   {.kind = kRealToComplex})
            .SharedKernel(kFloats));
  r.Add(OpDef<Fft>("fft_c2r", "The real transform of such a half.",
                   {.kind = kComplexToReal})
            .SharedKernel(kComplexes));

  for (const char* name : {"fft_c2c", "fft_r2c", "fft_c2r"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
