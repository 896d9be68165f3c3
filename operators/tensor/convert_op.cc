#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"

namespace paddle_ops {
namespace {

// Unlike `cast`, it rounds to the nearest in every release, and it fails on a
// dtype that float32 cannot hold.
struct ConvertStorage {
  Input x;
  Output out;
  DType dtype = DType::kFloat32;

  void Describe(Schema& s) {
    s.In("X", x).Elementwise();
    s.Out("Out", out).Image();
    s.Attr("dtype", dtype);
  }
  void Infer(InferContext& c) const { c.Set(out, dtype, c[x].shape(), x); }
  template <class From, class To>
  void Convert(KernelContext& c) const {
    c.pool().ParallelRanges(
        c[x].numel(), compute::kElementGrain,
        [from = c.Read<From>(x), to = c.Write<To>(out)](int64_t begin,
                                                        int64_t end) {
          std::transform(from + begin, from + end, to + begin, [](From value) {
            return static_cast<To>(static_cast<float>(value));
          });
        });
  }
  template <class From>
  void Run(KernelContext& c) const {
    if (dtype == DType::kFloat16) return Convert<From, Half>(c);
    if (dtype == DType::kBFloat16) return Convert<From, BFloat16>(c);
    Convert<From, float>(c);
  }
};

}  // namespace

void RegisterConvert(OpRegistry& r) {
  constexpr Types<int8_t, Half, BFloat16, float> kConvertible;
  r.Add(OpDef<ConvertStorage>("@convert",
                              "Converts between float32 and a narrower type "
                              "that a model is stored in.")
            .Kernels(kConvertible)
            .InCudaModule(kConvertible)
            .Internal());
}

}  // namespace paddle_ops
