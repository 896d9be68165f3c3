#include "tests/support/gradients.h"

#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace paddle_ops {

std::vector<Tensor> GradientsOf(Program program, const ParameterMap& values,
                                const std::string& loss, const Strings& wrt,
                                const Options& options) {
  Options own = options;
  own.fetch = AppendBackward(program, loss, wrt, {.dense = true});
  std::string feeds;
  for (const auto& [name, value] : values) feeds += name + ",";
  Predictor predictor(WithPorts(std::move(program), feeds, ""), own);
  for (const auto& [name, value] : values) predictor.SetInput(name, value);
  // The second run has its arena.
  predictor.Run();
  predictor.Run();
  std::vector<Tensor> gradients;
  for (size_t i = 0; i < wrt.size(); ++i)
    gradients.push_back(predictor.Output(i));
  return gradients;
}

void CheckGradients(const Program& program, const ParameterMap& values,
                    const std::string& loss, const Strings& wrt) {
  const auto fill = [&](Scope& scope) {
    for (const auto& [name, value] : values) scope.Var(name) = value;
  };
  Executor forward(program, {.threads = 1, .optimize = false});
  const auto loss_at = [&](const std::string& name, int64_t i, double step) {
    Scope scope;
    fill(scope);
    scope.Var(name).Mutable<Tensor>().mutable_data<double>()[i] += step;
    forward.Run(scope);
    const Reals terms = ValuesOf(scope, loss);
    return std::accumulate(terms.begin(), terms.end(), 0.0);
  };
  const std::vector<Tensor> optimised = GradientsOf(program, values, loss, wrt);
  Program both = program;
  const Strings names = AppendBackward(both, loss, wrt, {.dense = true});
  Executor plain(both, {.threads = 1, .optimize = false});
  Scope scope;
  for (int run = 0; run < 2; ++run) {
    fill(scope);
    plain.Run(scope);
  }
  for (size_t k = 0; k < wrt.size(); ++k) {
    constexpr double kStep = 1e-6;
    Tensor want(DType::kFloat64, values.at(wrt[k]).Get<Tensor>().shape());
    for (int64_t i = 0; i < want.numel(); ++i)
      want.mutable_data<double>()[i] =
          (loss_at(wrt[k], i, kStep) - loss_at(wrt[k], i, -kStep)) /
          (2 * kStep);
    EXPECT_TRUE(Matches(WithLod(optimised[k], {}), want, 1e-5)) << wrt[k];
    EXPECT_TRUE(
        Matches(WithLod(scope.Get(names[k]).Get<Tensor>(), {}), want, 1e-5))
        << wrt[k];
  }
}

}  // namespace paddle_ops
