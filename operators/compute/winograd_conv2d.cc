// A block of tiles is transformed, multiplied point by point, and transformed
// back while it is in the cache.
#include <algorithm>
#include <memory>
#include <vector>

#include "paddle_ops/operators/compute/conv2d.h"
#include "paddle_ops/operators/compute/denormals.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/operators/compute/winograd_kernel.h"

namespace paddle_ops::compute {

namespace {

constexpr int kMostPoints = 36;

class WinogradConv2d final : public Conv2d {
 public:
  WinogradConv2d(const ConvShape& shape, const float* filter, int tile)
      : kernels_(BestWinogradKernels(tile)),
        tile_(tile),
        points_((tile + 2) * (tile + 2)),
        zeros_(WholeLines(shape.in_channels)),
        filters_(points_, shape.in_channels,
                 RoundUp(shape.out_channels, BestGemmKernels().lanes)) {
    const int64_t depth = shape.in_channels * shape.taps();
    std::vector<float> taps;
    for (int64_t panel = 0; panel < filters_.panel_count(); ++panel) {
      const IndexRange columns = filters_.PanelColumns(panel);
      const int64_t used =
          std::min(columns.end, shape.out_channels) - columns.begin;
      if (used < columns.size()) taps.clear();
      taps.resize(depth * columns.size());
      Transpose2D(filter + columns.begin * depth, depth, used, depth,
                  taps.data(), columns.size());
      kernels_.filter(taps.data(), shape.in_channels, columns.size(),
                      {filters_.MutablePanel(panel), filters_.layer_step()});
    }
  }

  int64_t ScratchSize(const ConvShape& shape, bool channels_first,
                      int threads) const override {
    const Blocks blocks = Plan(shape, threads);
    return ChannelsLastScratch(shape, channels_first) +
           (blocks.shared ? 1 : threads) * points_ * blocks.point_step;
  }

  BandLimits Limits(const ConvShape& /*shape*/,
                    bool channels_first) const override {
    return {channels_first ? 0 : tile_, 2 * kRowStep * tile_ * tile_};
  }

  void Run(const ConvShape& shape, const float* in, bool channels_first,
           const Epilogue& epilogue, float* out, float* scratch,
           ThreadPool& pool) const override {
    in = AsChannelsLast(shape, in, channels_first, scratch, pool);
    const Blocks blocks = Plan(shape, pool.size());
    ThreadPool alone(1);
    ThreadPool& over_blocks = blocks.shared ? alone : pool;
    ThreadPool& within_block = blocks.shared ? pool : alone;
    const int64_t in_row = std::ssize(zeros_);
    const int64_t out_row = filters_.columns();
    over_blocks.ParallelFor(blocks.count, [&](int64_t block, int worker) {
      const IndexRange tiles =
          EvenPart(blocks.tiles, blocks.count, block, kRowStep);
      const int64_t step = blocks.point_step;
      float* inputs = scratch + worker * points_ * step;
      float* products = inputs + tiles.size() * in_row;
      within_block.ParallelRanges(
          tiles.size(), 1, [&](int64_t begin, int64_t end) {
            const FlushDenormals flush;
            for (int64_t i = begin; i < end; ++i)
              ReadTile(shape, in, tiles.begin + i, {inputs + i * in_row, step});
          });
      within_block.ParallelRanges(points_, 1, [&](int64_t begin, int64_t end) {
        const FlushDenormals flush;
        for (int64_t point = begin; point < end; ++point) {
          filters_.Multiply({.data = inputs + point * step, .stride = in_row},
                            {0, tiles.size()}, {0, filters_.panel_count()}, {},
                            products + point * step, out_row, point);
        }
      });
      within_block.ParallelRanges(
          tiles.size(), 1, [&](int64_t begin, int64_t end) {
            const FlushDenormals flush;
            for (int64_t i = begin; i < end; ++i)
              WriteTile(shape, {products + i * out_row, step}, tiles.begin + i,
                        epilogue, out);
          });
    });
  }

 private:
  static constexpr int64_t kRowStep = kTileRowMultiple;

  struct Blocks {
    int64_t tiles = 0;
    int64_t count = 0;
    // Whether all the threads work on one block, each with its own points.
    bool shared = false;
    int64_t point_step = 0;
  };
  struct Corner {
    int64_t image;
    int64_t line;
    int64_t pixel;
  };

  Blocks Plan(const ConvShape& shape, int threads) const {
    const int64_t tile_floats = std::ssize(zeros_) + filters_.columns();
    // Each block reads all the filters, so large filters need large blocks.
    const bool filters_stay =
        points_ * filters_.layer_step() <= CacheFloats() / 2;
    const int64_t wanted =
        filters_stay
            ? std::max(kRowStep, CacheFloats() / 4 / (points_ * tile_floats))
            : 2 * kRowStep;
    Blocks blocks{shape.batch * CeilDiv(shape.height.out, tile_) *
                  CeilDiv(shape.width.out, tile_)};
    blocks.count = std::max<int64_t>(blocks.tiles / wanted, 1);
    blocks.shared = blocks.count < int64_t{3} * threads;
    const int64_t largest =
        CeilDiv(CeilDiv(blocks.tiles, kRowStep), blocks.count) * kRowStep;
    // An odd count of lines, so that the points fall in different cache sets.
    blocks.point_step =
        WholeLines(std::min(largest, blocks.tiles) * tile_floats) | 16;
    return blocks;
  }

  Corner CornerOf(const ConvShape& shape, int64_t tile) const {
    const int64_t across = CeilDiv(shape.width.out, tile_);
    const int64_t down = CeilDiv(shape.height.out, tile_);
    return {tile / across / down, tile / across % down * tile_,
            tile % across * tile_};
  }

  void ReadTile(const ConvShape& shape, const float* in, int64_t tile,
                WinogradPoints to) const {
    const ConvAxis& y = shape.height;
    const ConvAxis& x = shape.width;
    const Corner corner = CornerOf(shape, tile);
    const int64_t top = corner.line - y.pad;
    const int64_t left = corner.pixel - x.pad;
    const float* pixels[kMostPoints];
    const float** next = pixels;
    for (int64_t i = top; i < top + tile_ + 2; ++i) {
      for (int64_t j = left; j < left + tile_ + 2; ++j) {
        *next++ = i >= 0 && i < y.in && j >= 0 && j < x.in
                      ? in + ((corner.image * y.in + i) * x.in + j) *
                                 shape.in_channels
                      : zeros_.data();
      }
    }
    kernels_.input(pixels, shape.in_channels, to);
  }

  void WriteTile(const ConvShape& shape, WinogradPoints from, int64_t tile,
                 const Epilogue& epilogue, float* out) const {
    const Corner corner = CornerOf(shape, tile);
    const int64_t line = shape.width.out * shape.out_channels;
    const int64_t at = (corner.image * shape.height.out + corner.line) * line +
                       corner.pixel * shape.out_channels;
    const WinogradOutputs to{out + at,
                             std::min(tile_, shape.height.out - corner.line),
                             std::min(tile_, shape.width.out - corner.pixel),
                             line, shape.out_channels};
    const bool in_registers = epilogue.activation.IsPiecewise();
    kernels_.output(
        from,
        {epilogue.bias,
         epilogue.addend != nullptr ? epilogue.addend + at : nullptr,
         in_registers ? epilogue.activation : Activation()},
        to);
    if (!in_registers)
      ActivateRows(epilogue.activation, to.data, to.lines,
                   to.pixels * to.channels, line);
  }

  const WinogradKernels& kernels_;
  int64_t tile_;
  int64_t points_;
  std::vector<float> zeros_;  // A pixel of padding.
  PackedMatrix filters_;      // One layer for each point.
};

}  // namespace

std::unique_ptr<Conv2d> PackWinogradConv2d(const ConvShape& shape,
                                           const float* filter, int tile) {
  return std::make_unique<WinogradConv2d>(shape, filter, tile);
}

}  // namespace paddle_ops::compute
