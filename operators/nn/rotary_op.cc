#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct RotaryEmbedding {
  // These are for q, k and v.
  std::array<Input, 3> inputs;
  std::array<Output, 3> outputs;
  Input sines;
  Input cosines;
  Input positions;
  bool pairs_neighbours = true;
  bool time_major = false;
  double base = 10000;

  void Describe(Schema& s) {
    s.In("q", inputs[0]);
    s.In("k", inputs[1]).Optional();
    s.In("v", inputs[2]).Optional();
    s.In("sin", sines).Optional();
    s.In("cos", cosines).Optional();
    s.In("position_ids", positions).Optional();
    s.Out("out_q", outputs[0]);
    s.Out("out_k", outputs[1]).IfRead();
    s.Out("out_v", outputs[2]).IfRead();
    s.Attr("use_neox_rotary_style", pairs_neighbours);
    s.Attr("time_major", time_major);
    s.Attr("rotary_emb_base", base);
  }
  void Bind(BindContext& /*c*/) const {
    if ((!sines || !cosines) &&
        (sines || cosines || positions || !pairs_neighbours))
      Fail(ErrorCode::kUnsupported,
           "it needs both sin and cos, unless it has neither, pairs neighbours "
           "and has no position_ids");
  }
  void Infer(InferContext& c) const {
    c.RequireRank(inputs[0], 4, "q");
    const Shape& shape = c[inputs[0]].shape();
    const int64_t steps = shape[time_major ? 0 : 1];
    Require(shape[3] > 0 && shape[3] % 2 == 0,
            "the depth of a head must be even");
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!outputs[i]) continue;
      // Keys and values may have fewer heads.
      Require(inputs[i] && c[inputs[i]].rank() == 4 &&
                  c[inputs[i]].shape() ==
                      Shape{shape[0], shape[1], c[inputs[i]].dim(2), shape[3]},
              "k and v must be like q, but for their heads");
      c.Set(outputs[i], c[inputs[i]]);
    }
    if (!sines) return;
    const int64_t rows = c[sines].numel() / shape[3];
    Require(c[cosines].shape() == c[sines].shape() &&
                (c[sines].shape() == Shape{rows, shape[3]} ||
                 c[sines].shape() == Shape{1, rows, 1, shape[3]}) &&
                (positions || rows >= steps),
            "sin and cos must have a row of ", shape[3], " for each position");
    Require(!positions ||
                c[positions].shape() == Shape{shape[time_major ? 1 : 0], steps},
            "position_ids must be [batch, steps]");
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Shape& shape = c[inputs[0]].shape();
    const int64_t depth = shape[3];
    const IndexList ids = positions ? ReadIndices(c, positions) : IndexList();
    T* made = c.Scratch<T>(2 * depth);
    for (int64_t token = 0; token < shape[0] * shape[1]; ++token) {
      ThrowIfStopping();
      int64_t position = time_major ? token / shape[1] : token % shape[1];
      if (positions)
        position = CheckId(
            ids[time_major ? token % shape[1] * shape[0] + position : token],
            c[sines].numel() / depth);
      for (int64_t i = 0; !sines && i < depth; ++i) {
        const double angle = static_cast<double>(position) *
                             std::pow(base, -static_cast<double>(i - i % 2) /
                                                static_cast<double>(depth));
        made[i] = static_cast<T>(std::sin(angle));
        made[depth + i] = static_cast<T>(std::cos(angle));
      }
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (!outputs[i]) continue;
        const int64_t heads = c[inputs[i]].dim(2);
        for (int64_t at = token * heads * depth;
             at < (token + 1) * heads * depth; at += depth)
          Turn(c.Read<T>(inputs[i]) + at,
               sines ? c.Read<T>(sines) + position * depth : made,
               sines ? c.Read<T>(cosines) + position * depth : made + depth,
               depth, c.Write<T>(outputs[i]) + at);
      }
    }
  }
  template <class T>
  void Turn(const T* head, const T* sine, const T* cosine, int64_t depth,
            T* to) const {
    for (int64_t pair = 0; pair < depth / 2; ++pair) {
      const int64_t a = pairs_neighbours ? 2 * pair : pair;
      const int64_t b = a + (pairs_neighbours ? 1 : depth / 2);
      to[a] = head[a] * cosine[a] - head[b] * sine[a];
      to[b] = head[b] * cosine[b] + head[a] * sine[b];
    }
  }
};

}  // namespace

void RegisterRotary(OpRegistry& r) {
  r.Add(OpDef<RotaryEmbedding>(
            "fused_rotary_position_embedding",
            "Turns pairs of each head's values by angles that grow with the "
            "position. Paddle has no CPU kernel to check it against.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "fused_rotary_position_embedding",
                .operands = {"q", "k", "v", "sin", "cos", "position_ids"},
                .results = {"out_q", "out_k", "out_v"}});
}

}  // namespace paddle_ops
