#include "paddle_ops/framework/core/value_queue.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

namespace paddle_ops {

namespace {

// Calls visit(T{}) and returns true if `kind` is the scalar type T.
template <class Visit>
bool VisitScalar(VarKind kind, const Visit& visit) {
  const auto is = [&]<class T>(T zero) {
    if (kind == kKindOf<T>) visit(zero);
    return kind == kKindOf<T>;
  };
  return is(int64_t{}) || is(int32_t{}) || is(float{}) || is(double{}) ||
         is(bool{});
}

}  // namespace

template <class T>
T& ValueQueue::Back(std::vector<T>& ring) {
  if (size_ == ring.size()) {
    if (size_ > std::numeric_limits<int32_t>::max())
      Fail(ErrorCode::kResourceExhausted,
           "a channel cannot buffer more than 2^31 values");
    std::rotate(ring.begin(), ring.begin() + head_, ring.end());
    head_ = 0;
    ring.resize(std::max<size_t>(1, 2 * ring.size()));
  }
  return ring[(head_ + size_++) & (ring.size() - 1)];
}

template <class T>
T& ValueQueue::Front(std::vector<T>& ring) {
  --size_;
  return ring[std::exchange(head_, (head_ + 1) & (ring.size() - 1))];
}

void ValueQueue::Push(Variable& value) {
  if (!VisitScalar(kind_, [&]<class T>(T) {
        std::memcpy(&Back(scalars_), &value.Get<T>(), sizeof(T));
      }))
    Back(variables_) = std::move(value);
}

void ValueQueue::Pop(Variable& value) {
  const auto unpack = [&]<class T>(T scalar) {
    std::memcpy(&scalar, &Front(scalars_), sizeof(T));
    value = scalar;
  };
  if (!VisitScalar(kind_, unpack)) value = std::move(Front(variables_));
}

}  // namespace paddle_ops
