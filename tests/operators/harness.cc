#include "tests/operators/harness.h"

#include <cstdint>
#include <string>
#include <vector>

namespace paddle_ops {
namespace {

double Tolerance(DType dtype) {
  return dtype == DType::kFloat16 ? 2e-3 : IsFloat(dtype) ? 2e-5 : 0;
}

void ExpectResults(const OpCase& test, const ParameterMap& wanted,
                   FunctionRef<Tensor(const std::string&)> result) {
  for (const auto& [name, value] : wanted) {
    const auto& want = value.Get<Tensor>();
    Tensor got = result(name);
    // Paddle's newer detection kernels drop the LoD that older programs read.
    if (!got.lod().empty() != !want.lod().empty() &&
        (test.type.find("nms") != std::string::npos ||
         test.type == "generate_proposals_v2"))
      got = WithLod(got, want.lod());
    EXPECT_TRUE(Matches(got, want, Tolerance(want.dtype()))) << name;
  }
}

void RunInScope(const OpCase& test, const Options& options,
                const std::string& overwritten) {
  ParameterMap values;
  ParameterMap wanted;
  Executor executor(ProgramFor(test, values, wanted, overwritten), options);
  Scope scope;
  for (int run = 0; run < 2; ++run) {
    for (const auto& [name, value] : values)
      scope.Var(name).Mutable<Tensor>().CopyFrom(value.Get<Tensor>());
    executor.Run(scope);
    ExpectResults(test, wanted, [&](const std::string& name) {
      return scope.Get(name).Get<Tensor>();
    });
  }
}

void RunOptimised(const OpCase& test, Options options) {
  ParameterMap values;
  ParameterMap wanted;
  const Program program = ProgramFor(test, values, wanted);
  const OpDesc& op = program.blocks[0].ops[0];
  const std::string fed =
      op.inputs.contains("X") ? op.Input("X") : op.Input("Input");
  const Variable input =
      fed.empty() ? Variable() : values.extract(fed).mapped();

  for (const auto& [name, value] : wanted) options.fetch.push_back(name);
  Predictor predictor(WithPorts(program, fed, "", values), options);
  if (!fed.empty()) predictor.SetInput(fed, input);
  predictor.Run();
  ExpectResults(test, wanted, [&](const std::string& name) {
    return predictor.Output(name);
  });
}

}  // namespace

Program ProgramFor(const OpCase& test, ParameterMap& values,
                   ParameterMap& wanted, const std::string& overwritten) {
  Program program = MainBlock({{test.type, {}, {}, test.attrs}});
  program.version = test.program_version;
  BlockDesc& block = program.blocks[0];
  for (const auto& [slot, tensors] : test.inputs) {
    for (const Tensor& tensor : tensors) {
      const std::string name = StrCat("in", values.size());
      block.ops[0].inputs[slot].push_back(name);
      values[name].Mutable<Tensor>().CopyFrom(tensor);
      block.vars.push_back({.name = name, .dtype = tensor.dtype()});
    }
  }
  for (const auto& [slot, tensors] : test.outputs) {
    for (const Tensor& tensor : tensors) {
      const std::string name = wanted.empty() && !overwritten.empty()
                                   ? overwritten
                                   : StrCat("out", wanted.size());
      block.ops[0].outputs[slot].push_back(name);
      std::erase_if(block.vars,
                    [&](const VarDesc& var) { return var.name == name; });
      block.vars.push_back(
          {.name = name,
           .dtype = tensor.dtype(),
           .dims = Ints(tensor.shape().begin(), tensor.shape().end())});
      wanted[name] = tensor;
    }
  }
  return program;
}

void CheckOp(const OpCase& test, const Options& options) {
  if (!test.error.empty()) {
    EXPECT_TRUE(Throws([&] { RunInScope(test, options, ""); },
                       {test.type, test.error}));
    return;
  }
  try {
    RunInScope(test, options, "");
    if (testing::Test::HasFailure()) return;
    for (size_t i = 0; i < test.inputs.size(); ++i)
      RunInScope(test, options, StrCat("in", i));
    RunOptimised(test, options);
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

OpCase WithOwnResults(OpCase test, const Options& options,
                      bool declares_dtypes) {
  ParameterMap values;
  ParameterMap wanted;
  Program program = ProgramFor(test, values, wanted);
  for (VarDesc& var : program.blocks[0].vars) {
    if (!declares_dtypes && wanted.contains(var.name))
      var.dtype = DType::kUndefined;
  }
  Scope scope;
  for (const auto& [name, value] : values) scope.Var(name) = value;
  Executor(program, options).Run(scope);
  for (auto& [slot, tensors] : test.outputs) {
    for (size_t i = 0; i < tensors.size(); ++i)
      tensors[i] =
          scope.Get(program.blocks[0].ops[0].outputs.at(slot)[i]).Get<Tensor>();
  }
  return test;
}

}  // namespace paddle_ops
