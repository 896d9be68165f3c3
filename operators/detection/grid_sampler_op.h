#ifndef PADDLE_OPS_OPERATORS_DETECTION_GRID_SAMPLER_OP_H_
#define PADDLE_OPS_OPERATORS_DETECTION_GRID_SAMPLER_OP_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/bilinear.h"

namespace paddle_ops {

struct GridSampler {
  enum class Border { kZeros, kEdge, kReflection };

  Input x;
  Input grid;
  Output out;
  bool nearest = false;
  Border border = Border::kZeros;
  bool align_corners = true;
  bool half_to_even = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Grid", grid);
    s.Out("Output", out);
    s.Choice("mode", nearest, {"bilinear", "nearest"});
    s.Choice("padding_mode", border, {"zeros", "border", "reflection"});
    s.Attr("align_corners", align_corners);
  }
  void Bind(BindContext& c) { half_to_even = c.IsAtLeast(3, 2); }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 4, "X");
    Require(c[grid].rank() == 4 && c[grid].dim(0) == c[x].dim(0) &&
                c[grid].dim(3) == 2,
            "Grid must be [images, height, width, 2]");
    c.Set(out, c[x].dtype(),
          {c[x].dim(0), c[x].dim(1), c[grid].dim(1), c[grid].dim(2)}, x);
  }
  template <class T>
  constexpr T Position(T fraction, int64_t extent) const {
    const T margin = align_corners ? 0 : T{0.5};
    const T span = static_cast<T>(extent - 1) + 2 * margin;
    T position = (fraction + 1) * (span / 2);
    if (border == Border::kReflection && span > 0)
      position =
          span - std::abs(std::fmod(std::abs(position), 2 * span) - span);
    position -= margin;
    if (border != Border::kZeros)
      position = std::min(std::max<T>(position, 0), static_cast<T>(extent - 1));
    if (!nearest) return position;
    return half_to_even ? std::nearbyint(position) : std::round(position);
  }
  // Device code calls it too.
  template <class T>
  constexpr Bilinear<T> SampleAt(T across, T down, int64_t height,
                                 int64_t width) const {
    Bilinear<T> sample(Position(down, height), Position(across, width), height,
                       width);
    if (nearest) sample.DropUnweighted();
    return sample;
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Shape& shape = c[x].shape();
    const int64_t points = c[grid].dim(1) * c[grid].dim(2);
    c.pool().ParallelRanges(
        shape[0] * points, 1024,
        [&, in = c.Read<T>(x), at = c.Read<T>(grid), to = c.Write<T>(out)](
            int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) {
            const Bilinear<T> sample =
                SampleAt(at[2 * i], at[2 * i + 1], shape[2], shape[3]);
            for (int64_t plane = i / points * shape[1];
                 plane < (i / points + 1) * shape[1]; ++plane)
              to[plane * points + i % points] =
                  sample(in + plane * shape[2] * shape[3]);
          }
        });
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_GRID_SAMPLER_OP_H_
