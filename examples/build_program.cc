// Builds a loop in code, and runs it in the host's own scope with a profile.
#include <iostream>

#include "paddle_ops/framework/paddle_ops.h"

namespace po = paddle_ops;

int main() {
  // while (x < limit) { x *= 2; ++steps; }
  const po::OpDesc test = {
      "less_than", {{"X", {"x"}}, {"Y", {"limit"}}}, {{"Out", {"more"}}}};
  po::Program program;
  const int body = program.AddBlock(
      0, {},
      {{"scale", {{"X", {"x"}}}, {{"Out", {"x"}}}, {{"scale", 2.0}}},
       {"increment", {{"X", {"steps"}}}, {{"Out", {"steps"}}}},
       test});
  program.blocks[0].ops = {{"marker", {}, {}, {{"marker_pos", "B"}}},
                           test,
                           {"while",
                            {{"Condition", {"more"}}},
                            {},
                            {{"sub_block", po::Attribute::Block(body)}}},
                           {"marker", {}, {}, {{"marker_pos", "E"}}}};

  po::Scope scope;
  scope.Var("x") = po::Tensor::Of<float>({1}, {1});
  scope.Var("limit") = po::Tensor::Of<float>({1}, {1000});
  scope.Var("steps") = po::Tensor::Of<int64_t>({1}, {0});

  po::Profiler profiler;
  po::Executor(program).Run(
      scope, {.timeout = std::chrono::seconds(10), .profiler = &profiler});
  std::cout << *scope.Get("x").Get<po::Tensor>().data<float>() << " after "
            << *scope.Get("steps").Get<po::Tensor>().data<int64_t>()
            << " steps\n\n"
            << profiler.SummaryTable();
}
