#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/roi_bins.h"

namespace paddle_ops {
namespace {

struct PositionSensitiveRoiPool : RoiBins {
  int output_channels = 1;

  void Describe(Schema& s) {
    RoiBins::Describe(s);
    s.Attr("output_channels", output_channels);
  }
  void Infer(InferContext& c) const {
    const int64_t bins = int64_t{pooled_height} * pooled_width;
    InferGroups(c, std::max<int64_t>(bins, 1));
    Require(c[x].dim(1) == CheckedMul(bins, output_channels),
            "X must have a channel for each bin of each of ", output_channels,
            " output channels");
  }
  // The pixels of one bin along one axis.
  template <class T>
  std::pair<int64_t, int64_t> Bin(T low, T high, int bin, int bins,
                                  int64_t extent) const {
    const T first = std::round(low) * spatial_scale;
    const T size = std::max((std::round(high) + 1) * spatial_scale - first,
                            static_cast<T>(0.1)) /
                   static_cast<T>(bins);
    const auto inside = [&](T at) {
      return std::clamp<int64_t>(ConvertElement<int64_t>(at), 0, extent);
    };
    return {inside(std::floor(static_cast<T>(bin) * size + first)),
            inside(std::ceil(static_cast<T>(bin + 1) * size + first))};
  }
  template <class T>
  void Run(KernelContext& c) const {
    const auto boxes = c.Values<T>(rois);
    const Ints offsets = Offsets(c);
    const Shape& shape = c[x].shape();
    T* to = c.Write<T>(out);
    for (int64_t roi = 0, image = 0; roi < offsets.back(); ++roi) {
      while (roi >= offsets[image + 1]) ++image;
      const T* box = &boxes[4 * roi];
      for (int64_t channel = 0; channel < shape[1]; ++channel) {
        ThrowIfStopping();
        const T* plane =
            c.Read<T>(x) + (image * shape[1] + channel) * shape[2] * shape[3];
        const auto [top, bottom] =
            Bin(box[1], box[3],
                static_cast<int>(channel / pooled_width % pooled_height),
                pooled_height, shape[2]);
        const auto [left, right] =
            Bin(box[0], box[2], static_cast<int>(channel % pooled_width),
                pooled_width, shape[3]);
        double sum = 0;
        for (int64_t row = top; row < bottom && left < right; ++row)
          sum = std::accumulate(plane + row * shape[3] + left,
                                plane + row * shape[3] + right, sum);
        *to++ = static_cast<T>(sum / static_cast<double>(std::max<int64_t>(
                                         (bottom - top) * (right - left), 1)));
      }
    }
  }
};

}  // namespace

void RegisterPsroiPool(OpRegistry& r) {
  r.Add(
      OpDef<PositionSensitiveRoiPool>(
          "psroi_pool",
          "The mean in each bin of each box, from a channel of that bin's own.")
          .Kernels(kFloats));

  r.Add(PirForm{.name = "psroi_pool", .operands = {"X", "ROIs", "RoisNum"}});
}

}  // namespace paddle_ops
