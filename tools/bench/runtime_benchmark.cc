// Our side of tools/bench/runtime.py.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstring>
#include <thread>
#include <utility>
#include <vector>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops {
namespace {

constexpr int64_t kFillFloats = 16 << 20;
constexpr int kMessages = 200'000;

OpDesc WithBlock(OpDesc op, int block) {
  op.attrs["sub_block"] = Attribute::Block(block);
  return op;
}

void Repeat(benchmark::State& state, Program program, Scope& scope,
            int threads = 1) {
  Executor executor(std::move(program), {.threads = threads});
  executor.Run(scope);
  while (state.KeepRunning()) executor.Run(scope);
}

void FillAny(benchmark::State& state) {
  Program program;
  program.blocks[0].ops = {
      {"fill_any", {{"X", {"x"}}}, {{"Out", {"x"}}}, {{"value_float", 1.5F}}}};
  Scope scope;
  scope.Var("x") = Tensor(DType::kFloat32, {kFillFloats});
  Repeat(state, program, scope);
}

void Memset(benchmark::State& state) {
  Tensor x(DType::kFloat32, {kFillFloats});
  while (state.KeepRunning()) {
    std::memset(x.mutable_raw_data(), 1, x.bytes());
    benchmark::ClobberMemory();
  }
}

void Buffered(benchmark::State& state) {
  while (state.KeepRunning()) {
    const Channel channel(VarKind::kInt64, 128);
    const std::jthread producer([&] {
      for (int64_t i = 0; i < kMessages; ++i) channel.Send(i);
    });
    Variable value;
    for (int i = 0; i < kMessages; ++i) channel.Receive(value);
  }
}

void PingPong(benchmark::State& state) {
  while (state.KeepRunning()) {
    const Channel ping(VarKind::kInt64);
    const Channel pong(VarKind::kInt64);
    const std::jthread echo([&] {
      for (Variable value; ping.Receive(value);) pong.Send(value);
    });
    Variable value;
    for (int64_t i = 0; i < kMessages; ++i) {
      ping.Send(i);
      pong.Receive(value);
    }
    ping.Close();
  }
}

// The argument is the number of places.
void ParallelDo(benchmark::State& state) {
  const OpDesc product = {
      "matmul_v2", {{"X", {"x"}}, {"Y", {"w"}}}, {{"Out", {"y"}}}};
  Program program;
  const int body = program.AddBlock(0, {}, std::vector(8, product));
  for (size_t i = 1; i < 8; ++i)
    program.blocks[body].ops[i].inputs["X"] = {"y"};
  program.blocks[0].ops = {
      {"get_places",
       {},
       {{"Out", {"places"}}},
       {{"device_count", state.range(0)}}},
      WithBlock({"parallel_do",
                 {{"inputs", {"x"}}, {"places", {"places"}}},
                 {{"outputs", {"y"}}}},
                body)};
  Scope scope;
  scope.Var("x") =
      Tensor::Of({2048, 384}, std::vector<float>(size_t{2048} * 384, 1));
  scope.Var("w") =
      Tensor::Of({384, 384}, std::vector<float>(size_t{384} * 384, 1.0F / 384));
  Repeat(state, program, scope);
}

BENCHMARK(FillAny)->UseRealTime();
BENCHMARK(Memset)->UseRealTime();
BENCHMARK(Buffered)->UseRealTime();
BENCHMARK(PingPong)->UseRealTime();
BENCHMARK(ParallelDo)->Arg(1)->Arg(2)->UseRealTime();

}  // namespace
}  // namespace paddle_ops
