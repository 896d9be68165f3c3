#include "paddle_ops/operators/tensor/cast_op.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"

namespace paddle_ops {
namespace {

// Rounds towards zero, but to infinity past the largest float16.
Half TruncateToHalf(float value) {
  constexpr float kLargest = 65504;
  if (std::abs(value) > kLargest) return Half(value * 2);
  Half nearest(value);
  if (std::abs(nearest) > std::abs(value)) --nearest.bits;
  return nearest;
}

}  // namespace

void Cast::Describe(Schema& s) {
  s.In("X", x).Elementwise();
  s.Out("Out", out).Image();
  s.Attr("out_dtype", out_dtype).Required();
}

void Cast::Bind(BindContext& c) {
  truncates_float16 = c.IsOlderThan(3, 2);
  truncates_bfloat16 = c.IsOlderThan(3, 0);
}

void Cast::Infer(InferContext& c) const {
  c.Set(out, out_dtype, c[x].shape(), x);
}

template <class From>
void Cast::Run(KernelContext& c) const {
  const From* from = c.Read<From>(x);

  if (truncates_bfloat16 && c[out].dtype() == DType::kBFloat16) {
    std::transform(from, from + c[x].numel(), c.Write<BFloat16>(out),
                   [](From value) {
                     return BFloat16::Truncated(ConvertElement<float>(value));
                   });
    return;
  }
  if (truncates_float16 && c[out].dtype() == DType::kFloat16) {
    std::transform(from, from + c[x].numel(), c.Write<Half>(out),
                   [](From value) {
                     return TruncateToHalf(ConvertElement<float>(value));
                   });
    return;
  }
  VisitRealOrComplex(c[out].dtype(), [&]<class To>(To) {
    std::transform(from, from + c[x].numel(), c.Write<To>(out),
                   [](From value) { return ConvertElement<To>(value); });
  });
}

namespace {

struct CastGrad : Cast {
  Input like;

  void Describe(Schema& s) {
    s.In("Out@GRAD", x);
    s.In("X", like).MetaOnly();
    s.Out("X@GRAD", out);
  }
  void Infer(InferContext& c) const {
    c.Set(out, c[like].dtype(), c[x].shape(), x);
  }
};

std::vector<OpDesc> CastGradient(const OpDesc& forward) {
  return (IsFloat(forward.Attr("out_dtype", DType::kFloat32))
              ? ByGradOperator
              : NoGradient)(forward);
}

}  // namespace

void RegisterCast(OpRegistry& r) {
  r.Add(GradDef<CastGrad>("cast").Kernels(kFloatsAndHalf));
  r.Add(OpDef<Cast>(
            "cast",
            "Converts to out_dtype. Floats truncate towards zero to become "
            "integers, float16 before 3.2, and bfloat16 before 3.0.")
            .Gradient(CastGradient)
            .Kernels(kStoredTypes)
            .Kernels(kComplexes)
            .InCudaModule(kStoredTypes));

  r.Add(PirForm{.name = "cast", .renamed = {{"dtype", "out_dtype"}}});
}

}  // namespace paddle_ops
