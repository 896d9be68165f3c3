// Streams tensors through two stages of one program:
//
//   host -> in -> [square] -> middle -> [sum] -> out -> host
//
// The channels are small, so a slow consumer holds the producer back.
#include <iostream>
#include <string>
#include <thread>

#include "paddle_ops/framework/paddle_ops.h"

namespace po = paddle_ops;

namespace {

// Returns a block that applies `type` to all that arrives on `from`, and then
// closes `to`.
int AddStage(po::Program& program, const std::string& type,
             const std::string& from, const std::string& to) {
  const po::OpDesc receive = {"channel_recv",
                              {{"Channel", {from}}},
                              {{"Out", {"item"}}, {"Status", {"open"}}}};
  const int stage = program.AddBlock(0, {{"item"}, {"open"}}, {receive});
  const int body = program.AddBlock(
      stage, {{"result"}},
      {{type, {{"X", {"item"}}}, {{"Out", {"result"}}}},
       {"channel_send", {{"Channel", {to}}, {"X", {"result"}}}},
       receive});
  auto& ops = program.blocks[stage].ops;
  ops.push_back({"while",
                 {{"Condition", {"open"}}},
                 {},
                 {{"sub_block", po::Attribute::Block(body)}}});
  ops.push_back({"channel_close", {{"Channel", {to}}}});
  return stage;
}

}  // namespace

int main() {
  po::Program program;
  const int square = AddStage(program, "square", "in", "middle");
  const int sum = AddStage(program, "reduce_sum", "middle", "out");
  program.blocks[0].ops = {
      {"channel_create",
       {},
       {{"Out", {"middle"}}},
       {{"data_type", 7}, {"capacity", 1}}},
      {"go", {}, {}, {{"sub_block", po::Attribute::Block(square)}}},
      // The last stage runs in the main block, whose end would cancel the
      // others.
      {"conditional_block",
       {},
       {},
       {{"sub_block", po::Attribute::Block(sum)}}}};

  const po::Channel in(po::VarKind::kTensor, 2);
  const po::Channel out(po::VarKind::kTensor, 2);
  po::Scope scope;
  scope.Var("in") = in;
  scope.Var("out") = out;

  std::jthread runner([&] { po::Executor(program).Run(scope); });
  std::jthread producer([&] {
    for (int i = 1; i <= 100; ++i)
      in.Send(po::Tensor::Of<int64_t>({2}, {i, 1}));
    in.Close();
  });
  int64_t total = 0;
  for (po::Variable item; out.Receive(item);)
    total += *item.Get<po::Tensor>().data<int64_t>();
  std::cout << "total " << total << '\n';
}
