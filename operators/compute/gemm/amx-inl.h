// A product on AMX's tile registers. A panel is already what they take: rows of
// 16 words. Include after foreach_target.h.

#if defined(PADDLE_OPS_OPERATORS_COMPUTE_GEMM_AMX_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_AMX_INL_H_
#undef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_AMX_INL_H_
#else
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_AMX_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "paddle_ops/operators/compute/gemm/panel_walker-inl.h"
#include "paddle_ops/operators/compute/gemm/tile_parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
#if PADDLE_OPS_ASM_TARGET == HWY_AVX3

// Walks down the rows of one PanelProduct, 16 at a time. Registers 0 to 3 hold
// sums, 4 the left operand, and 6 and 7 weights. Integers are unsigned levels
// times signed ones, and anything else is bfloat16.
template <bool kIntegers, int kVectors>
class AmxWalker {
 public:
  HWY_INLINE explicit AmxWalker(const PanelProduct& product)
      : p_(product),
        depth_(product.a.segments * product.segment_length),
        cursor_(product),
        finisher_(product) {
    // The rows past the panel's end must neither be read nor hold a NaN.
    if (const int64_t left = depth_ % kSide * kWidth; left > 0) {
      std::copy_n(p_.panel + depth_ * kWidth - left, left, last_weights_);
      std::fill(last_weights_ + left, last_weights_ + kSide * kWidth, 0.0F);
    }
  }

  HWY_INLINE void Run() {
    asm volatile("ldtilecfg %0" : : "m"(kConfig));
    for (int64_t done = 0; done < p_.rows; done += kSide) {
      const int64_t count = std::min(kSide, p_.rows - done);
      const float* rows[kSide][1] = {};
      for (int64_t r = 0; r < count; ++r) cursor_.Take(rows[r]);
      StartSums();
      if (count == kSide && p_.segment_length % kSide == 0 &&
          rows[kSide - 1][0] - rows[0][0] == (kSide - 1) * p_.a.stride) {
        AddInPlace(rows[0][0]);
      } else {
        AddStaged(rows, count);
      }
      StoreSums();
      int64_t r = 0;
      for (; r + 4 <= count; r += 4) Finish<4>(r, done);
      for (; r < count; ++r) Finish<1>(r, done);
    }
    // Live tiles would make every switch of threads save 8 KB.
    asm volatile("tilerelease");
  }

 private:
  static constexpr int64_t kSide = 16;
  static constexpr int64_t kWidth = kVectors * kSide;
  static constexpr int64_t kStagedWords = 256;
  // The extra cache line keeps the rows in different sets.
  static constexpr int64_t kStagedStride = kStagedWords + kSide;

  struct alignas(64) Config {
    uint8_t palette = 1;
    uint8_t reserved[15] = {};
    uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
    uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
  };
  static constexpr Config kConfig = {};

  template <int kTile>
  static HWY_INLINE void Load(const float* from, int64_t stride) {
    asm volatile("tileloadd (%0,%1,4), %%tmm%c2"
                 :
                 : "r"(from), "r"(stride), "i"(kTile)
                 : "memory");
  }

  template <int kV = 0>
  HWY_INLINE void StartSums() const {
    Load<kV>(finisher_.first_sums() + kV * kSide, 0);
    if constexpr (kV + 1 < kVectors) StartSums<kV + 1>();
  }

  template <int kV = 0>
  static HWY_INLINE void AddProducts(const float* weights) {
    constexpr int kTile = 6 + kV % 2;
    Load<kTile>(weights + kV * kSide, kWidth);
    if constexpr (kIntegers) {
      asm volatile("tdpbusd %%tmm%c0, %%tmm4, %%tmm%c1"
                   :
                   : "i"(kTile), "i"(kV));
    } else {
      asm volatile("tdpbf16ps %%tmm%c0, %%tmm4, %%tmm%c1"
                   :
                   : "i"(kTile), "i"(kV));
    }
    if constexpr (kV + 1 < kVectors) AddProducts<kV + 1>(weights);
  }

  template <int kV = 0>
  HWY_INLINE void StoreSums() {
    asm volatile("tilestored %%tmm%c2, (%0,%1,4)"
                 :
                 : "r"(sums_ + kV * kSide), "r"(kWidth), "i"(kV)
                 : "memory");
    if constexpr (kV + 1 < kVectors) StoreSums<kV + 1>();
  }

  HWY_INLINE void AddInPlace(const float* first_row) const {
    const float* weights = p_.panel;
    for (int64_t segment = 0; segment < p_.a.segments; ++segment) {
      const float* words = first_row + p_.a.segment_offsets[segment];
      for (int64_t k = 0; k < p_.segment_length;
           k += kSide, weights += kSide * kWidth) {
        Load<4>(words + k, p_.a.stride);
        AddProducts(weights);
      }
    }
  }

  // Rows that are ragged, or unevenly spaced, are first copied side by side.
  // The sums of the rows past `count` are never read.
  HWY_INLINE void AddStaged(const float* const (&rows)[kSide][1],
                            int64_t count) {
    const int64_t length = p_.segment_length;
    for (int64_t begin = 0; begin < depth_; begin += kStagedWords) {
      const int64_t end = std::min(depth_, begin + kStagedWords);
      for (int64_t k = begin, segment = begin / length; k < end; ++segment) {
        const int64_t run = std::min(end, (segment + 1) * length) - k;
        const int64_t from =
            p_.a.segment_offsets[segment] + k - segment * length;
        // This pads each run with zeros, which the next one overwrites.
        for (int64_t r = 0; r < count; ++r)
          PackPanel(rows[r][0] + from, 0, 1, run,
                    staged_ + r * kStagedStride + k - begin);
        k += run;
      }
      for (int64_t r = 0; r < count && end % kSide != 0; ++r)
        StoreAll(Zeros(), staged_ + r * kStagedStride + end - begin);
      for (int64_t k = begin; k < end; k += kSide) {
        Load<4>(staged_ + k - begin, kStagedStride);
        AddProducts(k + kSide <= depth_ ? p_.panel + k * kWidth
                                        : last_weights_);
      }
    }
  }

  template <int kRows>
  HWY_INLINE void Finish(int64_t row, int64_t done) const {
    Floats sums[kRows * kVectors];
    PADDLE_OPS_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i)
      sums[i] = LoadAll(sums_ + row * kWidth + i * kSide);
    finisher_.template Finish<kRows>(sums, done + row);
  }

  HWY_ALIGN float staged_[kSide * kStagedStride];
  HWY_ALIGN float last_weights_[kSide * kWidth];
  HWY_ALIGN float sums_[kSide * kWidth];
  const PanelProduct& p_;
  int64_t depth_;
  RowCursor cursor_;
  TileFinisher<kIntegers, kVectors> finisher_;
};

template <bool kIntegers, int kVectors>
void MultiplyOnAmx(const PanelProduct& product) {
  AmxWalker<kIntegers, kVectors>(product).Run();
}

template <bool kIntegers>
constexpr GemmKernels AmxKernels() {
  return {
      .lanes = kLanes,
      .panel_vectors = 4,
      .multiply = {MultiplyOnAmx<kIntegers, 1>, MultiplyOnAmx<kIntegers, 2>,
                   MultiplyOnAmx<kIntegers, 3>, MultiplyOnAmx<kIntegers, 4>},
      .pack = PackPanel};
}

#endif  // PADDLE_OPS_ASM_TARGET == HWY_AVX3
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_AMX_INL_H_
