// The register tiles of a product, for any arithmetic on 32-bit words. Include
// after foreach_target.h.

#if defined(PADDLE_OPS_OPERATORS_COMPUTE_GEMM_PANEL_WALKER_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_PANEL_WALKER_INL_H_
#undef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_PANEL_WALKER_INL_H_
#else
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_PANEL_WALKER_INL_H_
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "paddle_ops/operators/compute/gemm/tile_parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {

inline constexpr int64_t kCacheLineBytes = 64;

// Asks for a cache line in the cache of that level, 1 or 2.
template <int kLevel>
HWY_INLINE void FetchLine(const void* address) {
#if HWY_COMPILER_MSVC
  _mm_prefetch(static_cast<const char*>(address),
               kLevel == 1 ? _MM_HINT_T0 : _MM_HINT_T1);
#else
  __builtin_prefetch(address, 0, 4 - kLevel);
#endif
}

// Three quarters of the registers accumulate. Each row also needs a general
// register for its address, which caps the height.
constexpr int TileRows(int vectors) {
  return HWY_MIN(8, kVectorRegisters * 3 / 4 / vectors);
}

// Walks down the rows of one PanelProduct, a tile at a time. Every tile height
// sums in the same order, so a result does not depend on how rows are shared
// out. kUnroll divides the length of a segment. Sums::Add(a, b, sum) multiplies
// the words of two vectors, and adds the products to a third. Sums may also
// have AddTwo(), for two columns of vectors.
template <class Sums, int kVectors, int kUnroll>
class PanelWalker {
 public:
  HWY_INLINE explicit PanelWalker(const PanelProduct& product)
      : p_(product), cursor_(product), finisher_(product) {}

  HWY_INLINE void Run() {
    constexpr int kRows = TileRows(kVectors);
    const int64_t rows = p_.rows;
    if (p_.upcoming_floats > 0 && rows >= kRows) {
      // Spread over all the tiles, so that memory keeps up with the requests.
      const int64_t steps =
          rows / kRows * p_.a.segments * p_.segment_length / kUnroll;
      fetch_ = reinterpret_cast<uintptr_t>(p_.upcoming);
      fetch_step_ = HWY_MIN(kCacheLineBytes,
                            (p_.upcoming_floats * 4 + steps - 1) / steps);
      while (done_ + kRows <= rows) Tile<kRows, true, kUnroll>();
    }
    while (done_ + kRows <= rows) Tile<kRows, false, kUnroll>();
    if constexpr (kRows > 4) {
      if (done_ + 4 <= rows) Tile<4>();
    }
    if (done_ + 2 <= rows) Tile<2>();
    if (done_ < rows) Tile<1>();
  }

 private:
  template <int kRows>
  HWY_INLINE void FetchNextTile(const float* matrix, int64_t stride) const {
    if (done_ + int64_t{2} * kRows > p_.rows) return;
    const float* row = matrix + (done_ + kRows) * stride;
    PADDLE_OPS_UNROLL
    for (int r = 0; r < kRows; ++r, row += stride) {
      PADDLE_OPS_UNROLL
      for (int i = 0; i < kVectors * kLanes; i += kCacheLineBytes / 4)
        FetchLine<1>(row + i);
    }
  }

  template <bool kUnrolled, int kRows>
  static HWY_INLINE void Step(const float* const (&rows)[kRows], int64_t k,
                              const float* weights,
                              Floats (&sums)[kRows * kVectors]) {
    Floats b[kVectors];
    PADDLE_OPS_UNROLL
    for (int v = 0; v < kVectors; ++v) b[v] = LoadAll(weights + v * kLanes);
    PADDLE_OPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Floats a = Splat(rows[r][k]);
      if constexpr (kVectors == 2 && requires { Sums::AddTwo; }) {
        Sums::AddTwo(a, b, sums + r * kVectors);
      } else {
        PADDLE_OPS_UNROLL
        for (int v = 0; v < kVectors; ++v)
          Sums::template Add<kUnrolled>(a, b[v], sums[r * kVectors + v]);
      }
    }
  }

  template <int kRows, bool kFetch = false, int kSteps = 1>
  HWY_INLINE void Tile() {
    const float* rows[kRows];
    cursor_.Take(rows);
    if constexpr (kRows > 2) {
      // A panel's rows are too short and far apart for the hardware to foresee.
      FetchNextTile<kRows>(p_.out, p_.out_stride);
      if (p_.addend != nullptr && p_.addend != p_.out)
        FetchNextTile<kRows>(p_.addend, p_.addend_stride);
    }
    const float* first_sums = finisher_.first_sums();
    Floats sums[kRows * kVectors];
    PADDLE_OPS_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i)
      sums[i] = LoadAll(first_sums + i % kVectors * kLanes);

    const float* weights = p_.panel;
    for (int64_t segment = 0; segment < p_.a.segments; ++segment) {
      int64_t k = p_.a.segment_offsets[segment];
      for (const int64_t end = k + p_.segment_length; k != end; k += kSteps) {
        if constexpr (kFetch) {
          FetchLine<2>(reinterpret_cast<const void*>(fetch_));
          fetch_ += fetch_step_;
        }
        PADDLE_OPS_UNROLL
        for (int i = 0; i < kSteps; ++i, weights += kVectors * kLanes)
          Step<(kSteps > 1)>(rows, k + i, weights, sums);
      }
    }
    finisher_.template Finish<kRows>(sums, done_);
    done_ += kRows;
  }

  const PanelProduct& p_;
  RowCursor cursor_;
  TileFinisher<Sums::kAreIntegers, kVectors> finisher_;
  int64_t done_ = 0;
  uintptr_t fetch_ = 0;  // A number, since it may pass the end of the weights.
  int64_t fetch_step_ = 0;
};

template <class Sums, int kVectors, int kUnroll>
HWY_NOINLINE void WalkPanel(const PanelProduct& product) {
  PanelWalker<Sums, kVectors, kUnroll>(product).Run();
}

template <class Sums, int kVectors>
void MultiplyPanel(const PanelProduct& product) {
  // With only 12 multiply-adds a step, the loop's own instructions cost a tenth
  // of the time on a core that another hardware thread shares.
  if constexpr (HWY_TARGET == HWY_AVX2) {
    if (product.segment_length % 4 == 0)
      return WalkPanel<Sums, kVectors, 4>(product);
  }
  WalkPanel<Sums, kVectors, 1>(product);
}

inline void PackPanel(const float* from, int64_t stride, int64_t rows,
                      int64_t columns, float* panel) {
  const int64_t whole = (columns - 1) / kLanes * kLanes;
  const LeadingLanes last(columns - whole);
  for (int64_t row = 0; row < rows; ++row, panel += whole + kLanes) {
    const float* source = from + row * stride;
    for (int64_t i = 0; i < whole; i += kLanes)
      StoreAll(LoadAll(source + i), panel + i);
    StoreAll(last.Load(source + whole), panel + whole);
  }
}

template <class Sums>
constexpr GemmKernels PanelKernels() {
  constexpr bool kWide = kVectorRegisters == 32;
  return {.lanes = kLanes,
          .panel_vectors = kWide ? 4 : 2,
          .multiply = {MultiplyPanel<Sums, 1>, MultiplyPanel<Sums, 2>,
                       MultiplyPanel<Sums, 3>,
                       MultiplyPanel<Sums, (kWide ? 4 : 3)>},
          .pack = PackPanel};
}

}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_PANEL_WALKER_INL_H_
