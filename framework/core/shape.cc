#include "paddle_ops/framework/core/shape.h"

#include <algorithm>
#include <cstdint>

namespace paddle_ops {
namespace {

void CheckRank(int64_t rank) {
  Require(rank <= Shape::kMaxRank, "rank ", rank, " is past the limit of ",
          Shape::kMaxRank);
}

}  // namespace

Shape::Shape(const int64_t* first, const int64_t* last) {
  CheckRank(last - first);
  rank_ = static_cast<int>(last - first);
  std::copy(first, last, dims_.begin());
}

void Shape::Insert(int axis, int64_t dim) {
  CheckRank(rank_ + 1);
  for (int i = rank_++; i > axis; --i) dims_[i] = dims_[i - 1];
  dims_[axis] = dim;
}

void Shape::Erase(int axis) {
  for (int i = axis + 1; i < rank_; ++i) dims_[i - 1] = dims_[i];
  --rank_;
}

int64_t Shape::NumElements() const {
  int64_t product = 1;
  bool empty = false;
  for (const int64_t dim : *this) {
    Require(dim >= 0, "shape ", *this, " has a negative extent");
    empty |= dim == 0;
    if (dim != 0 && (internal::MulOverflows(product, dim, product) ||
                     product > kMaxElements)) {
      Fail(ErrorCode::kResourceExhausted, "shape ", *this,
           " is past the limit of 2^48 elements");
    }
  }
  return empty ? 0 : product;
}

}  // namespace paddle_ops
