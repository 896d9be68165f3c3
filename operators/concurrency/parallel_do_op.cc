#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/core/channel_state.h"
#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"

namespace paddle_ops {
namespace {

struct ParallelDo {
  Inputs inputs;
  Input places;
  Outputs outputs;
  SubBlock body;
  Strings input_names;
  Strings output_names;
  // Parameters that the block writes. Each shard has a copy, and the first
  // shard's is kept.
  struct State {
    std::string name;
    Input before;
    Output after;
  };
  std::vector<State> states;

  void Describe(Schema& s) {
    s.In("inputs", inputs);
    s.In("places", places);
    s.Unused({"parameters"});
    s.Out("outputs", outputs).Optional();
    s.Block("sub_block", body).Concurrent();
  }
  void Bind(BindContext& c) {
    input_names = c.desc().inputs.at("inputs");
    if (!outputs.empty()) output_names = c.desc().outputs.at("outputs");
    for (const Strings* names : {&input_names, &output_names}) {
      for (const std::string& name : *names) c.MakePrivate(body, name);
    }
    const auto parameters = c.desc().inputs.find("parameters");
    if (parameters == c.desc().inputs.end()) return;
    for (const std::string& name : parameters->second) {
      const auto has = [&](const Strings& names) {
        return std::find(names.begin(), names.end(), name) != names.end();
      };
      if (!c.IsWrittenIn(body, name) || has(input_names) || has(output_names))
        continue;
      c.MakePrivate(body, name);
      states.push_back({name, c.AddInput("parameters", name),
                        c.AddOutput("parameters", name)});
    }
  }

  // For each shard, its part of every input.
  std::vector<TensorArray> Split(ScopeContext& c, int64_t place_count) const {
    std::vector<TensorArray> shards;
    for (const Input input : inputs) {
      const auto& whole = c.Get<Tensor>(input);
      const int64_t items = CountItems(whole, 0);
      const int64_t count = std::min(items, place_count);
      Require(count > 0, "there is nothing to run: ", items, " items on ",
              place_count, " places");
      Require(shards.empty() || std::ssize(shards) == count,
              "the inputs split into different numbers of shards, ",
              shards.size(), " and ", count);
      shards.resize(count);
      for (int64_t i = 0; i < count; ++i) {
        shards[i].push_back(
            SliceItems(whole, 0, i * (items / count),
                       i + 1 < count ? (i + 1) * (items / count) : items));
      }
    }
    return shards;
  }

  void Run(ScopeContext& c) const {
    const PlaceList list = c.Get<PlaceList>(places);
    for (const Place place : list) {
      if (!place.is_cpu() && place.kind != c.place().kind)
        Fail(ErrorCode::kUnsupported, "a shard cannot run on ", place,
             ": the program is compiled for ", c.place());
    }
    std::vector<TensorArray> shards = Split(c, std::ssize(list));
    // Results come back over channels, so that the wait for them can be
    // cancelled, and counts towards a deadlock.
    std::vector<Variable> replies;
    TensorArray initial;
    for (const State& state : states)
      initial.push_back(c.Get<Tensor>(state.before));
    for (size_t i = 0; i < shards.size(); ++i) {
      const auto before = [this, initial,
                           parts = std::move(shards[i])](Scope& scope) {
        for (size_t k = 0; k < parts.size(); ++k)
          scope.Var(input_names[k]) = parts[k];
        for (size_t k = 0; k < states.size(); ++k)
          scope.Var(states[k].name) = initial[k];
      };
      const auto after = [this, reply = replies.emplace_back(
                                    Channel(VarKind::kTensorArray, 1))](
                             Scope& scope, WaitContext& task) {
        Variable results = TensorArray();
        const auto add = [&](const std::string& name) {
          results.Mutable<TensorArray>().push_back(
              scope.Get(name).Get<Tensor>().ToHost());
        };
        for (const std::string& name : output_names) add(name);
        for (const State& state : states) add(state.name);
        ChannelState::Of(reply.Get<Channel>()).Send(results, &task);
      };
      c.Spawn(body, {before, after, shards.size() > 1});
    }
    std::vector<TensorArray> parts(outputs.size() + states.size());
    for (const Variable& reply : replies) {
      Variable results;
      ChannelState::Of(reply.Get<Channel>())
          .Receive(results, &c.wait_context());
      for (size_t k = 0; k < parts.size(); ++k)
        parts[k].push_back(results.Get<TensorArray>()[k]);
    }
    for (size_t k = 0; k < outputs.size(); ++k)
      c.Set(outputs[k], ConcatItems(parts[k]));
    for (size_t k = 0; k < states.size(); ++k)
      c.Set(states[k].after, parts[outputs.size() + k][0]);
  }
};

}  // namespace

void RegisterParallelDo(OpRegistry& r) {
  r.Add(OpDef<ParallelDo>(
            "parallel_do",
            "Splits the inputs by rows or sequences over the places, runs "
            "sub_block on all shards at once, and joins the outputs.")
            .SideEffects());
}

}  // namespace paddle_ops
