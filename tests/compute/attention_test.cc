#include "paddle_ops/operators/compute/attention/attention.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "tests/compute/every_target.h"

namespace paddle_ops::compute {
namespace {

Reals NaiveAttention(const AttentionShape& shape, const AttentionHead& head) {
  Reals out(shape.queries * shape.value_depth);
  for (int64_t q = 0; q < shape.queries; ++q) {
    Reals powers;
    double sum = 0;
    for (int64_t k = 0; k < shape.keys; ++k) {
      double score = 0;
      for (int64_t i = 0; i < shape.depth; ++i)
        score += double{shape.scale} * head.query[q * shape.query_step + i] *
                 head.key[k * shape.key_steps.row + i * shape.key_steps.column];
      for (int m = 0; m < kMostMasks && head.masks[m] != nullptr; ++m)
        score += head.masks[m][q * shape.mask_steps[m].row +
                               k * shape.mask_steps[m].column];
      sum += powers.emplace_back(std::exp(score));
    }
    for (int64_t k = 0; k < shape.keys; ++k) {
      for (int64_t i = 0; i < shape.value_depth; ++i)
        out[q * shape.value_depth + i] +=
            powers[k] / sum * head.value[k * shape.value_step + i];
    }
  }
  return out;
}

TEST_P(EveryTarget, Attention) {
  for (int seed = 0; seed < 48; ++seed) {
    AttentionShape shape{
        .queries = seed % 5 == 0 ? 1 : Between(2, seed % 8 == 7 ? 200 : 40),
        .keys = seed % 8 == 7 && seed < 16 ? 420 : Between(1, 40),
        .depth = Between(1, 20),
        .value_depth = Between(1, seed % 5 == 0 ? 300 : 20),
        .scale = 0.7F};
    shape.query_step = shape.depth + Between(0, 3);
    shape.value_step = shape.value_depth + Between(0, 3);
    shape.out_step = shape.value_depth;
    shape.key_steps = seed % 2 == 0 ? MatrixSteps{shape.depth, 1}
                                    : MatrixSteps{1, shape.keys};
    shape.mask_steps = {{{seed % 4 < 2 ? shape.keys : 0, 1}, {1, 0}}};
    const std::vector<float> query = Values(shape.queries * shape.query_step);
    const std::vector<float> key = Values(shape.keys * shape.depth);
    const std::vector<float> value = Values(shape.keys * shape.value_step);
    std::vector<float> mask = Values(shape.queries * shape.keys);
    if (shape.keys > 1) mask[0] = -std::numeric_limits<float>::infinity();
    const std::vector<float> by_query = Values(shape.queries);
    std::vector<float> out(shape.queries * shape.value_depth);
    const AttentionHead head{query.data(),
                             key.data(),
                             value.data(),
                             {seed % 3 > 0 ? mask.data() : nullptr,
                              seed % 3 > 1 ? by_query.data() : nullptr},
                             out.data()};
    std::vector<float> scratch(AttentionScratchFloats(shape),
                               std::numeric_limits<float>::quiet_NaN());
    Attend(shape, head, {0, shape.queries}, scratch.data());
    EXPECT_TRUE(Near(out, NaiveAttention(shape, head), 1e-5))
        << "seed " << seed;

    const std::vector<float> whole = out;
    Attend(shape, head, {shape.queries - 1, shape.queries}, scratch.data());
    EXPECT_EQ(out, whole) << "seed " << seed;
  }
}

}  // namespace
}  // namespace paddle_ops::compute
