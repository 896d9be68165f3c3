#include <algorithm>
#include <span>
#include <type_traits>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct ComplexPart {
  enum class Part { kReal, kImaginary, kAngle, kConjugate };

  Part part = Part::kReal;
  Input x;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x).Elementwise();
    s.Out("Out", out).Image();
  }
  void Infer(InferContext& c) const {
    c.Set(out, part == Part::kConjugate ? c[x].dtype() : RealOf(c[x].dtype()),
          c[x].shape(), x);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const std::span in(c.Read<T>(x), c[x].numel());
    if (part == Part::kConjugate) {
      std::ranges::transform(in, c.Write<T>(out), [](T value) {
        if constexpr (kIsComplex<T>) value = std::conj(value);
        return value;
      });
      return;
    }
    using Real = std::conditional_t<kIsComplex<T>, decltype(std::real(T{})), T>;
    std::ranges::transform(in, c.Write<Real>(out), [&](T value) {
      // The angle of a real -0 is 0, as in Paddle.
      if constexpr (!kIsComplex<T>) value = value == 0 ? 0 : value;
      return static_cast<Real>(part == Part::kReal        ? std::real(value)
                               : part == Part::kImaginary ? std::imag(value)
                                                          : std::arg(value));
    });
  }
};

}  // namespace

void RegisterComplexPart(OpRegistry& r) {
  using enum ComplexPart::Part;
  r.Add(OpDef<ComplexPart>("real", "The real parts.").Kernels(kComplexes));
  r.Add(OpDef<ComplexPart>("imag", "The imaginary parts.", {.part = kImaginary})
            .Kernels(kComplexes));
  r.Add(OpDef<ComplexPart>("angle", "The phases, from -pi to pi.",
                           {.part = kAngle})
            .Kernels(kComplexes)
            .Kernels(kFloats));
  r.Add(OpDef<ComplexPart>("conj", "The complex conjugates.",
                           {.part = kConjugate})
            .Kernels(kComplexes)
            .Kernels(kNumbers));

  for (const char* name : {"real", "imag", "angle", "conj"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
