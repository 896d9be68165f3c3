// The CTC loss, alone and in a Trainer.

#include <cmath>
#include <cstdint>
#include <random>
#include <tuple>
#include <vector>

#include "paddle_ops/framework/training.h"
#include "tests/support/support.h"

namespace paddle_ops {

namespace {

// Its output is the softmax of x w, from the identity.
Model Reader() {
  return WithPorts(MainBlock({Op("matmul_v2", "X=x Y=w", "Out=logits"),
                              Op("softmax", "X=logits", "Out=y")}),
                   "x", "y",
                   {{"w", Floats({3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1})}});
}

// Sums the chances of all the paths of three classes that spell the label.
double LossByEveryPath(const float* logits, int steps, const Ints& label) {
  double total = 0;
  for (int path = 0; path < std::pow(3, steps); ++path) {
    Ints text;
    double chance = 1;
    for (int step = 0, rest = path, last = 0; step < steps; ++step, rest /= 3) {
      const float* own = logits + int64_t{3} * step;
      const int now = rest % 3;
      chance *= std::exp(own[now]) /
                (std::exp(own[0]) + std::exp(own[1]) + std::exp(own[2]));
      if (now != 0 && now != last) text.push_back(now);
      last = now;
    }
    if (text == label) total += chance;
  }
  return -std::log(total);
}

TEST(Ctc, IsTheMeanOverABatchOfAnySizeAndEitherPadding) {
  Trainer trainer(Reader(), {.loss = "ctc", .learning_rate = 0});
  std::mt19937 random(1);
  const std::vector<Ints> texts = {{1, 1}, {2}, {}, {2, 1, 2}};
  for (const auto& [batch, steps, padding] :
       {std::tuple(4, 5, -1), {2, 3, 0}, {3, 6, 0}}) {
    const Tensor x = RandomFloats({batch, steps, 3}, random);
    Ints labels;
    double want = 0;
    for (int i = 0; i < batch; ++i) {
      labels.insert(labels.end(), texts[i].begin(), texts[i].end());
      labels.resize(3 * (i + size_t{1}), padding);
      want += LossByEveryPath(x.data<float>() + int64_t{3} * steps * i, steps,
                              texts[i]);
    }
    EXPECT_NEAR(trainer.Step({x, Longs({batch, 3}, labels)}), want / batch,
                1e-5);
  }
}

TEST(Ctc, RefusesALabelThatItCannotLearn) {
  Trainer trainer(Reader(), {.loss = "ctc"});
  const auto refuses = [&](const Ints& label, const Strings& parts) {
    EXPECT_TRUE(Throws(
        [&] {
          trainer.Step(
              {Tensor(DType::kFloat32, {1, 3, 3}), Longs({1, 3}, label)});
        },
        parts));
  };
  refuses({1, 1, 2}, {"label 0 needs 4 steps", "have 3"});
  refuses({1, 0, 2}, {"label 0 has a character after"});
  refuses({3, -1, -1}, {"3 is out of range"});
  refuses({-2, -1, -1}, {"-2 is out of range"});
  EXPECT_EQ(trainer.steps(), 0);
}

// A model that is sure of blanks gives the only path a chance of e^-2000.
TEST(Ctc, FindsAPathThatNoDoubleCouldHold) {
  std::vector<float> scores;
  std::vector<float> slopes;
  Ints label;
  for (int step = 0; step < 10; ++step) {
    const auto odd = static_cast<float>(step % 2);
    scores.insert(scores.end(), {200, 0, 0});
    slopes.insert(slopes.end(), {1, odd - 1, -odd});
    label.push_back(1 + step % 2);
  }
  Tape tape;
  const auto x = tape.Add(Floats({1, 10, 3}, scores));
  const auto loss =
      tape.Run("ctc_loss",
               {{"Logits", {x}}, {"Label", {tape.Add(Longs({1, 10}, label))}}});
  EXPECT_TRUE(Matches(tape[loss], Floats({1, 1}, {2000}), 1e-6));
  EXPECT_TRUE(
      Matches(tape.Gradients(loss, {x})[0], Floats({1, 10, 3}, slopes), 1e-6));
}

}  // namespace

}  // namespace paddle_ops
