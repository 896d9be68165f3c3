#ifndef PADDLE_OPS_FRAMEWORK_CORE_SHAPE_H_
#define PADDLE_OPS_FRAMEWORK_CORE_SHAPE_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// The extents of a tensor, stored inline. Rank 0 is a scalar.
class PADDLE_OPS_API Shape {
 public:
  static constexpr int kMaxRank = 9;
  static constexpr int64_t kMaxElements = int64_t{1} << 48;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims)
      : Shape(dims.begin(), dims.end()) {}
  explicit Shape(std::span<const int64_t> dims)
      : Shape(dims.data(), dims.data() + dims.size()) {}
  Shape(const int64_t* first, const int64_t* last);

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return dims_[axis]; }
  int64_t& operator[](int axis) { return dims_[axis]; }
  const int64_t* begin() const { return dims_.data(); }
  const int64_t* end() const { return dims_.data() + rank_; }
  int64_t back() const { return dims_[rank_ - 1]; }

  void push_back(int64_t dim) { Insert(rank_, dim); }
  void Insert(int axis, int64_t dim);
  void Erase(int axis);
  Shape Slice(int first, int last) const {
    return {begin() + first, begin() + last};
  }

  // Throws if an extent is negative, or if those that are not zero multiply to
  // more than kMaxElements.
  int64_t NumElements() const;
  // The product of the extents in [first, last) of a valid shape.
  int64_t Product(int first, int last) const {
    int64_t product = 1;
    for (int i = first; i < last; ++i) product *= dims_[i];
    return product;
  }

  bool operator==(const Shape& other) const {
    if (rank_ != other.rank_) return false;
    for (int i = 0; i < rank_; ++i) {
      if (dims_[i] != other.dims_[i]) return false;
    }
    return true;
  }

 private:
  int rank_ = 0;
  std::array<int64_t, kMaxRank> dims_{};
};

// Maps an axis in [-rank, rank) to [0, rank), and throws on any other.
inline int NormalizeAxis(int64_t axis, int rank) {
  Require(axis >= -rank && axis < rank, "axis ", axis,
          " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_SHAPE_H_
