#ifndef PADDLE_OPS_OPERATORS_DETECTION_ROI_ALIGN_OP_H_
#define PADDLE_OPS_OPERATORS_DETECTION_ROI_ALIGN_OP_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/roi_bins.h"

namespace paddle_ops {

struct RoiAlign : RoiBins {
  int sampling_ratio = -1;
  bool aligned = false;

  void Describe(Schema& s) {
    RoiBins::Describe(s);
    s.Attr("sampling_ratio", sampling_ratio);
    s.Attr("aligned", aligned);
  }
  // How a box is sampled along one axis. The mean of a grid of bilinear samples
  // is separable, so a bin reads each pixel once however many samples it has.
  template <class T>
  struct Grid {
    T start;
    T bin_size;
    int samples_per_bin;
    int64_t extent;

    // Where a sample lies, or -1. One that is up to a pixel outside moves to
    // the edge, and one further out counts as zero. Device code calls it too.
    constexpr T Position(int bin, int sample) const {
      const T at = start + bin_size * (static_cast<T>(bin) +
                                       (static_cast<T>(sample) + T{0.5}) /
                                           static_cast<T>(samples_per_bin));
      if (!(at >= -1 && at <= static_cast<T>(extent))) return -1;
      return std::min(std::max(at, T{0}), static_cast<T>(extent - 1));
    }
    // Each pixel's share of the bin.
    std::vector<std::pair<int64_t, T>> Weights(int bin) const {
      const auto count = static_cast<T>(samples_per_bin);
      std::map<int64_t, double> shares;
      for (int i = 0; i < samples_per_bin && extent > 0; ++i) {
        const double inside = Position(bin, i);
        if (inside < 0) continue;
        const auto pixel = std::min(static_cast<int64_t>(inside), extent - 1);
        const double past = inside - static_cast<double>(pixel);
        shares[pixel] += (1 - past) / count;
        if (pixel + 1 < extent) shares[pixel + 1] += past / count;
      }
      return {shares.begin(), shares.end()};
    }
  };
  template <class T>
  Grid<T> MakeGrid(T low, T high, int bins, int64_t extent) const {
    const T length = high * spatial_scale - low * spatial_scale;
    const T size =
        (aligned ? length : std::max(length, T{1})) / static_cast<T>(bins);
    const int count = sampling_ratio > 0
                          ? sampling_ratio
                          : ConvertElement<int32_t>(std::ceil(size));
    Require(count <= 4096, "a bin needs ", count,
            " samples along a side, past the limit of 4096");
    return {low * spatial_scale - (aligned ? T{0.5} : 0), size, count, extent};
  }
  // `image` is one sample of X, and `to` the box's part of Out.
  template <class T>
  void PoolBox(const BoxOf<T>& box, const T* image, const Shape& shape,
               T* to) const {
    const Grid<T> rows = MakeGrid(box.top, box.bottom, pooled_height, shape[2]);
    const Grid<T> columns =
        MakeGrid(box.left, box.right, pooled_width, shape[3]);
    const int64_t bins = int64_t{pooled_height} * pooled_width;
    // The mean of no samples is NaN, as in Paddle.
    if (rows.samples_per_bin == 0 || columns.samples_per_bin == 0) {
      std::fill_n(to, shape[1] * bins, std::numeric_limits<T>::quiet_NaN());
      return;
    }
    for (int y = 0; y < pooled_height; ++y) {
      const auto down = rows.Weights(y);
      for (int bin = 0; bin < pooled_width; ++bin, ++to) {
        ThrowIfStopping();
        const auto across = columns.Weights(bin);
        for (int64_t channel = 0; channel < shape[1]; ++channel) {
          T sum = 0;
          for (const auto& [row, row_weight] : down) {
            const T* pixels = image + (channel * shape[2] + row) * shape[3];
            T row_sum = 0;
            for (const auto& [column, weight] : across)
              row_sum += weight * pixels[column];
            sum += row_weight * row_sum;
          }
          to[channel * bins] = sum;
        }
      }
    }
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Shape& shape = c[x].shape();
    const Ints offsets = Offsets(c);
    const int64_t bins = int64_t{pooled_height} * pooled_width;
    c.pool().ParallelFor(
        offsets.back(), [&, in = c.Read<T>(x), to = c.Write<T>(out)](
                            int64_t roi, int /*worker*/) {
          const int64_t image =
              std::upper_bound(offsets.begin(), offsets.end(), roi) -
              offsets.begin() - 1;
          PoolBox(BoxOf<T>::At(c.Read<T>(rois) + 4 * roi),
                  in + image * shape.Product(1, 4), shape,
                  to + roi * shape[1] * bins);
        });
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_ROI_ALIGN_OP_H_
