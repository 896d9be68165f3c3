#include <cmath>
#include <cstdint>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/cuda/memory.h"
#include "paddle_ops/operators/detection/bilinear.h"
#include "paddle_ops/operators/detection/roi_align_op.h"

namespace paddle_ops::cuda {
namespace {

struct RoiAlignBody {
  struct Box {
    int64_t image;
    RoiAlign::Grid<float> rows;
    RoiAlign::Grid<float> columns;
  };

  const Box* boxes;
  int64_t channels;
  int pooled_height;
  int pooled_width;
  FloatReader in;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const auto bin_x = static_cast<int>(i % pooled_width);
    const auto bin_y = static_cast<int>(i / pooled_width % pooled_height);
    const int64_t plane = i / pooled_width / pooled_height;
    const auto [image, rows, columns] = boxes[plane / channels];
    if (rows.samples_per_bin == 0 || columns.samples_per_bin == 0)
      return out.Set(i, NAN);
    const FloatReader pixels = in + (image * channels + plane % channels) *
                                        rows.extent * columns.extent;
    float sum = 0;
    for (int y = 0; y < rows.samples_per_bin; ++y) {
      float row_sum = 0;
      // A sample that counts as zero is at -1, where Bilinear reads nothing.
      for (int x = 0; x < columns.samples_per_bin; ++x)
        row_sum +=
            Bilinear<float>(rows.Position(bin_y, y), columns.Position(bin_x, x),
                            rows.extent, columns.extent)(pixels);
      sum += row_sum / static_cast<float>(columns.samples_per_bin);
    }
    out.Set(i, sum / static_cast<float>(rows.samples_per_bin));
  }
};

struct RoiAlignKernel {
  using Op = RoiAlign;

  // The boxes come from the host, which also checks them.
  void Run(const Op& op, KernelContext& c) const {
    const Shape& shape = c[op.x].shape();
    const Ints offsets = op.Offsets(c);
    const CountedVector<float> corners = c.Values<float>(op.rois);
    CountedVector<RoiAlignBody::Box> boxes;
    for (int64_t image = 0; image < shape[0]; ++image) {
      for (int64_t roi = offsets[image]; roi < offsets[image + 1]; ++roi) {
        const auto box = BoxOf<float>::At(corners.data() + 4 * roi);
        boxes.push_back(
            {image,
             op.MakeGrid(box.top, box.bottom, op.pooled_height, shape[2]),
             op.MakeGrid(box.left, box.right, op.pooled_width, shape[3])});
      }
    }
    const Scratch uploaded(c, std::span<const RoiAlignBody::Box>(boxes));
    LaunchEach(c.device(), c[op.out].numel(),
               RoiAlignBody{uploaded.data<RoiAlignBody::Box>(), shape[1],
                            op.pooled_height, op.pooled_width,
                            ReadFloats(c, op.x), WriteFloats(c, op.out)});
  }
};

}  // namespace

void RegisterRoiAlignKernels(OpRegistry& r) {
  r.Add(KernelDef<RoiAlignKernel>("roi_align", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda
