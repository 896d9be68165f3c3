#include "paddle_ops/operators/compute/strided_copy.h"

#include <cstdint>
#include <cstring>
#include <span>

#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/platform/dtype.h"

namespace paddle_ops::compute {
namespace {

template <class T>
void CopyTile(const StridedLoop<2>& loop, T* to, const T* from, int64_t rows,
              int64_t count) {
  const auto [to_step, from_step] = loop.steps();
  const auto [to_row, from_row] = loop.row_steps();
  if (sizeof(T) == sizeof(float) && to_step == 1 && from_step > 1 &&
      from_row == 1 && to_row > 0) {
    Transpose2D(reinterpret_cast<const float*>(from), from_step, count, rows,
                reinterpret_cast<float*>(to), to_row);
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    T* target = to + row * to_row;
    const T* source = from + row * from_row;
    if (to_step == 1 && from_step == 1) {
      std::memcpy(target, source, count * sizeof(T));
    } else {
      for (int64_t i = 0; i < count; ++i)
        std::memcpy(target + i * to_step, source + i * from_step, sizeof(T));
    }
  }
}

}  // namespace

StridedCopy::StridedCopy(std::span<const int64_t> dims, const Strides& to,
                         const Strides& from, int64_t to_offset,
                         int64_t from_offset)
    : loop_(dims, {to, from}),
      to_offset_(to_offset),
      from_offset_(from_offset) {
  if (loop_.steps()[1] != 1) loop_.PreferRowsContiguousIn(1);
}

void StridedCopy::Run(void* to, const void* from, size_t element_size,
                      ThreadPool& pool) const {
  // A transpose needs several whole rows at once to use vectors.
  const int64_t rows = loop_.steps()[1] > 1 ? 16 * loop_.run_length() : 1;
  if (loop_.size() == 0) return;
  VisitElementSize(element_size, [&]<class T>(T) {
    pool.ParallelRanges(
        loop_.size(), (kElementGrain + rows - 1) / rows * rows,
        [&](int64_t begin, int64_t end) {
          loop_.ForEachTile(
              begin, end,
              [&](const auto& at, int64_t tile_rows, int64_t count) {
                CopyTile(loop_, static_cast<T*>(to) + to_offset_ + at[0],
                         static_cast<const T*>(from) + from_offset_ + at[1],
                         tile_rows, count);
              });
        });
  });
}

}  // namespace paddle_ops::compute
