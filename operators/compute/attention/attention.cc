#include "paddle_ops/operators/compute/attention/attention.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "paddle_ops/operators/compute/denormals.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/attention/attention.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

// Scales and masks one query's scores in place, and returns the largest.
// `scores` has room for whole vectors.
template <int kMasks>
HWY_INLINE Floats MaskScores(const AttentionShape& shape,
                             const float* const* masks, float* scores) {
  const auto masked = [&](int64_t i, const LeadingLanes& lanes) HWY_ATTR {
    Floats score = hn::Mul(lanes.Load(scores + i), Splat(shape.scale));
    for (int m = 0; m < kMasks; ++m) {
      score = hn::Add(score, shape.mask_steps[m].column == 0
                                 ? Splat(*masks[m])
                                 : lanes.Load(masks[m] + i));
    }
    return score;
  };
  const Floats lowest = Splat(-std::numeric_limits<float>::infinity());
  const int64_t keys = shape.keys;
  Floats top = lowest;
  int64_t i = 0;
  for (; i + kLanes <= keys; i += kLanes) {
    const Floats score = masked(i, LeadingLanes(kLanes));
    top = hn::Max(top, score);
    StoreAll(score, scores + i);
  }
  if (i < keys) {
    const Floats score =
        hn::IfThenElse(hn::FirstN(FloatTag(), static_cast<size_t>(keys - i)),
                       masked(i, LeadingLanes(keys - i)), lowest);
    top = hn::Max(top, score);
    StoreAll(score, scores + i);
  }
  return hn::MaxOfLanes(FloatTag(), top);
}

// Replaces the scores by the numerators of their softmax, and returns the
// reciprocal of its denominator.
float Exponentiate(const AttentionShape& shape, const float* const* masks,
                   float* scores) {
  const Floats top = masks[1] != nullptr ? MaskScores<2>(shape, masks, scores)
                     : masks[0] != nullptr
                         ? MaskScores<1>(shape, masks, scores)
                         : MaskScores<0>(shape, masks, scores);
  // The lanes past the last key add far less than the sum's rounding.
  Floats sum = Zeros();
  for (int64_t i = 0, keys = shape.keys; i < keys; i += kLanes) {
    const Floats power = SoftmaxPower(hn::Sub(LoadAll(scores + i), top));
    sum = hn::Add(sum, power);
    StoreAll(power, scores + i);
  }
  return 1 / hn::GetLane(hn::SumOfLanes(FloatTag(), sum));
}

// The sums of neighbouring keys are independent, so their latencies overlap.
template <int kKeys>
HWY_INLINE void ScoreKeys(const float* query, const float* key, int64_t step,
                          int64_t depth, float* scores) {
  Floats sums[kKeys];
  PADDLE_OPS_UNROLL
  for (int k = 0; k < kKeys; ++k) sums[k] = Zeros();
  const auto add = [&](int64_t i, const LeadingLanes& lanes) HWY_ATTR {
    const Floats factor = lanes.Load(query + i);
    PADDLE_OPS_UNROLL
    for (int k = 0; k < kKeys; ++k)
      sums[k] = hn::MulAdd(factor, lanes.Load(key + k * step + i), sums[k]);
  };
  int64_t i = 0;
  for (; i + kLanes <= depth; i += kLanes) add(i, LeadingLanes(kLanes));
  if (i < depth) add(i, LeadingLanes(depth - i));
  PADDLE_OPS_UNROLL
  for (int k = 0; k < kKeys; ++k)
    scores[k] = hn::GetLane(hn::SumOfLanes(FloatTag(), sums[k]));
}

// A single query would not repay packing the keys and the values.
void ScoreOneQuery(const AttentionShape& shape, const float* query,
                   const float* key, float* scores) {
  constexpr int kKeys = 4;
  const int64_t step = shape.key_steps.row;
  int64_t k = 0;
  for (; k + kKeys <= shape.keys; k += kKeys)
    ScoreKeys<kKeys>(query, key + k * step, step, shape.depth, scores + k);
  for (; k < shape.keys; ++k)
    ScoreKeys<1>(query, key + k * step, step, shape.depth, scores + k);
}

// Sums kVectors vectors of each row, the last of which has only `last`.
template <int kVectors>
HWY_INLINE void SumWeightedStrip(const float* weights, const float* rows,
                                 int64_t count, int64_t step,
                                 const LeadingLanes& last, float* out) {
  Floats sums[kVectors];
  PADDLE_OPS_UNROLL
  for (int v = 0; v < kVectors; ++v) sums[v] = Zeros();
  for (int64_t k = 0; k < count; ++k) {
    const Floats weight = Splat(weights[k]);
    PADDLE_OPS_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const float* from = rows + k * step + int64_t{v} * kLanes;
      sums[v] = hn::MulAdd(
          weight, v + 1 < kVectors ? LoadAll(from) : last.Load(from), sums[v]);
    }
  }
  PADDLE_OPS_UNROLL
  for (int v = 0; v + 1 < kVectors; ++v)
    StoreAll(sums[v], out + int64_t{v} * kLanes);
  last.Store(sums[kVectors - 1], out + int64_t{kVectors - 1} * kLanes);
}

// A strip is as wide as the registers allow, so a cache is mostly read in one
// pass, in the order of its addresses.
template <int kVectors>
HWY_INLINE void SumWeightedStrips(const float* weights, const float* rows,
                                  int64_t count, int64_t step, int64_t length,
                                  float* out) {
  constexpr int64_t kWidth = int64_t{kVectors} * kLanes;
  int64_t i = 0;
  for (; length - i > kWidth - kLanes; i += kWidth)
    SumWeightedStrip<kVectors>(weights, rows + i, count, step,
                               LanesFor(length - i - (kWidth - kLanes)),
                               out + i);
  if constexpr (kVectors > 1) {
    if (i < length)
      SumWeightedStrips<kVectors / 2>(weights, rows + i, count, step,
                                      length - i, out + i);
  }
}

void SumWeightedRows(const float* weights, const float* rows, int64_t count,
                     int64_t step, int64_t length, float* out) {
  SumWeightedStrips<8>(weights, rows, count, step, length, out);
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(Exponentiate);
HWY_EXPORT(ScoreOneQuery);
HWY_EXPORT(SumWeightedRows);

namespace {

constexpr int64_t kMostBlockQueries = 4 * kTileRowMultiple;

// An odd count of cache lines, so that rows fall in different cache sets.
int64_t ScoreStep(const AttentionShape& shape) {
  return WholeCacheLines(shape.keys) | 16;
}

// Each block of queries reads all the keys and values once, and its scores
// should stay in the cache beside them.
int64_t BlockQueries(const AttentionShape& shape) {
  const int64_t fitting =
      CacheFloats() / 4 / ScoreStep(shape) / kTileRowMultiple;
  return std::clamp(fitting * kTileRowMultiple, kTileRowMultiple,
                    kMostBlockQueries);
}

float Exponentiate(const AttentionShape& shape, const AttentionHead& head,
                   int64_t query, float* scores) {
  std::array<const float*, kMostMasks> masks{};
  for (int m = 0; m < kMostMasks && head.masks[m] != nullptr; ++m)
    masks[m] = head.masks[m] + query * shape.mask_steps[m].row;
  return HWY_DYNAMIC_DISPATCH(Exponentiate)(shape, masks.data(), scores);
}

void AttendOneQuery(const AttentionShape& shape, const AttentionHead& head,
                    float* scores) {
  const auto sum_rows = HWY_DYNAMIC_DISPATCH(SumWeightedRows);
  if (shape.key_steps.column == 1) {
    HWY_DYNAMIC_DISPATCH(ScoreOneQuery)(shape, head.query, head.key, scores);
  } else {
    sum_rows(head.query, head.key, shape.depth, shape.key_steps.column,
             shape.keys, scores);
  }
  const float factor = Exponentiate(shape, head, 0, scores);
  sum_rows(scores, head.value, shape.keys, shape.value_step, shape.value_depth,
           head.out);
  Activate({.post_scale = factor}, head.out, head.out, shape.value_depth);
}

}  // namespace

int64_t AttentionScratchFloats(const AttentionShape& shape) {
  if (shape.queries == 1) return ScoreStep(shape);
  return std::min(shape.queries, BlockQueries(shape)) * ScoreStep(shape) +
         PackedMatrix::StorageFloats(shape.depth, shape.keys) +
         PackedMatrix::StorageFloats(shape.keys, shape.value_depth);
}

void Attend(const AttentionShape& shape, const AttentionHead& head,
            IndexRange queries, float* scratch) {
  const FlushDenormals flush;
  if (shape.queries == 1) return AttendOneQuery(shape, head, scratch);
  const PackedMatrix keys(head.key, shape.depth, shape.keys,
                          shape.key_steps.column, shape.key_steps.row, scratch);
  scratch += PackedMatrix::StorageFloats(shape.depth, shape.keys);
  const PackedMatrix values(head.value, shape.keys, shape.value_depth,
                            shape.value_step, 1, scratch);
  scratch += PackedMatrix::StorageFloats(shape.keys, shape.value_depth);
  const int64_t score_step = ScoreStep(shape);
  const int64_t block = BlockQueries(shape);
  std::array<float, kMostBlockQueries> factors{};
  for (int64_t first = queries.begin; first < queries.end; first += block) {
    const int64_t count = std::min(block, queries.end - first);
    keys.Multiply({.data = head.query, .stride = shape.query_step},
                  {first, first + count}, {0, keys.panel_count()}, {}, scratch,
                  score_step);
    for (int64_t i = 0; i < count; ++i)
      factors[i] =
          Exponentiate(shape, head, first + i, scratch + i * score_step);
    float* out = head.out + first * shape.out_step;
    values.Multiply({.data = scratch, .stride = score_step}, {0, count},
                    {0, values.panel_count()}, {}, out, shape.out_step);
    for (int64_t i = 0; i < count; ++i, out += shape.out_step)
      Activate({.post_scale = factors[i]}, out, out, shape.value_depth);
  }
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
