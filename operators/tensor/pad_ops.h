#ifndef PADDLE_OPS_OPERATORS_TENSOR_PAD_OPS_H_
#define PADDLE_OPS_OPERATORS_TENSOR_PAD_OPS_H_

#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/tensor/axis_maps.h"

namespace paddle_ops {

struct Pad {
  enum class Mode { kConstant, kReflect, kEdge, kReplicate, kCircular };

  int spatial_rank = 0;  // 0 pads every axis.
  Input x;
  Output out;
  Ints paddings;
  Number value;
  Mode mode = Mode::kConstant;
  DataLayout layout;

  void Describe(Schema& s) {
    s.In("X", x).Image(spatial_rank == 2).PerSample(spatial_rank == 2);
    s.Out("Out", out).Image(spatial_rank == 2);
    s.Attr("paddings", paddings).From({"Paddings"});
    s.Attr(spatial_rank == 3 ? "value" : "pad_value", value);
    if (spatial_rank == 0) return;
    s.Choice("mode", mode,
             {"constant", "reflect", "edge", "replicate", "circular"});
    layout.Describe(s);
  }
  int64_t Source(int64_t index, int64_t extent) const {
    if (index >= 0 && index < extent) return index;
    if (mode == Mode::kConstant) return kOutside;
    const int64_t source = mode == Mode::kReflect
                               ? (index < 0 ? -index : 2 * extent - 2 - index)
                           : mode == Mode::kCircular && extent > 0
                               ? (index % extent + extent) % extent
                           : index < 0 ? 0
                                       : extent - 1;
    Require(source >= 0 && source < extent,
            "the padding is too wide for an extent of ", extent);
    return source;
  }
  AxisMaps Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    if (spatial_rank > 0) c.RequireRank(x, spatial_rank + 2, "X");
    const int padded = spatial_rank > 0 ? spatial_rank : shape.rank();
    Require(std::ssize(paddings) == int64_t{2} * padded, "paddings must have ",
            2 * padded, " values");
    Shape before = shape;
    for (int i = 0; i < shape.rank(); ++i) {
      int pair = spatial_rank > 0 ? i - layout.first_spatial_axis() : i;
      // pad3d lists the last axis first.
      if (spatial_rank == 3) pair = 2 - pair;
      const bool is_padded = pair >= 0 && pair < padded;
      before[i] = is_padded ? paddings[2 * static_cast<size_t>(pair)] : 0;
      if (is_padded)
        shape[i] = CheckedAdd(CheckedAdd(shape[i], before[i]),
                              paddings[2 * static_cast<size_t>(pair) + 1]);
      Require(before[i] >= -c[x].dim(i) && before[i] <= Shape::kMaxElements,
              "paddings ", paddings, " are out of range");
    }
    c.Set(out, c[x].dtype(), shape, x);
    AxisMaps maps(shape.rank());
    for (int i = 0; i < shape.rank(); ++i) {
      maps[i].resize(shape[i]);
      for (int64_t k = 0; k < shape[i]; ++k)
        maps[i][k] = Source(k - before[i], c[x].dim(i));
    }
    return maps;
  }
  template <class T>
  void Run(KernelContext& c, const AxisMaps& maps) const {
    Remap(maps, c[x].shape(), c.Read<T>(x), value.To<T>(), c.Write<T>(out));
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_PAD_OPS_H_
