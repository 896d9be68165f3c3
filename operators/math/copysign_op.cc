#include <cmath>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct CopySign : PairMap<CopySign> {
  template <class T>
  static T Value(T a, T b) {
    if constexpr (kIsFloat<T>) {
      return static_cast<T>(std::copysign(static_cast<MathType<T>>(a),
                                          static_cast<MathType<T>>(b)));
    } else if constexpr (std::is_signed_v<T>) {
      return (a < 0) == (b < 0) ? a : Subtract(T{0}, a);
    } else {
      return a;
    }
  }
};

}  // namespace

void RegisterCopysign(OpRegistry& r) {
  r.Add(OpDef<CopySign>("copysign", "The magnitude of X with the sign of Y.")
            .Kernels(kEveryType));

  r.Add(PirForm{.name = "copysign", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
