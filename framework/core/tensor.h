#ifndef PADDLE_OPS_FRAMEWORK_CORE_TENSOR_H_
#define PADDLE_OPS_FRAMEWORK_CORE_TENSOR_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/framework/core/shape.h"
#include "paddle_ops/platform/dtype.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/place.h"

namespace paddle_ops {

class StreamDevice;

// Offsets that cut dim 0 into sequences, coarsest level first. Each level
// indexes the next, and the last indexes rows.
using Lod = std::vector<std::vector<int64_t>>;

// Throws unless `lod` describes exactly `rows` rows.
PADDLE_OPS_API void CheckLod(const Lod& lod, int64_t rows);

// All that is known of a tensor but its elements.
class PADDLE_OPS_API TensorMeta {
 public:
  TensorMeta() = default;
  // Throws if the shape is not valid.
  TensorMeta(DType dtype, const Shape& shape)
      : dtype_(dtype), numel_(shape.NumElements()), shape_(shape) {}

  bool has_value() const { return dtype_ != DType::kUndefined; }
  DType dtype() const { return dtype_; }
  Place place() const { return place_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }
  // Throws unless `axis` is in [-rank, rank).
  int64_t dim(int axis) const { return shape_[NormalizeAxis(axis, rank())]; }
  int64_t numel() const { return numel_; }
  size_t bytes() const { return static_cast<size_t>(numel_) * SizeOf(dtype_); }

  const Lod& lod() const;
  // Throws unless `lod` is empty or describes dim 0.
  void set_lod(Lod lod);
  // Takes the sequences of `other` if it has as many rows, and none otherwise.
  void ShareLod(const TensorMeta& other);

  // A quick test: equal LoDs that were set separately count as different.
  bool SameMeta(const TensorMeta& other) const {
    return dtype_ == other.dtype_ && shape_ == other.shape_ &&
           lod_ == other.lod_ && place_ == other.place_;
  }

 private:
  friend class Tensor;

  DType dtype_ = DType::kUndefined;
  Place place_;
  int64_t numel_ = 0;
  Shape shape_;
  std::shared_ptr<const Lod> lod_;
};

// Prints "float32[2, 3]".
PADDLE_OPS_API void AppendText(std::string& text, const TensorMeta& meta);

// A dense, row-major array with value semantics. Copies share their elements
// until one of them is written, so they are cheap and may be used on different
// threads. One Tensor object is not thread-safe. A tensor that a host gets is
// in the host's memory, unless it has asked for outputs on a device.
class PADDLE_OPS_API Tensor : public TensorMeta {
 public:
  // Has no value.
  Tensor() = default;
  // Filled with zeros.
  Tensor(DType dtype, const Shape& shape);

  // Copies `values`, whose count must match the shape.
  template <class T>
  static Tensor Of(const Shape& shape, const std::vector<T>& values) {
    Tensor tensor(kDTypeOf<T>, shape);
    Require(tensor.numel() == static_cast<int64_t>(values.size()), "shape ",
            shape, " does not hold ", values.size(), " values");
    std::copy(values.begin(), values.end(), tensor.mutable_data<T>());
    return tensor;
  }

  // Over the caller's elements, which are never written. They must last, and
  // not change during a run, for as long as this tensor or a copy is used.
  static Tensor Borrowing(DType dtype, const Shape& shape,
                          const void* elements);

  // The same, but it holds `owner` for as long as it or a copy lives, and drops
  // it on whichever thread comes last. With a device's `place`, the elements
  // are in that device's memory, and are complete or see RunOptions::stream. A
  // tensor on a device serves only as a predictor's input, and for raw_data()
  // and ToHost().
  static Tensor Sharing(DType dtype, const Shape& shape, const void* elements,
                        std::shared_ptr<const void> owner, Place place = {});

  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(const Tensor& other);
  Tensor& operator=(Tensor&& other) noexcept;
  ~Tensor() {
    if (buffer_ != nullptr) Release();
  }

  // These throw unless T is the tensor's dtype. A mutable pointer must not be
  // written through once the tensor has been copied.
  template <class T>
  const T* data() const {
    CheckDType(kDTypeOf<T>);
    return static_cast<const T*>(data_);
  }
  template <class T>
  T* mutable_data() {
    CheckDType(kDTypeOf<T>);
    return static_cast<T*>(mutable_raw_data());
  }
  const void* raw_data() const { return data_; }
  void* mutable_raw_data();

  // The elements, converted from any dtype.
  template <class T, class Vector = std::vector<T>>
  Vector ToVector() const {
    Vector values(numel());
    VisitDType(dtype(), [&]<class From>(From) {
      const From* from = data<From>();
      for (int64_t i = 0; i < numel(); ++i)
        values[i] = ConvertElement<T>(from[i]);
    });
    return values;
  }
  Tensor Cast(DType dtype) const;
  // The same elements under another shape, without LoD.
  Tensor Reshaped(const Shape& shape) const;

  // Takes `meta` with uninitialised elements, in the memory that it has if that
  // is large enough and not shared.
  void Allocate(const TensorMeta& meta) {
    const size_t needed = meta.bytes();
    if (!IsExclusive() || buffer_->capacity < needed) Reallocate(needed);
    TensorMeta::operator=(meta);
    place_ = {};
  }
  // The same in a device's memory, which the tensor keeps open.
  void Allocate(const TensorMeta& meta, StreamDevice& device);
  // Takes `meta` at an offset into `whole`, which is on a device, and shares
  // its memory.
  void TakePart(const TensorMeta& meta, const Tensor& whole, size_t offset);
  // Copies the elements to `to`, which is on `device` or, for null, on the
  // host.
  void TransferTo(void* to, StreamDevice* device) const;
  // Itself, or a copy if it is on a device.
  Tensor ToHost() const;
  // Copies the elements now, into memory found as Allocate finds it.
  void CopyFrom(const Tensor& other);
  // Drops the value, but keeps memory that is not shared.
  void Clear() {
    dtype_ = DType::kUndefined;
    numel_ = 0;
    if (buffer_ != nullptr && !IsExclusive()) Release();
  }
  // Points at memory that the caller owns and keeps alive as long as this
  // tensor and its copies. With null, the tensor only describes a value.
  void Borrow(const TensorMeta& meta, const void* data) {
    if (buffer_ != nullptr) Release();
    TensorMeta::operator=(meta);
    place_ = {};
    data_ = const_cast<void*>(data);
  }
  // Drops the value, and lets Allocate() use the caller's memory while it is
  // large enough. That memory is aligned to kAlignment, and outlasts the loan.
  void TakeLoan(void* data, size_t capacity);
  // The bytes of the memory that it owns or shares, which may pass bytes().
  size_t capacity() const { return buffer_ != nullptr ? buffer_->capacity : 0; }
  // Whether its elements are the host's, which may change them between runs.
  bool IsBorrowed() const {
    return buffer_ != nullptr ? buffer_->is_read_only : data_ != nullptr;
  }
  // Whether it owns its memory alone.
  bool IsExclusive() const {
    return buffer_ != nullptr && !buffer_->is_read_only &&
           buffer_->references.load(std::memory_order_acquire) == 1;
  }

 private:
  // It precedes the elements in one allocation, unless it is an ExternalBuffer.
  struct Buffer {
    std::atomic<int64_t> references;
    size_t capacity;
    bool is_external = false;
    bool is_read_only = false;
  };
  struct ExternalBuffer;

  void CheckDType(DType wanted) const {
    Require(dtype_ == wanted, "expected a ", wanted, " tensor, but got ",
            static_cast<const TensorMeta&>(*this));
  }
  void Reallocate(size_t capacity);
  void Release();
  static void FreeExternal(Buffer* buffer);

  void* data_ = nullptr;
  Buffer* buffer_ = nullptr;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_TENSOR_H_
