// Sums of products of bfloat16 values. A word holds two.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "paddle_ops/operators/compute/cpu_features.h"
#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "paddle_ops/operators/compute/integer_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE \
  "paddle_ops/operators/compute/gemm/bfloat16_kernel.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/gemm/amx-inl.h"
#include "paddle_ops/operators/compute/gemm/panel_walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

// Emulation needs to be right and small, so it has tiles of one row.
template <int kVectors>
void MultiplyEmulated(const PanelProduct& p) {
  const auto low = [](Floats words) HWY_ATTR {
    const hn::RebindToUnsigned<FloatTag> bits;
    return hn::BitCast(FloatTag(), hn::ShiftLeft<16>(hn::BitCast(bits, words)));
  };
  const Floats high = Splat(std::bit_cast<float>(0xFFFF0000U));
  RowCursor cursor(p);
  const TileFinisher<false, kVectors> finisher(p);
  for (int64_t i = 0; i < p.rows; ++i) {
    const float* row[1];
    cursor.Take(row);
    Floats sums[kVectors];
    for (int v = 0; v < kVectors; ++v)
      sums[v] = LoadAll(finisher.first_sums() + v * kLanes);
    const float* weights = p.panel;
    for (int64_t segment = 0; segment < p.a.segments; ++segment) {
      for (int64_t k = 0; k < p.segment_length; ++k) {
        const Floats a = Splat(row[0][p.a.segment_offsets[segment] + k]);
        for (int v = 0; v < kVectors; ++v, weights += kLanes) {
          const Floats b = LoadAll(weights);
          sums[v] = hn::MulAdd(hn::And(a, high), hn::And(b, high), sums[v]);
          sums[v] = hn::MulAdd(low(a), low(b), sums[v]);
        }
      }
    }
    finisher.template Finish<1>(sums, i);
  }
}

void RoundToWords(const float* HWY_RESTRICT values, int64_t rows, int64_t count,
                  float* words) {
  std::byte* HWY_RESTRICT to = reinterpret_cast<std::byte*>(words);
  for (int64_t row = 0; row < rows; ++row, values += count) {
    for (int64_t i = 0; i < count; ++i, to += 2) {
      const auto bits = std::bit_cast<uint32_t>(values[i]);
      const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
      const auto half = static_cast<uint16_t>(
          (is_nan ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16 & 1U)) >>
          16);
      std::memcpy(to, &half, 2);
    }
    if (count % 2 == 0) continue;
    std::memset(to, 0, 2);
    to += 2;
  }
}

constexpr Bfloat16Kernels kEmulated = {
    .name = "emulated",
    .words = {.lanes = kLanes,
              .panel_vectors = 4,
              .multiply = {MultiplyEmulated<1>, MultiplyEmulated<2>,
                           MultiplyEmulated<3>, MultiplyEmulated<4>},
              .pack = PackPanel},
    .values_per_word = 2,
    // It stands in for the CPUs that round the most layers.
    .outruns_winograd = true,
    .to_words = RoundToWords};

#if PADDLE_OPS_ASM_TARGET == HWY_AVX3
struct DotSums {
  static constexpr bool kAreIntegers = false;

  template <bool kUnrolled>
  static HWY_INLINE void Add(Floats a, Floats b, Floats& sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  }
};

HWY_INLINE Floats ConvertTwo(Floats first, Floats second) {
  Floats words;
  asm("vcvtne2ps2bf16 %1, %2, %0"
      : "=v"(words.raw)
      : "v"(first.raw), "v"(second.raw));
  return words;
}

void ConvertToWords(const float* values, int64_t rows, int64_t count,
                    float* words) {
  constexpr int64_t kStep = int64_t{2} * kLanes;
  if (count % 2 == 0) {
    count *= rows;
    rows = 1;
  }
  for (int64_t row = 0; row < rows;
       ++row, values += count, words += CeilDiv(count, 2)) {
    int64_t i = 0;
    for (; i + kStep <= count; i += kStep)
      StoreAll(ConvertTwo(LoadAll(values + i), LoadAll(values + i + kLanes)),
               words + i / 2);
    const int64_t left = count - i;
    if (left == 0) continue;
    const Floats second =
        left > kLanes ? LanesFor(left - kLanes).Load(values + i + kLanes)
                      : Zeros();
    LanesFor(CeilDiv(left, 2))
        .Store(ConvertTwo(LanesFor(left).Load(values + i), second),
               words + i / 2);
  }
}
#endif

std::span<const Bfloat16Kernels> TargetBfloat16Kernels() {
#if PADDLE_OPS_ASM_TARGET == HWY_AVX3
  static constexpr Bfloat16Kernels kKernels[] = {
      kEmulated,
      {.name = "AVX-512 bfloat16",
       .words = PanelKernels<DotSums>(),
       .values_per_word = 2,
       .to_words = ConvertToWords},
      {.name = "AMX",
       .words = AmxKernels<false>(),
       .values_per_word = 2,
       .outruns_winograd = true,
       .to_words = ConvertToWords}};
  return {kKernels, !HasAvx512Bfloat16() ? 1U : MayUseAmx() ? 3U : 2U};
#else
  return {&kEmulated, 1};
#endif
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(TargetBfloat16Kernels);

std::span<const Bfloat16Kernels> SupportedBfloat16Kernels() {
  return HWY_DYNAMIC_DISPATCH(TargetBfloat16Kernels)();
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
