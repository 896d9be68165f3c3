// The register-tile kernel under every product and dense convolution. It
// multiplies words of 32 bits. A word has the type float, and is either that or
// the bits of a few narrow values: int8 levels, or bfloat16.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_GEMM_KERNEL_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_GEMM_KERNEL_H_

#include <cstdint>
#include <limits>
#include <span>

#include "paddle_ops/operators/compute/elementwise/activation.h"

namespace paddle_ops::compute {

// A multiple of every tile's height: row blocks cut at it have no ragged tiles.
inline constexpr int64_t kTileRowMultiple = 24;

// The left operand of a product, read in place. Row m starts at
//   data + (m / group_rows) * group_stride + (m % group_rows) * stride,
// so that the rows can be the windows of a convolution over several rows of an
// image, each of which is a group. A row is `segments` runs of equal length, at
// `segment_offsets` from its start.
struct RowSource {
  static constexpr int64_t kNoOffset = 0;

  const float* data = nullptr;
  int64_t stride = 0;
  int64_t group_rows = std::numeric_limits<int64_t>::max();
  int64_t group_stride = 0;
  const int64_t* segment_offsets = &kNoOffset;
  int64_t segments = 1;
};

// out = activation(a * panel * scales + bias + addend), for one panel of packed
// columns.
struct PanelProduct {
  RowSource a;
  int64_t first_row = 0;  // Of `a`; `addend` and `out` already point at it.
  int64_t rows = 0;
  int64_t segment_length = 0;
  const float* panel = nullptr;
  int64_t columns = 0;
  const float* bias = nullptr;    // Optional.
  const float* addend = nullptr;  // Optional; may be `out`.
  int64_t addend_stride = 0;
  float* out = nullptr;
  int64_t out_stride = 0;
  Activation activation;  // IsPiecewise() holds.
  // Weights that the next call needs, to be fetched into the cache meanwhile.
  const float* upcoming = nullptr;
  int64_t upcoming_floats = 0;
  // These two are for levels only. The first is optional. The second holds the
  // bits of an int32 for each column, in whole vectors.
  const float* scales = nullptr;
  const float* first_sums = nullptr;
};

// A single row against one panel of two vectors has too few sums to keep the
// multipliers busy, so it takes this many such panels at once.
inline constexpr int kRowPanels = 4;

// The kernels of one SIMD target, for one kind of word.
struct GemmKernels {
  int lanes;
  int panel_vectors;  // The preferred width of a panel.
  // Indexed by the panel's width in vectors, less one.
  void (*multiply[4])(const PanelProduct&);
  // For a panel of one column with no padding. This and the next may be null.
  void (*multiply_vector)(const PanelProduct&);
  // For one row of one segment, and kRowPanels whole panels of two vectors that
  // lie `panel_step` floats apart. It gives the bits that `multiply` would.
  void (*multiply_row)(const PanelProduct&, int64_t panel_step);
  // Copies `rows` runs of `columns` floats to a panel, padding each to whole
  // vectors.
  void (*pack)(const float* from, int64_t stride, int64_t rows, int64_t columns,
               float* panel);
};

const GemmKernels& BestGemmKernels();

// Kernels whose words hold several narrow values, for operands of `In`.
// Immutable.
template <class In>
struct NarrowKernels {
  const char* name;
  GemmKernels words;
  int values_per_word;
  // The left operand's words hold each level plus this.
  int offset = 0;
  // Whether a value of the left operand may be negative.
  bool takes_negatives = true;
  // Whether its direct sums take less time than float32 with tiles of 4.
  bool outruns_winograd = false;
  // Writes `rows` runs of `count` values of a left operand as whole words.
  void (*to_words)(const In* values, int64_t rows, int64_t count, float* words);
};

// Every sum of these kernels is exact.
using Int8Kernels = NarrowKernels<int8_t>;
// Those that this CPU can run, with the fastest last.
std::span<const Int8Kernels> SupportedInt8Kernels();
const Int8Kernels& BestInt8Kernels(bool has_negatives);

// These round both operands to the nearest bfloat16, and sum in float32.
using Bfloat16Kernels = NarrowKernels<float>;
// Those that this CPU can run, with the fastest last. The first has no
// instructions of its own, and is slower than float32.
std::span<const Bfloat16Kernels> SupportedBfloat16Kernels();

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_GEMM_KERNEL_H_
