#include "paddle_ops/framework/core/tensor.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/platform/allocator.h"

namespace paddle_ops {

void CheckLod(const Lod& lod, int64_t rows) {
  for (size_t i = 0; i < lod.size(); ++i) {
    const std::vector<int64_t>& level = lod[i];
    const int64_t end =
        i + 1 < lod.size() ? static_cast<int64_t>(lod[i + 1].size()) - 1 : rows;
    Require(!level.empty() && level.front() == 0 &&
                std::is_sorted(level.begin(), level.end()),
            "the offsets of LoD level ", i,
            " must start at 0 and never decrease");
    Require(level.back() == end, "LoD level ", i, " must end at ", end,
            ", not at ", level.back());
  }
}

const Lod& TensorMeta::lod() const {
  static const Lod none;
  return lod_ ? *lod_ : none;
}

void TensorMeta::set_lod(Lod lod) {
  if (lod.empty()) {
    lod_.reset();
    return;
  }
  Require(rank() > 0, "a tensor of rank 0 cannot have LoD");
  CheckLod(lod, shape_[0]);
  lod_ = std::make_shared<const Lod>(std::move(lod));
}

void TensorMeta::ShareLod(const TensorMeta& other) {
  const bool fits = other.lod_ && rank() > 0 && shape_[0] == other.shape_[0];
  lod_ = fits ? other.lod_ : nullptr;
}

void AppendText(std::string& text, const TensorMeta& meta) {
  text += meta.has_value() ? StrCat(meta.dtype(), meta.shape()) : "no value";
}

Tensor::Tensor(DType dtype, const Shape& shape) {
  Require(dtype != DType::kUndefined, "a tensor needs a dtype");
  Allocate({dtype, shape});
  std::memset(data_, 0, bytes());
}

Tensor Tensor::Borrowing(DType dtype, const Shape& shape,
                         const void* elements) {
  Require(SizeOf(dtype) > 0, "a tensor needs a dtype");
  if (shape.NumElements() == 0) return {dtype, shape};
  Require(elements != nullptr &&
              reinterpret_cast<uintptr_t>(elements) % SizeOf(dtype) == 0,
          "the elements must be at an address that is aligned for ", dtype);
  Tensor tensor;
  tensor.Borrow({dtype, shape}, elements);
  return tensor;
}

Tensor::Tensor(const Tensor& other)
    : TensorMeta(other), data_(other.data_), buffer_(other.buffer_) {
  if (buffer_ != nullptr)
    buffer_->references.fetch_add(1, std::memory_order_relaxed);
}

Tensor::Tensor(Tensor&& other) noexcept { *this = std::move(other); }

Tensor& Tensor::operator=(const Tensor& other) {
  if (this != &other) *this = Tensor(other);
  return *this;
}

Tensor& Tensor::operator=(Tensor&& other) noexcept {
  if (this == &other) return *this;
  if (buffer_ != nullptr) Release();
  data_ = std::exchange(other.data_, nullptr);
  buffer_ = std::exchange(other.buffer_, nullptr);
  dtype_ = std::exchange(other.dtype_, DType::kUndefined);
  place_ = other.place_;
  numel_ = std::exchange(other.numel_, 0);
  shape_ = other.shape_;
  lod_ = std::move(other.lod_);
  return *this;
}

void* Tensor::mutable_raw_data() {
  if (has_value() && !IsExclusive()) {
    Tensor own;
    own.CopyFrom(*this);
    *this = std::move(own);
  }
  return data_;
}

Tensor Tensor::Cast(DType dtype) const {
  if (dtype == dtype_) return *this;
  Tensor result(dtype, shape_);
  result.lod_ = lod_;
  VisitRealOrComplex(dtype_, [&]<class From>(From) {
    VisitRealOrComplex(dtype, [&]<class To>(To) {
      std::transform(data<From>(), data<From>() + numel_,
                     result.mutable_data<To>(), ConvertElement<To, From>);
    });
  });
  return result;
}

Tensor Tensor::Reshaped(const Shape& shape) const {
  Require(shape.NumElements() == numel_, "cannot reshape ", shape_, " to ",
          shape);
  Tensor result = *this;
  result.shape_ = shape;
  result.lod_.reset();
  return result;
}

void Tensor::CopyFrom(const Tensor& other) {
  if (this == &other) return;
  Allocate(other);
  other.TransferTo(data_, nullptr);
}

void Tensor::Reallocate(size_t capacity) {
  // Freeing first lowers the peak, and leaves a sound state if allocation
  // fails.
  dtype_ = DType::kUndefined;
  numel_ = 0;
  if (buffer_ != nullptr) Release();
  capacity = AlignUp(capacity);
  void* block = AllocateHost(kAlignment + capacity);
  buffer_ = new (block) Buffer{1, capacity};
  data_ = static_cast<std::byte*>(block) + kAlignment;
}

void Tensor::Release() {
  Buffer* buffer = std::exchange(buffer_, nullptr);
  data_ = nullptr;
  if (buffer->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (buffer->is_external) {
    FreeExternal(buffer);
  } else {
    FreeHost(buffer, kAlignment + buffer->capacity);
  }
}

}  // namespace paddle_ops
