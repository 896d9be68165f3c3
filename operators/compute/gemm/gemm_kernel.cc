#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/gemm/gemm_kernel.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/activation-inl.h"
#include "paddle_ops/operators/compute/gemm/panel_walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

// The arithmetic of PanelWalker on floats.
struct FloatSums {
  static constexpr bool kAreIntegers = false;

  template <bool kUnrolled>
  static HWY_INLINE void Add(Floats a, Floats b, Floats& sum) {
#if PADDLE_OPS_ASM_TARGET == HWY_AVX2
    // In a long unrolled loop GCC would move sums about, and AVX2 has no
    // registers to spare for that.
    if constexpr (kUnrolled) {
      asm volatile("vfmadd231ps %2, %1, %0"
                   : "+x"(sum.raw)
                   : "x"(a.raw), "x"(b.raw));
      return;
    }
#endif
    sum = hn::MulAdd(a, b, sum);
  }
};

// Vectors run along the depth.
void MultiplyVector(const PanelProduct& p) {
  constexpr int kSums = 4;
  const int64_t length = p.segment_length;
  int64_t group = p.first_row / p.a.group_rows;
  int64_t in_group = p.first_row % p.a.group_rows;
  for (int64_t i = 0; i < p.rows; ++i) {
    const float* row =
        p.a.data + group * p.a.group_stride + in_group * p.a.stride;
    if (++in_group == p.a.group_rows) {
      in_group = 0;
      ++group;
    }
    Floats sums[kSums] = {Zeros(), Zeros(), Zeros(), Zeros()};
    for (int64_t segment = 0; segment < p.a.segments; ++segment) {
      const float* a = row + p.a.segment_offsets[segment];
      const float* b = p.panel + segment * length;
      int64_t k = 0;
      while (k + int64_t{kSums} * kLanes <= length) {
        PADDLE_OPS_UNROLL
        for (int s = 0; s < kSums; ++s, k += kLanes)
          sums[s] = hn::MulAdd(LoadAll(a + k), LoadAll(b + k), sums[s]);
      }
      for (; k < length; k += kLanes) {
        const LeadingLanes lanes = LanesFor(length - k);
        sums[0] = hn::MulAdd(lanes.Load(a + k), lanes.Load(b + k), sums[0]);
      }
    }
    const Floats total =
        hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    const float extra =
        (p.bias != nullptr ? *p.bias : 0) +
        (p.addend != nullptr ? p.addend[i * p.addend_stride] : 0);
    Floats result[1] = {
        hn::Add(hn::SumOfLanes(FloatTag(), total), Splat(extra))};
    ActivatePiecewise(p.activation, result);
    p.out[i * p.out_stride] = hn::GetLane(result[0]);
  }
}

void MultiplyRow(const PanelProduct& p, int64_t panel_step) {
  constexpr int kSums = 2 * kRowPanels;
  const float* row =
      p.a.data + p.first_row / p.a.group_rows * p.a.group_stride +
      p.first_row % p.a.group_rows * p.a.stride + p.a.segment_offsets[0];
  Floats sums[kSums];
  PADDLE_OPS_UNROLL
  for (int i = 0; i < kSums; ++i)
    sums[i] = p.bias != nullptr ? LoadAll(p.bias + i * kLanes) : Zeros();
  for (int64_t k = 0; k < p.segment_length; ++k) {
    const Floats a = Splat(row[k]);
    PADDLE_OPS_UNROLL
    for (int i = 0; i < kSums; ++i) {
      const float* b = p.panel + i / 2 * panel_step + (2 * k + i % 2) * kLanes;
      sums[i] = hn::MulAdd(a, LoadAll(b), sums[i]);
    }
  }
  if (p.addend != nullptr) {
    PADDLE_OPS_UNROLL
    for (int i = 0; i < kSums; ++i)
      sums[i] = hn::Add(sums[i], LoadAll(p.addend + i * kLanes));
  }
  ActivatePiecewise(p.activation, sums);
  PADDLE_OPS_UNROLL
  for (int i = 0; i < kSums; ++i) StoreAll(sums[i], p.out + i * kLanes);
}

const GemmKernels* TargetGemmKernels() {
  static constexpr GemmKernels kKernels = [] {
    GemmKernels kernels = PanelKernels<FloatSums>();
    kernels.multiply_vector = MultiplyVector;
    kernels.multiply_row = MultiplyRow;
    return kernels;
  }();
  return &kKernels;
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(TargetGemmKernels);

const GemmKernels& BestGemmKernels() {
  return *HWY_DYNAMIC_DISPATCH(TargetGemmKernels)();
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
