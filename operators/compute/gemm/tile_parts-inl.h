// Where the rows of a product's tile come from, and where its sums go. Both
// classes borrow the product. Include after foreach_target.h.

#if defined(PADDLE_OPS_OPERATORS_COMPUTE_GEMM_TILE_PARTS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_TILE_PARTS_INL_H_
#undef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_TILE_PARTS_INL_H_
#else
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_TILE_PARTS_INL_H_
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "paddle_ops/operators/compute/elementwise/activation-inl.h"
#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {

// Gives the starts of the left operand's rows, in order.
class RowCursor {
 public:
  HWY_INLINE explicit RowCursor(const PanelProduct& product)
      : a_(product.a), row_(a_.data), in_group_(product.first_row) {
    if (in_group_ >= a_.group_rows) {
      row_ += in_group_ / a_.group_rows * a_.group_stride;
      in_group_ %= a_.group_rows;
    }
    row_ += in_group_ * a_.stride;
  }

  template <int kRows>
  HWY_INLINE void Take(const float* (&rows)[kRows]) {
    const int64_t stride = a_.stride;
    if (HWY_LIKELY(in_group_ + kRows < a_.group_rows)) {
      PADDLE_OPS_UNROLL
      for (int r = 0; r < kRows; ++r, row_ += stride) rows[r] = row_;
      in_group_ += kRows;
      return;
    }
    PADDLE_OPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      rows[r] = row_;
      row_ += stride;
      if (++in_group_ == a_.group_rows) {
        row_ += a_.group_stride - in_group_ * stride;
        in_group_ = 0;
      }
    }
  }

 private:
  const RowSource& a_;
  const float* row_;
  int64_t in_group_;
};

// Starts a tile's sums, and stores them through the epilogue.
template <bool kIntegers, int kVectors>
class TileFinisher {
 public:
  HWY_INLINE explicit TileFinisher(const PanelProduct& product)
      : p_(product), last_(product.columns - int64_t{kVectors - 1} * kLanes) {
    PADDLE_OPS_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      StoreAll(p_.bias != nullptr ? LoadColumn(p_.bias, v) : Zeros(),
               bias_ + v * kLanes);
      if constexpr (kIntegers) {
        StoreAll(p_.scales != nullptr ? LoadColumn(p_.scales, v) : Splat(1),
                 scales_ + v * kLanes);
      }
    }
  }

  // What the sums of every row start from.
  HWY_INLINE const float* first_sums() const {
    return kIntegers ? p_.first_sums : bias_;
  }

  template <int kRows>
  HWY_INLINE void Finish(Floats (&sums)[kRows * kVectors],
                         int64_t first_row) const {
    if constexpr (kIntegers) {
      const hn::RebindToSigned<FloatTag> integers;
      PADDLE_OPS_UNROLL
      for (int i = 0; i < kRows * kVectors; ++i) {
        sums[i] = hn::MulAdd(
            hn::ConvertTo(FloatTag(), hn::BitCast(integers, sums[i])),
            LoadAll(scales_ + i % kVectors * kLanes),
            LoadAll(bias_ + i % kVectors * kLanes));
      }
    }
    if (p_.addend != nullptr) {
      const int64_t stride = p_.addend_stride;
      const float* addend = p_.addend + first_row * stride;
      PADDLE_OPS_UNROLL
      for (int r = 0; r < kRows; ++r, addend += stride) {
        PADDLE_OPS_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          sums[r * kVectors + v] =
              hn::Add(sums[r * kVectors + v], LoadColumn(addend, v));
        }
      }
    }
    ActivatePiecewise(p_.activation, sums);
    const int64_t stride = p_.out_stride;
    float* out = p_.out + first_row * stride;
    PADDLE_OPS_UNROLL
    for (int r = 0; r < kRows; ++r, out += stride) {
      PADDLE_OPS_UNROLL
      for (int v = 0; v < kVectors - 1; ++v)
        StoreAll(sums[r * kVectors + v], out + v * kLanes);
      last_.Store(sums[r * kVectors + kVectors - 1],
                  out + (kVectors - 1) * kLanes);
    }
  }

 private:
  HWY_INLINE Floats LoadColumn(const float* row, int v) const {
    return v == kVectors - 1 ? last_.Load(row + v * kLanes)
                             : LoadAll(row + v * kLanes);
  }

  HWY_ALIGN float bias_[kVectors * kLanes];
  HWY_ALIGN float scales_[kVectors * kLanes];
  const PanelProduct& p_;
  LeadingLanes last_;
};

}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_TILE_PARTS_INL_H_
