// The case files hold only real numbers, so complex ones are checked here,
// against their definitions.

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

Tensor Complexes(const Shape& shape, const std::vector<Complex128>& values) {
  return Tensor::Of(shape, values).Cast(DType::kComplex64);
}

Tensor Evaluate(const std::vector<OpDesc>& ops, const Tensor& x) {
  Predictor predictor(WithPorts(MainBlock(ops), "x", "y"));
  predictor.SetInput("x", x);
  predictor.Run();
  return predictor.Output(0);
}

testing::AssertionResult IsNear(const Tensor& got, const Tensor& want) {
  if (got.dtype() != want.dtype() || got.shape() != want.shape())
    return testing::AssertionFailure()
           << StrCat(got.dtype(), got.shape(), " is not ", want.dtype(),
                     want.shape());
  const Tensor a = got.Cast(DType::kComplex128);
  const Tensor b = want.Cast(DType::kComplex128);
  for (int64_t i = 0; i < a.numel(); ++i) {
    if (!(std::abs(a.data<Complex128>()[i] - b.data<Complex128>()[i]) < 1e-4))
      return testing::AssertionFailure()
             << "element " << i << " is " << a.data<Complex128>()[i] << ", not "
             << b.data<Complex128>()[i];
  }
  return testing::AssertionSuccess();
}

TEST(Complex, PartsComeApartAndTogether) {
  const Tensor x = Complexes({2}, {{3, 4}, {-1, 0}});
  const auto of = [&](const char* type) {
    return Evaluate({Op(type, "X=x", "Out=y")}, x);
  };
  EXPECT_TRUE(IsNear(of("real"), Floats({2}, {3, -1})));
  EXPECT_TRUE(IsNear(of("imag"), Floats({2}, {4, 0})));
  EXPECT_TRUE(IsNear(of("abs"), Floats({2}, {5, 1})));
  EXPECT_TRUE(IsNear(of("angle"), Floats({2}, {0.9272952F, 3.1415927F})));
  EXPECT_TRUE(IsNear(of("conj"), Complexes({2}, {{3, -4}, {-1, 0}})));
  EXPECT_TRUE(IsNear(of("sqrt"), Complexes({2}, {{2, 1}, {0, 1}})));
  EXPECT_TRUE(IsNear(of("as_real"), Floats({2, 2}, {3, 4, -1, 0})));
  EXPECT_TRUE(
      IsNear(Evaluate({Op("as_complex", "X=x", "Out=y")}, of("as_real")), x));
  EXPECT_TRUE(
      IsNear(Evaluate({Op("real", "X=x", "Out=a"), Op("imag", "X=x", "Out=b"),
                       Op("complex", "X=a Y=b", "Out=y")},
                      x),
             x));
}

TEST(Complex, ArithmeticAndMovesKeepBothParts) {
  for (const DType dtype : {DType::kComplex64, DType::kComplex128}) {
    const auto check = [&](const OpDesc& op, const Shape& shape,
                           const std::vector<Complex128>& want) {
      const Tensor x = Complexes({2, 2}, {{1, 1}, {0, 2}, {3, 0}, {0, -1}});
      EXPECT_TRUE(IsNear(Evaluate({op}, x.Cast(dtype)),
                         Complexes(shape, want).Cast(dtype)))
          << op.type;
    };
    check(Op("elementwise_mul", "X=x Y=x", "Out=y"), {2, 2},
          {{0, 2}, -4, 9, -1});
    check(Op("matmul_v2", "X=x Y=x", "Out=y"), {2, 2},
          {{0, 8}, {0, 2}, 3, {-1, 6}});
    check(Op("reduce_sum", "X=x", "Out=y", {{"dim", Ints{0}}}), {2},
          {{4, 1}, {0, 1}});
    check(Op("scale", "X=x", "Out=y", {{"scale", 2.0}, {"bias", 1.0}}), {2, 2},
          {{3, 2}, {1, 4}, 7, {1, -2}});
    check(Op("transpose2", "X=x", "Out=y", {{"axis", Ints{1, 0}}}), {2, 2},
          {{1, 1}, 3, {0, 2}, {0, -1}});
    check(Op("fill_any_like", "X=x", "Out=y", {{"value", 2.0}}), {2, 2},
          {2, 2, 2, 2});
  }
  EXPECT_TRUE(Throws(
      [] { Evaluate({Op("relu", "X=x", "Out=y")}, Complexes({1}, {1})); },
      {"relu", "complex64"}));
}

TEST(Fft, FollowsTheDefinitionAtAnyLength) {
  std::mt19937 random(2);
  for (const int64_t n : {1, 2, 7, 12, 16, 25, 67}) {
    const Tensor x = RandomFloats({3, n}, random);
    std::vector<Complex128> spectrum;
    for (int64_t j = 0; j < 3; ++j) {
      for (int64_t k = 0; k < n; ++k) {
        Complex128& sum = spectrum.emplace_back();
        for (int64_t i = 0; i < 3 * n; ++i) {
          const int64_t row = i / n;
          const double turns =
              static_cast<double>(row * j) / 3 +
              static_cast<double>(i % n * k) / static_cast<double>(n);
          sum += std::polar(1.0, -2 * std::numbers::pi * turns) *
                 static_cast<double>(x.data<float>()[i]);
        }
      }
    }
    const Ints axes = {0, 1};
    const Tensor whole =
        Evaluate({Op("fft_r2c", "X=x", "Out=y", {{"axes", axes}})}, x);
    EXPECT_TRUE(IsNear(whole, Complexes({3, n}, spectrum))) << n;
    EXPECT_TRUE(IsNear(Evaluate({Op("fft_c2c", "X=x", "Out=y",
                                    {{"axes", axes}, {"forward", false}})},
                                whole),
                       x.Cast(DType::kComplex64)))
        << n;
    for (const char* scaled : {"backward", "forward", "ortho"}) {
      EXPECT_TRUE(IsNear(Evaluate({Op("fft_r2c", "X=x", "Out=half",
                                      {{"axes", axes},
                                       {"onesided", true},
                                       {"normalization", scaled}}),
                                   Op("fft_c2r", "X=half", "Out=y",
                                      {{"axes", axes},
                                       {"forward", false},
                                       {"last_dim_size", n},
                                       {"normalization", scaled}})},
                                  x),
                         x))
          << n << scaled;
    }
  }
}

TEST(Complex, EigenvectorsAreOnlyStretched) {
  const Tensor turn = Floats({3, 3}, {1, -3, 0, 2, 1, 1, 0, 1, 5});
  const Tensor general = Complexes({2, 2}, {{1, 2}, {3, 0}, {0, -1}, {2, 2}});
  const Tensor hermitian = Complexes({2, 2}, {{1, 0}, {0, -2}, {0, 2}, {5, 0}});
  for (const auto& [type, x] :
       {std::pair("eig", turn), {"eig", general}, {"eigh", hermitian}}) {
    const OpDesc pairs = Op(type, "X=x", "Eigenvalues=w Eigenvectors=v");
    const auto as_complex = [](const char* slots) {
      return Op("cast", slots, "Out=c", {{"out_dtype", DType::kComplex64}});
    };
    EXPECT_TRUE(IsNear(
        Evaluate(
            {pairs, as_complex("X=x"), Op("matmul_v2", "X=c Y=v", "Out=y")}, x),
        Evaluate({pairs, as_complex("X=w"),
                  Op("elementwise_mul", "X=v Y=c", "Out=y")},
                 x)))
        << type;
    const Tensor lengths =
        Evaluate({pairs, Op("abs", "X=v", "Out=a"),
                  Op("p_norm", "X=a", "Out=y", {{"axis", 0}})},
                 x);
    EXPECT_TRUE(
        IsNear(lengths, Floats({x.dim(0)}, std::vector(x.dim(0), 1.0F))));
  }
}

TEST(Complex, TestsAndRoundingSeeBothParts) {
  const Tensor x = Complexes({3}, {{0, 1.25}, {2.75, std::nan("")}, {0, 0}});
  const auto of = [&](const OpDesc& op) {
    return Evaluate({op}, x).ToVector<int64_t>();
  };
  EXPECT_EQ(of(Op("isnan_v2", "X=x", "Out=y")), (Ints{0, 1, 0}));
  EXPECT_EQ(of(Op("isfinite_v2", "X=x", "Out=y")), (Ints{1, 0, 1}));
  EXPECT_EQ(of(Op("where_index", "Condition=x", "Out=y")), (Ints{0, 1}));
  EXPECT_EQ(of(Op("isclose", "Input=x Other=x", "Out=y")), (Ints{1, 0, 1}));
  EXPECT_TRUE(IsNear(
      Evaluate({Op("round", "X=x", "Out=y")}, Complexes({1}, {{2.75, -1.25}})),
      Complexes({1}, {{3, -1}})));
}

TEST(Complex, FactorsMultiplyBack) {
  const Tensor x = Complexes({2, 2}, {{1, 2}, {3, 0}, {0, -4}, {2, 2}});
  const auto product = [](const char* slots, const char* out = "Out=y") {
    return Op("matmul_v2", slots, out);
  };
  const OpDesc lu = Op("lu", "X=x", "Out=both Pivots=pivots Infos=infos");
  const std::vector<std::vector<OpDesc>> programs = {
      {Op("qr", "X=x", "Q=q R=r"), product("X=q Y=r")},
      {Op("svd", "X=x", "U=u S=s VH=vh"),
       Op("cast", "X=s", "Out=c", {{"out_dtype", DType::kComplex64}}),
       Op("elementwise_mul", "X=u Y=c", "Out=us"), product("X=us Y=vh")},
      {lu, Op("lu_unpack", "X=both Pivots=pivots", "Pmat=p L=l U=u"),
       product("X=p Y=l", "Out=pl"), product("X=pl Y=u")},
      {lu, product("X=x Y=x", "Out=b"),
       Op("lu_solve", "b=b lu=both pivots=pivots", "out=y", {{"trans", "N"}})},
      {Op("inverse", "Input=x", "Output=i"),
       Op("matrix_power", "X=i", "Out=y", {{"n", -1}})},
      {Op("tril_triu", "X=x", "Out=l"), product("X=l Y=x", "Out=b"),
       Op("triangular_solve", "X=x Y=b", "Out=y", {{"upper", false}})}};
  for (const std::vector<OpDesc>& ops : programs)
    EXPECT_TRUE(IsNear(Evaluate(ops, x), x)) << ops[0].type;
  EXPECT_TRUE(IsNear(Evaluate({Op("determinant", "Input=x", "Out=y")}, x),
                     Complexes({1}, {{-2, 18}})));
}

}  // namespace
}  // namespace paddle_ops
