#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct Shift : PairMap<Shift> {
  bool is_left = true;
  bool is_arithmetic = true;

  void Describe(Schema& s) {
    PairMap::Describe(s);
    s.Attr("is_arithmetic", is_arithmetic);
  }
  template <class T>
  T Value(T value, T count) const {
    using Bits = std::make_unsigned_t<T>;
    constexpr Bits kWidth = 8 * sizeof(T);
    if (!is_left && is_arithmetic && std::is_signed_v<T>)
      return static_cast<T>(value >> std::min<Bits>(count, kWidth - 1));
    if (static_cast<Bits>(count) >= kWidth) return 0;
    const auto bits = static_cast<Bits>(value);
    return static_cast<T>(is_left ? bits << count : bits >> count);
  }
};

}  // namespace

void RegisterShift(OpRegistry& r) {
  for (const char* type : {"bitwise_left_shift", "bitwise_right_shift"}) {
    r.Add(OpDef<Shift>(
              type,
              "X shifted by Y bits. A count that is negative or past the width "
              "shifts every bit out.",
              {.is_left = std::string_view(type) == "bitwise_left_shift"})
              .Kernels(Types<uint8_t, int8_t, int16_t, int32_t, int64_t>())
              .Gradient(NoGradient));
    r.Add(PirForm{.name = type, .operands = {"X", "Y"}});
  }
}

}  // namespace paddle_ops
