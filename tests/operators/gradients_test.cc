// Every rule against finite differences, and against Paddle's backward passes.

#include "tests/support/gradients.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/op_info.h"
#include "tests/operators/fixtures.h"
#include "tests/operators/harness.h"
#include "tests/support/other_back_ends.h"

namespace paddle_ops {

namespace {

const std::vector<OpCase>& Cases() {
  static const std::vector<OpCase> cases = GradientCases();
  return cases;
}

// Whether the rule reads the gradient of this output, or writes that of this
// input.
bool HasGradient(const std::vector<OpDesc>& rule, const std::string& name) {
  for (const OpDesc& op : rule) {
    for (const SlotMap* slots : {&op.inputs, &op.outputs}) {
      for (const auto& [slot, names] : *slots) {
        if (std::count(names.begin(), names.end(), GradName(name)) > 0)
          return true;
      }
    }
  }
  return false;
}

// The case with a loss that weighs each element of its results differently.
struct Problem {
  Problem(const OpCase& test, DType dtype) {
    ParameterMap results;
    program = ProgramFor(test, values, results);
    BlockDesc& block = program.blocks[0];
    OpDesc op = block.ops[0];
    for (const auto& [alias, slot] : {std::pair("X1", "X"), {"X2", "Y"}}) {
      if (op.inputs.contains(alias)) op.inputs[slot] = op.inputs[alias];
    }
    const std::vector<OpDesc> rule =
        OpRegistry::Global().Resolve(op).gradient(op);
    std::mt19937 random(5);
    for (auto& [name, value] : values) {
      auto& tensor = value.Mutable<Tensor>();
      if (!IsFloat(tensor.dtype())) continue;
      if (HasGradient(rule, name)) {
        wrt.push_back(name);
        // Off the kinks and ties on which the table's round numbers fall.
        for (float& x : std::span(tensor.mutable_data<float>(), tensor.numel()))
          x = std::isfinite(x)
                  ? std::clamp(x, -9.0F, 9.0F) * 0.97F +
                        static_cast<float>(1 + random() % 1024) / 1e5F
                  : 0.3F;
      }
      tensor = WithLod(tensor.Cast(dtype), tensor.lod());
    }
    for (VarDesc& var : block.vars)
      var.dtype = IsFloat(var.dtype) ? dtype : var.dtype;
    OpDesc total = Op("sum", "", "Out=loss");
    for (const auto& [name, value] : results) {
      if (!HasGradient(rule, name)) continue;
      block.ops.push_back(
          Op("cast", "X=" + name, "Out=wide" + name, {{"out_dtype", dtype}}));
      block.ops.push_back(
          Op("fill_any_like", "X=wide" + name, "Out=w" + name,
             {{"value", static_cast<double>(block.ops.size())}}));
      block.ops.push_back(
          Op("cumsum", "X=w" + name, "Out=w" + name, {{"flatten", true}}));

      block.ops.push_back(Op("cos", "X=w" + name, "Out=w" + name));
      block.ops.push_back(Op("reshape2", "X=wide" + name, "Out=flat" + name,
                             {{"shape", Ints{-1}}}));
      block.ops.push_back(
          Op("dot", StrCat("X=flat", name, " Y=w", name), "Out=loss" + name));
      total.inputs["X"].push_back("loss" + name);
    }
    block.ops.push_back(total);
  }

  Program program;
  ParameterMap values;
  Strings wrt;
};

bool IsDifferentiable(const Problem& problem) {
  Scope scope;
  for (const auto& [name, value] : problem.values) scope.Var(name) = value;
  if (problem.wrt.empty()) return false;
  Executor(problem.program, {.threads = 1}).Run(scope);
  return std::abs(ValuesOf(scope, "loss")[0]) < 1e6;
}

class Rule : public testing::TestWithParam<size_t> {};

TEST_P(Rule, MatchesFiniteDifferencesAndIsTheSameInFloat32) {
  OpCase test = Cases()[GetParam()];
  if (test.type == "cast") test.attrs["out_dtype"] = DType::kFloat64;
  // Some cases are outside their operator's domain, to check the NaNs.
  if (!IsDifferentiable(Problem(test, DType::kFloat64))) {
    for (auto& [slot, tensors] : test.inputs) {
      Tensor& tensor = tensors[0];
      for (int64_t i = 0; IsFloat(tensor.dtype()) && i < tensor.numel(); ++i)
        tensor.mutable_data<float>()[i] = (test.type == "acosh" ? 1.2F : 0.2F) +
                                          static_cast<float>(i % 7) / 10;
    }
  }
  const Problem wide(test, DType::kFloat64);
  ASSERT_TRUE(IsDifferentiable(wide));
  CheckGradients(wide.program, wide.values, "loss", wide.wrt);
  const std::vector<Tensor> want =
      GradientsOf(wide.program, wide.values, "loss", wide.wrt);
  const Problem narrow(test, DType::kFloat32);
  for (const Options& options :
       {Options{.threads = 1}, Options{.threads = 1, .place = TestPlace()}}) {
    const std::vector<Tensor> got =
        GradientsOf(narrow.program, narrow.values, "loss", narrow.wrt, options);
    for (size_t i = 0; i < want.size(); ++i) {
      EXPECT_EQ(got[i].dtype(), DType::kFloat32);
      EXPECT_TRUE(Matches(WithLod(got[i].Cast(DType::kFloat64), {}),
                          WithLod(want[i], {}), 2e-4))
          << wide.wrt[i];
    }
  }
}
INSTANTIATE_TEST_SUITE_P(Table, Rule, testing::Range<size_t>(0, Cases().size()),
                         [](const auto& test) {
                           return Cases()[test.param].name;
                         });

TEST(Rules, EachHasACase) {
  // These work on whole variables or are made by a Trainer, and are tested in
  // tests/training.
  std::set<std::string> covered = {
      "@channel_chain", "read_from_array",   "select_input",
      "select_output",  "slice_array_dense", "tensor_array_to_tensor",
      "write_to_array"};
  for (const OpCase& test : Cases())
    covered.insert(
        OpRegistry::Global().Resolve({test.type, {}, {}, test.attrs}).type);
  for (const OpInfo* op : OpRegistry::Global().List()) {
    if (op->gradient != nullptr && op->gradient != NoGradient) {
      EXPECT_TRUE(covered.contains(op->type)) << op->type;
    }
  }
}

const std::vector<nlohmann::json>& Recorded() {
  static const std::vector<nlohmann::json> records =
      ReadFixtures("gradients_2.6.2.jsonl");
  return records;
}

class PaddlesBackward : public testing::TestWithParam<size_t> {};

TEST_P(PaddlesBackward, RunsAsItIsAndAgreesWithOurs) {
  const nlohmann::json& record = Recorded()[GetParam()];
  Program program = ParseProgram(record["program"]);
  ParameterMap values;
  Scope scope;
  for (const auto& input : record["inputs"].items())
    scope.Var(input.key()) = values[input.key()] = ReadTensor(input.value());
  Strings wrt;
  for (const auto& gradient : record["gradients"].items()) {
    wrt.push_back(gradient.key());
    program.blocks[0].ops.push_back(
        Op("grad_or_zeros",
           StrCat("X=", GradName(wrt.back()), " Like=", wrt.back()),
           "Out=dense" + wrt.back(), {{"op_role", 2}}));
  }
  ASSERT_FALSE(wrt.empty());
  Executor(program, {.threads = 1}).Run(scope);
  for (BlockDesc& block : program.blocks)
    std::erase_if(block.ops, [](const OpDesc& op) {
      return (op.Attr("op_role", 0) & 3) != 0;
    });
  const std::vector<Tensor> ours =
      GradientsOf(program, values, record["loss"], wrt);
  for (size_t i = 0; i < wrt.size(); ++i) {
    const Tensor want = ReadTensor(record["gradients"][wrt[i]]);
    EXPECT_TRUE(Matches(scope.Get("dense" + wrt[i]).Get<Tensor>(), want, 5e-5))
        << wrt[i];
    EXPECT_TRUE(Matches(ours[i], want, 5e-5)) << wrt[i];
  }
}
INSTANTIATE_TEST_SUITE_P(
    Table, PaddlesBackward, testing::Range<size_t>(0, Recorded().size()),
    [](const auto& test) {
      return Recorded()[test.param]["name"].template get<std::string>();
    });

}  // namespace

}  // namespace paddle_ops
