#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {
namespace {

struct BoxClip {
  Input input;
  Input image_info;
  Output out;

  void Describe(Schema& s) {
    s.In("Input", input);
    s.In("ImInfo", image_info);
    s.Out("Output", out);
  }
  void Infer(InferContext& c) const {
    Require(c[input].rank() >= 2 && c[input].dim(-1) % 4 == 0,
            "the last dim of Input must hold whole boxes");
    c.Set(out, c[input]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Ints offsets = ImageOffsets(c, input, {});
    Require(c[image_info].shape() == Shape{std::ssize(offsets) - 1, 3},
            "ImInfo must have a height, a width and a scale for each image");
    const int64_t row = c[input].shape().Product(1, c[input].rank());
    for (size_t image = 0; image + 1 < offsets.size(); ++image) {
      const T* info = c.Read<T>(image_info) + 3 * image;
      for (int64_t at = offsets[image] * row; at < offsets[image + 1] * row;
           at += 4) {
        BoxOf<T>::At(c.Read<T>(input) + at)
            .Clipped(std::round(info[1] / info[2]) - 1,
                     std::round(info[0] / info[2]) - 1)
            .Store(c.Write<T>(out) + at);
      }
    }
  }
};

}  // namespace

void RegisterBoxClip(OpRegistry& r) {
  r.Add(OpDef<BoxClip>("box_clip",
                       "Clips boxes to their image at its original size.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops
