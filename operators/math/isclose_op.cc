#include <algorithm>
#include <charconv>
#include <cmath>
#include <complex>
#include <string>
#include <type_traits>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

// Paddle 2 saves a tolerance as text.
double ParseTolerance(const std::string& text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  Require(error == std::errc() && stop == end, "the tolerance '", text,
          "' is not a number");
  return value;
}

struct IsClose {
  bool gives_one = false;
  Input x;
  Input y;
  Input rtol_tensor;
  Input atol_tensor;
  Output out;
  std::string rtol_text = "1e-5";
  std::string atol_text = "1e-8";
  bool equal_nan = false;
  double rtol = 0;
  double atol = 0;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("Input", x);
    s.In("Other", y);
    s.In("Rtol", rtol_tensor).Optional();
    s.In("Atol", atol_tensor).Optional();
    s.Out("Out", out);
    s.Attr("rtol", rtol_text);
    s.Attr("atol", atol_text);
    s.Attr("equal_nan", equal_nan);
  }
  void Bind(BindContext& c) {
    Require(!c.TakeTensorAttr("rtol") && !c.TakeTensorAttr("atol"),
            "a tolerance that is a tensor must be in Rtol or Atol");
    rtol = ParseTolerance(rtol_text);
    atol = ParseTolerance(atol_text);
    scalar = c.DeclaresScalar("Out");
  }
  void Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    Require(c[x].shape() == c[y].shape(), "Other must have shape ",
            c[x].shape(), ", not ", c[y].shape());
    for (const Input tolerance : {rtol_tensor, atol_tensor})
      Require(!tolerance || c[tolerance].numel() == 1,
              "a tolerance must be one number");
    if (gives_one) return c.Set(out, DType::kBool, scalar ? Shape() : Shape{1});
    c.Set(out, DType::kBool, c[x].shape(), x);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const double relative =
        rtol_tensor ? c.Values<double>(rtol_tensor)[0] : rtol;
    const double absolute =
        atol_tensor ? c.Values<double>(atol_tensor)[0] : atol;
    const T* in = c.Read<T>(x);
    using Wide = std::conditional_t<kIsComplex<T>, Complex128, double>;
    const auto is_close = [&](Wide a, Wide b) {
      const auto is_nan = [](Wide value) {
        return std::isnan(std::real(value)) || std::isnan(std::imag(value));
      };
      if (is_nan(a) || is_nan(b)) return equal_nan && is_nan(a) && is_nan(b);
      // As in Paddle, an infinite b has an infinite tolerance.
      return a == b || std::abs(a - b) <= absolute + relative * std::abs(b);
    };
    if (gives_one) {
      *c.Write<bool>(out) =
          std::equal(in, in + c[x].numel(), c.Read<T>(y), is_close);
    } else {
      std::transform(in, in + c[x].numel(), c.Read<T>(y), c.Write<bool>(out),
                     is_close);
    }
  }
};

}  // namespace

void RegisterIsclose(OpRegistry& r) {
  r.Add(OpDef<IsClose>("isclose",
                       "Whether each element of Input is within atol + rtol "
                       "abs(Other) of Other.")
            .Kernels(kFloats)
            .Kernels(kComplexes)
            .Gradient(NoGradient));
  r.Add(OpDef<IsClose>("allclose", "Whether isclose holds for every element.",
                       {.gives_one = true})
            .Kernels(kNumbers)
            .Kernels(Types<bool>())
            .Gradient(NoGradient));

  for (const char* name : {"isclose", "allclose"})
    r.Add(
        PirForm{.name = name, .operands = {"Input", "Other", "Rtol", "Atol"}});
}

}  // namespace paddle_ops
