#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/roi_bins.h"

namespace paddle_ops {
namespace {

struct RoiPool : RoiBins {
  // The pixels of one bin along one axis. A box includes both of its edges.
  std::pair<int64_t, int64_t> Bin(float low, float high, int bin, int bins,
                                  int64_t extent) const {
    const float first = std::round(low * spatial_scale);
    const float size =
        std::max(std::round(high * spatial_scale) - first + 1, 1.0F) /
        static_cast<float>(bins);
    const auto inside = [&](float at) {
      return std::clamp<int64_t>(ConvertElement<int64_t>(first + at), 0,
                                 extent);
    };
    return {inside(std::floor(static_cast<float>(bin) * size)),
            inside(std::ceil(static_cast<float>(bin + 1) * size))};
  }
  template <class T>
  void Run(KernelContext& c) const {
    const auto boxes = c.Values<float>(rois);
    const Ints offsets = Offsets(c);
    const int64_t height = c[x].dim(2);
    const int64_t width = c[x].dim(3);
    T* to = c.Write<T>(out);
    for (int64_t roi = 0, image = 0; roi < offsets.back(); ++roi) {
      while (roi >= offsets[image + 1]) ++image;
      const float* box = &boxes[4 * roi];
      for (int64_t channel = 0; channel < c[x].dim(1); ++channel) {
        ThrowIfStopping();
        const T* plane =
            c.Read<T>(x) + (image * c[x].dim(1) + channel) * height * width;
        for (int i = 0; i < pooled_height; ++i) {
          const auto [top, bottom] =
              Bin(box[1], box[3], i, pooled_height, height);
          for (int j = 0; j < pooled_width; ++j, ++to) {
            const auto [left, right] =
                Bin(box[0], box[2], j, pooled_width, width);
            *to = top < bottom && left < right
                      ? std::numeric_limits<T>::lowest()
                      : 0;
            for (int64_t row = top; row < bottom; ++row) {
              for (int64_t column = left; column < right; ++column)
                *to = std::max(*to, plane[row * width + column]);
            }
          }
        }
      }
    }
  }
};

}  // namespace

void RegisterRoiPool(OpRegistry& r) {
  r.Add(OpDef<RoiPool>("roi_pool",
                       "The maximum in each bin of each box. A bin outside the "
                       "image gives 0.")
            .Kernels(Types<int32_t, float, double>()));

  r.Add(PirForm{.name = "roi_pool",
                .operands = {"X", "ROIs", "RoisNum"},
                .results = {"Out", ""}});
}

}  // namespace paddle_ops
