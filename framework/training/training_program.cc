#include "paddle_ops/framework/training/training_program.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/framework/training/backward.h"
#include "paddle_ops/framework/training/backward_writer.h"
#include "paddle_ops/framework/training/channel_chains.h"
#include "paddle_ops/framework/training/loss.h"
#include "paddle_ops/framework/training/saved_backward.h"
#include "paddle_ops/platform/job.h"
#include "paddle_ops/platform/wildcard.h"

namespace paddle_ops {

namespace {

using GradientNames = std::map<std::string, std::string>;  // By parameter.

bool IsBatchNorm(const OpDesc& op) {
  return op.type == "batch_norm" || op.type == "sync_batch_norm";
}

void RemovePorts(BlockDesc& main) {
  std::erase_if(main.ops, [](const OpDesc& op) {
    return op.type == "feed" || op.type == "fetch";
  });
}

void AddPorts(BlockDesc& main, const std::vector<VarDesc>& inputs,
              const std::string& output) {
  std::erase_if(main.vars, [](const VarDesc& var) {
    return var.name == "feed" || var.name == "fetch";
  });
  main.vars.push_back(
      {.name = "feed", .kind = VarKind::kFeedList, .persistable = true});
  main.vars.push_back(
      {.name = "fetch", .kind = VarKind::kFetchList, .persistable = true});
  for (int i = 0; i < std::ssize(inputs); ++i)
    main.ops.insert(main.ops.begin() + i,
                    UnaryOp("feed", "feed", inputs[i].name, {{"col", i}}));
  main.ops.push_back(UnaryOp("fetch", output, "fetch", {{"col", 0}}));
}

// The tensors that the main block reads before it writes them.
std::vector<VarDesc> FindInputs(BlockDesc& main) {
  std::vector<VarDesc> inputs;
  Names known;
  for (const VarDesc& var : main.vars) {
    if (var.persistable || var.kind != VarKind::kTensor) known.insert(var.name);
  }
  known.emplace(kEmptyName);
  for (OpDesc& op : main.ops) {
    ForEachRead(op, [&](std::string& name) {
      if (known.insert(name).second) inputs.push_back(Declaration(main, name));
    });
    ForEachWrite(op, [&](std::string& name) { known.insert(name); });
  }
  return inputs;
}

// A model that was exported with gradients off has them all marked.
void DropFrozen(const Program& program, Strings& parameters) {
  Names frozen;
  for (const VarDesc& var : program.Parameters()) {
    if (var.stop_gradient) frozen.insert(var.name);
  }
  const auto is_frozen = [&](const std::string& name) {
    return frozen.contains(name);
  };
  if (!std::all_of(parameters.begin(), parameters.end(), is_frozen))
    std::erase_if(parameters, is_frozen);
}

Strings ChooseParameters(const Model& model, const Strings& patterns) {
  Strings candidates;
  Names seen;
  for (const BlockDesc& block : model.program.blocks) {
    for (OpDesc op : block.ops) {
      if (IsBatchNorm(op))
        seen.insert({op.Input("Mean"), op.Input("Variance")});
      ForEachRead(op, [&](std::string& name) {
        const auto found = model.parameters.find(name);
        const Tensor* tensor = found != model.parameters.end()
                                   ? found->second.GetIf<Tensor>()
                                   : nullptr;
        if (tensor != nullptr && IsFloat(tensor->dtype()) &&
            seen.insert(name).second)
          candidates.push_back(name);
      });
    }
  }
  if (patterns.empty()) DropFrozen(model.program, candidates);
  Names chosen;
  for (const std::string& pattern :
       patterns.empty() ? Strings{"*"} : patterns) {
    bool matches = false;
    for (const std::string& name : candidates) {
      if (name != pattern && !MatchesWildcard(pattern, name)) continue;
      chosen.insert(name);
      matches = true;
    }
    constexpr int64_t kListed = 8;
    if (!matches)
      Fail(ErrorCode::kNotFound, "no parameter that can be trained matches '",
           pattern, "'; the model's last are ",
           Strings(candidates.end() - std::min(kListed, std::ssize(candidates)),
                   candidates.end()));
  }
  return {chosen.begin(), chosen.end()};
}

void EnterTrainMode(Program& program, const Strings& trained) {
  for (BlockDesc& block : program.blocks) {
    for (OpDesc& op : block.ops) {
      if (op.type == "dropout") {
        op.attrs["is_test"] = false;
        op.outputs["Mask"] = {op.Output("Out") + "@MASK"};
        block.vars.push_back(
            {.name = op.Output("Mask"), .dtype = DType::kUInt8});
      } else if (IsBatchNorm(op) && std::count(trained.begin(), trained.end(),
                                               op.Input("Scale")) > 0) {
        op.attrs["is_test"] = op.attrs["use_global_stats"] = false;
        op.outputs["MeanOut"] = {op.Input("Mean")};
        op.outputs["VarianceOut"] = {op.Input("Variance")};
      }
    }
  }
}

void AppendUpdate(Model& model, const TrainOptions& options,
                  const std::string& name, std::string gradient) {
  BlockDesc& main = model.program.blocks[0];
  const size_t first = main.ops.size();
  if (options.weight_decay != 0 && options.optimizer != "adamw") {
    main.ops.push_back(UnaryOp("scale", name, name + "@PENALTY",
                               {{"scale", options.weight_decay}}));
    main.ops.push_back({"sum_grads",
                        {{"X", {gradient, name + "@PENALTY"}}},
                        {{"Out", {name + "@DECAYED"}}}});
    gradient = name + "@DECAYED";
  }
  OpDesc update{options.optimizer,
                {{"Param", {name}},
                 {"Grad", {gradient}},
                 {"LearningRate", {std::string(TrainingProgram::kRate)}}},
                {{"ParamOut", {name}}}};
  const auto add_state = [&](const std::string& slot, Tensor first_value) {
    update.inputs[slot] =
        update.outputs[slot + "Out"] = {StrCat(name, "@", slot)};
    model.parameters[update.Input(slot)] = std::move(first_value);
  };
  const TensorMeta like = model.parameters[name].Get<Tensor>();
  if (options.optimizer == "momentum") {
    add_state("Velocity", {like.dtype(), like.shape()});
    update.attrs["mu"] = options.momentum;
  } else if (options.optimizer != "sgd") {
    Require(options.optimizer == "adam" || options.optimizer == "adamw",
            "the optimizer '", options.optimizer,
            "' is not one of sgd, momentum, adam and adamw");
    for (const char* slot : {"Moment1", "Moment2"})
      add_state(slot, {like.dtype(), like.shape()});
    add_state("Beta1Pow", Tensor::Of<double>({1}, {0.9}));
    add_state("Beta2Pow", Tensor::Of<double>({1}, {0.999}));
    update.attrs = {{"with_decay", true}, {"coeff", options.weight_decay}};
  }
  main.ops.push_back(std::move(update));
  for (size_t i = first; i < main.ops.size(); ++i)
    main.ops[i].attrs["op_role"] = kOptimizeRole;
}

// Returns the gradients that the optimiser is to take.
GradientNames AppendClipping(BlockDesc& main, GradientNames gradients,
                             double max_norm) {
  Require(std::isfinite(max_norm) && max_norm >= 0,
          "the norm to clip gradients to cannot be ", max_norm);
  if (max_norm == 0) return gradients;
  OpDesc clip{"clip_by_global_norm",
              {},
              {},
              {{"max_norm", max_norm}, {"op_role", kOptimizeRole}}};
  for (auto& [parameter, gradient] : gradients) {
    clip.inputs["X"].push_back(gradient);
    clip.outputs["Out"].push_back(gradient += "@CLIPPED");
  }
  main.ops.push_back(std::move(clip));
  return gradients;
}

// Returns the inputs.
std::vector<VarDesc> AppendTraining(Model& model, const TrainOptions& options,
                                    bool fuses, GradientNames& updated) {
  std::vector<VarDesc> inputs = model.program.Feeds();
  const std::vector<VarDesc> fetches = model.program.Fetches();
  Require(!options.output.empty() || !fetches.empty(),
          "the model has no output to train");
  RemovePorts(model.program.blocks[0]);
  inputs.push_back(
      AppendLoss(model.program.blocks[0], options.loss,
                 options.output.empty() ? fetches[0].name : options.output));
  const Strings trained = ChooseParameters(model, options.parameters);
  if (options.train_mode) EnterTrainMode(model.program, trained);
  if (fuses) FuseChannelChains(model, trained, "@loss");
  const Strings gradients =
      AppendBackward(model.program, "@loss", trained, {.allow_unused = true});
  Require(std::count(gradients.begin(), gradients.end(), "") <
              std::ssize(gradients),
          "the loss depends on none of the parameters to train");
  for (size_t i = 0; i < trained.size(); ++i) {
    if (!gradients[i].empty()) updated[trained[i]] = gradients[i];
  }
  const GradientNames clipped =
      AppendClipping(model.program.blocks[0], updated, options.clip_norm);
  for (const auto& [parameter, gradient] : clipped)
    AppendUpdate(model, options, parameter, gradient);
  return inputs;
}

// Each dropout takes the next number, so that the steps of a loop differ.
void SeedDropouts(Program& program) {
  const std::string seed(TrainingProgram::kSeed);
  for (BlockDesc& block : program.blocks) {
    for (auto op = block.ops.begin(); op != block.ops.end(); ++op) {
      if (op->type != "dropout" || op->Attr("is_test", false) ||
          !op->Input("Seed").empty())
        continue;
      op->inputs["Seed"] = {seed};
      op = block.ops.insert(op + 1, UnaryOp("increment", seed, seed));
    }
  }
}

// Gives "@mean_loss", and checks it before the update. In a job, it and the
// gradients are averaged, with each process weighted by its rows, or added if
// the loss is a sum.
std::vector<OpDesc> BeforeUpdate(const BlockDesc& main, const std::string& loss,
                                 const GradientNames& updated,
                                 bool distributed) {
  std::vector<OpDesc> ops = {UnaryOp("mean", loss, "@mean_loss")};
  if (distributed) {
    const std::string rows(TrainingProgram::kRows);
    if (IsSum(main, loss)) {
      // A process with no rows adds nothing.
      ops.push_back(UnaryOp("sign", rows, "@share"));
    } else {
      ops.push_back(UnaryOp("c_allreduce_sum", rows, "@all_rows"));
      ops.push_back({"elementwise_div",
                     {{"X", {rows}}, {"Y", {"@all_rows"}}},
                     {{"Out", {"@share"}}}});
    }
    const auto combine = [&](const std::string& name) {
      ops.push_back({"scale",
                     {{"X", {name}}, {"ScaleTensor", {"@share"}}},
                     {{"Out", {name + "@SHARE"}}}});
      ops.push_back(UnaryOp("c_allreduce_sum", name + "@SHARE", name));
    };
    combine("@mean_loss");
    for (const auto& [parameter, gradient] : updated) {
      ops.push_back({"grad_or_zeros",
                     {{"X", {gradient}}, {"Like", {parameter}}},
                     {{"Out", {gradient}}}});
      combine(gradient);
    }
  }
  ops.push_back(
      {"require_finite", {{"X", {"@mean_loss"}}}, {}, {{"what", "the loss"}}});
  // A ReLU hides a NaN from the loss, but not from the gradients before it.
  for (const auto& [parameter, gradient] : updated)
    ops.push_back({"require_finite",
                   {{"X", {gradient}}},
                   {},
                   {{"what", StrCat("the gradient of '", parameter, "'")}}});
  return ops;
}

// As the executor sees them: a batch norm in test mode writes no statistics.
void AddWrittenParameters(Model& model, OpDesc op, Names& written) {
  const auto undeclared = [](const std::string& /*name*/) -> const VarDesc* {
    return nullptr;
  };
  for (const BoundOp::Out& out :
       BindOp(op, {model.program.version, undeclared,
                   [](const std::string& /*name*/) { return false; }})
           .outputs) {
    if (model.parameters.contains(out.name)) written.insert(out.name);
  }
}

}  // namespace

TrainingProgram BuildTrainingProgram(Model model, const TrainOptions& options,
                                     bool fuses) {
  TrainingProgram result;
  OpRegistry::Global().Expand(model.program);
  GradientNames updated;
  const bool distributed = options.distributed && JoinJob().size > 1;
  if (options.startup) {
    Require(options.parameters.empty() && !options.train_mode &&
                options.weight_decay == 0 && options.clip_norm == 0,
            "a program with its own optimiser chooses its parameters, train "
            "mode, clipping and weight decay itself");
    RemovePorts(model.program.blocks[0]);
    Require(Writes(model.program.blocks[0].ops, options.loss),
            "with a start-up program the loss must name a variable of the "
            "program, not '",
            options.loss, "'");
    result.inputs = FindInputs(model.program.blocks[0]);
    RebuildSavedBackward(model.program);
    for (const OpDesc& op : model.program.blocks[0].ops) {
      if (op.Output("ParamOut").empty()) continue;
      Require(!distributed || !op.Attr("lazy_mode", false),
              "lazy_mode needs sparse gradients, and several processes share "
              "dense ones");
      updated[op.Input("Param")] = GradName(op.Input("Param"));
    }
  } else {
    result.inputs = AppendTraining(model, options, fuses, updated);
  }
  SeedDropouts(model.program);
  BlockDesc& main = model.program.blocks[0];
  const auto last_backward =
      std::find_if(main.ops.rbegin(), main.ops.rend(),
                   [](const OpDesc& op) { return HasRole(op, kBackwardRole); });
  const auto update =
      std::find_if(last_backward.base(), main.ops.end(),
                   [](const OpDesc& op) { return HasRole(op, kOptimizeRole); });
  Require(update != main.ops.end(), "the program has no optimizer");
  Names written;
  const auto add_written = [&](const OpDesc& op) {
    AddWrittenParameters(model, op, written);
  };
  for (BlockDesc& block : model.program.blocks)
    std::for_each(block.ops.begin(), &block == &main ? update : block.ops.end(),
                  add_written);
  result.early_state.assign(written.begin(), written.end());
  std::for_each(update, main.ops.end(), add_written);
  result.state.assign(written.begin(), written.end());
  const std::vector<OpDesc> checks = BeforeUpdate(
      main, options.startup ? options.loss : "@loss", updated, distributed);
  main.ops.insert(update, checks.begin(), checks.end());

  std::vector<VarDesc> fed = result.inputs;
  for (const std::string_view name :
       {TrainingProgram::kRate, TrainingProgram::kRows, TrainingProgram::kSeed})
    fed.push_back({std::string(name)});
  AddPorts(main, fed, "@mean_loss");
  result.model = std::move(model);
  return result;
}

Program InferenceProgram(Program training, const std::string& output) {
  for (BlockDesc& block : training.blocks) {
    std::erase_if(block.ops, [](const OpDesc& op) {
      return HasRole(op, kBackwardRole | kOptimizeRole);
    });
    for (OpDesc& op : block.ops) {
      if (op.attrs.contains("is_test")) op.attrs["is_test"] = true;
    }
  }
  BlockDesc& main = training.blocks[0];
  RemovePorts(main);
  Require(
      Writes(main.ops, output),
      "the output to export must name a variable of the forward pass, not '",
      output, "'");
  Names used = {output};
  Names needed = used;
  std::vector<OpDesc> kept;
  for (auto op = main.ops.rbegin(); op != main.ops.rend(); ++op) {
    bool is_needed = false;
    ForEachWrite(
        *op, [&](std::string& name) { is_needed |= needed.contains(name); });
    if (!is_needed) continue;
    ForEachRead(*op, [&](std::string& name) {
      used.insert(*needed.insert(name).first);
    });
    ForEachWrite(*op, [&](std::string& name) { used.insert(name); });
    kept.push_back(std::move(*op));
  }
  main.ops.assign(kept.rbegin(), kept.rend());
  std::erase_if(main.vars,
                [&](const VarDesc& var) { return !used.contains(var.name); });
  AddPorts(main, FindInputs(main), output);
  return training;
}

}  // namespace paddle_ops
