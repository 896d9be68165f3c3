#ifndef PADDLE_OPS_OPERATORS_COMPUTE_STRIDED_LOOP_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_STRIDED_LOOP_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

inline constexpr int kMaxLoopRank = 18;
using Strides = std::array<int64_t, kMaxLoopRank>;

// Elements that are worth a thread in a loop that is bound by memory.
inline constexpr int64_t kElementGrain = 16 << 10;

// Row-major strides.
inline Strides DenseStrides(std::span<const int64_t> dims) {
  Strides strides{};
  int64_t stride = 1;
  for (size_t i = dims.size(); i-- > 0; stride *= dims[i]) strides[i] = stride;
  return strides;
}

// Row-major strides, but 0 where the extent is 1, so that it repeats.
inline Strides BroadcastStrides(std::span<const int64_t> dims) {
  Strides strides = DenseStrides(dims);
  for (size_t i = 0; i < dims.size(); ++i)
    strides[i] = dims[i] == 1 ? 0 : strides[i];
  return strides;
}

// Walks N arrays over one index space in row-major order. Neighbouring axes
// that are contiguous in every array are merged, so one instance serves all
// ranks.
template <size_t N>
class StridedLoop {
 public:
  using Offsets = std::array<int64_t, N>;

  StridedLoop() = default;
  StridedLoop(std::span<const int64_t> dims,
              const std::array<Strides, N>& strides) {
    for (size_t d = dims.size(); d-- > 0;) {
      size_ *= dims[d];
      if (dims[d] == 1) continue;
      bool merges = rank_ > 0;
      for (size_t k = 0; merges && k < N; ++k)
        merges = strides[k][d] ==
                 axes_[rank_ - 1].steps[k] * axes_[rank_ - 1].extent;
      if (merges) {
        axes_[rank_ - 1].extent *= dims[d];
        continue;
      }
      axes_[rank_].extent = dims[d];
      for (size_t k = 0; k < N; ++k) axes_[rank_].steps[k] = strides[k][d];
      ++rank_;
    }
  }

  int64_t size() const { return size_; }
  // From one element of a run to the next, and from one row of a tile to the
  // next.
  const Offsets& steps() const { return axes_[0].steps; }
  const Offsets& row_steps() const { return axes_[1].steps; }

  // Makes the rows of a tile run along an axis on which array `k` is
  // contiguous, if there is one. This changes the order of the walk.
  void PreferRowsContiguousIn(size_t k) {
    for (int d = 2; d < rank_; ++d) {
      if (axes_[d].steps[k] == 1) std::swap(axes_[1], axes_[d]);
    }
  }
  int64_t run_length() const { return axes_[0].extent; }

  // The offsets of one element. Device code calls it too.
  constexpr Offsets At(int64_t index) const {
    Offsets offsets{};
    for (int d = 0; d < rank_; ++d) {
      const int64_t position = d + 1 < rank_ ? index % axes_[d].extent : index;
      if (d + 1 < rank_) index /= axes_[d].extent;
      for (size_t k = 0; k < N; ++k) offsets[k] += position * axes_[d].steps[k];
    }
    return offsets;
  }

  // Covers the elements [begin, end) with calls of tile(offsets, rows, count).
  template <class Tile>
  void ForEachTile(int64_t begin, int64_t end, const Tile& tile) const {
    if (rank_ <= 1) {
      Offsets offsets;
      for (size_t k = 0; k < N; ++k) offsets[k] = begin * steps()[k];
      if (begin < end) tile(offsets, int64_t{1}, end - begin);
      return;
    }
    const int64_t run = axes_[0].extent;
    while (begin < end) {
      Offsets offsets{};
      int64_t rest = begin;
      for (int d = 0; d < rank_ && rest > 0; rest /= axes_[d++].extent) {
        for (size_t k = 0; k < N; ++k)
          offsets[k] += rest % axes_[d].extent * axes_[d].steps[k];
      }
      const int64_t count = std::min(run - begin % run, end - begin);
      const int64_t rows =
          count < run
              ? 1
              : std::min((end - begin) / run,
                         axes_[1].extent - begin / run % axes_[1].extent);
      tile(offsets, rows, count);
      begin += rows * count;
    }
  }

  // Calls element(offsets) for each of the elements [begin, end).
  template <class Element>
  void ForEach(int64_t begin, int64_t end, const Element& element) const {
    ForEachTile(begin, end,
                [&](const Offsets& first, int64_t rows, int64_t count) {
                  const Offsets step = steps();
                  for (int64_t row = 0; row < rows; ++row) {
                    Offsets at;
                    for (size_t k = 0; k < N; ++k)
                      at[k] = first[k] + row * row_steps()[k];
                    for (int64_t i = 0; i < count; ++i) {
                      element(at);
                      for (size_t k = 0; k < N; ++k) at[k] += step[k];
                    }
                  }
                });
  }
  template <class Element>
  void ParallelForEach(ThreadPool& pool, const Element& element) const {
    if (size_ == 1) {
      element(Offsets{});
      return;
    }
    pool.ParallelRanges(
        size_, kElementGrain,
        FunctionRef<void(int64_t, int64_t)>(
            [&](int64_t begin, int64_t end) { ForEach(begin, end, element); }));
  }

 private:
  struct Axis {
    int64_t extent = 1;
    Offsets steps{};
  };

  int rank_ = 0;
  int64_t size_ = 1;
  std::array<Axis, kMaxLoopRank> axes_{};  // Innermost first.
};

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_STRIDED_LOOP_H_
