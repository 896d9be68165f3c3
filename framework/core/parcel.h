#ifndef PADDLE_OPS_FRAMEWORK_CORE_PARCEL_H_
#define PADDLE_OPS_FRAMEWORK_CORE_PARCEL_H_

#include <cstdint>
#include <cstring>
#include <utility>

#include "paddle_ops/framework/core/variable.h"

namespace paddle_ops {

// A value on its way through a channel, or the place for one. A scalar travels
// as its bits, since what a transfer between two cores costs is the cache lines
// that it touches. Any other value stays in a variable, which must outlive
// this.
struct Parcel {
  // `value` must hold that kind.
  static Parcel From(VarKind kind, Variable& value) {
    Parcel parcel;
    const auto pack = [&]<class T>(T) {
      std::memcpy(&parcel.scalar, &value.Get<T>(), sizeof(T));
    };
    if (!VisitScalar(kind, pack)) parcel.variable = &value;
    return parcel;
  }
  // Once it is filled, Unpack() completes `value`.
  static Parcel For(VarKind kind, Variable& value) {
    return {IsScalar(kind) ? nullptr : &value};
  }

  void MoveTo(Parcel& to) const {
    to.scalar = scalar;
    if (variable != nullptr) *to.variable = std::move(*variable);
  }
  void Unpack(VarKind kind, Variable& value) const {
    VisitScalar(kind, [&]<class T>(T) {
      if (value.GetIf<T>() == nullptr) value = T{};
      std::memcpy(&value.Mutable<T>(), &scalar, sizeof(T));
    });
  }

  Variable* variable = nullptr;  // Null for a scalar.
  uint64_t scalar = 0;

 private:
  // Calls visit(T{}) and returns true if `kind` is the scalar type T.
  template <class Visit>
  static bool VisitScalar(VarKind kind, const Visit& visit) {
    const auto is = [&]<class T>(T zero) {
      if (kind == kKindOf<T>) visit(zero);
      return kind == kKindOf<T>;
    };
    return is(int64_t{}) || is(int32_t{}) || is(float{}) || is(double{}) ||
           is(bool{});
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_PARCEL_H_
