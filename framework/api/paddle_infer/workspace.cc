#include "paddle_ops/framework/api/paddle_infer/workspace.h"

#include <algorithm>
#include <fstream>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "paddle/phi/api/include/tensor.h"
#include "paddle_ops/framework/core/release.h"
#include "paddle_ops/platform/host_stream.h"

namespace paddle_infer::ops_internal {
namespace {

using paddle_ops::ErrorCode;
using paddle_ops::Fail;
using paddle_ops::Require;
using Role = Port::Role;

paddle_ops::Precision PrecisionOf(const Config& config) {
  if (config.use_gpu() && config.gpu_precision() == Config::Precision::kHalf)
    return paddle_ops::Precision::kFloat16;
  const bool rounds =
      config.use_gpu()
          ? config.gpu_precision() == Config::Precision::kBf16
          : config.mkldnn_bfloat16_enabled() && !config.bfloat16_is_limited();
  return rounds ? paddle_ops::Precision::kBfloat16
                : paddle_ops::Precision::kFloat32;
}

paddle_ops::Options OptionsOf(const Config& config) {
  Require(config.is_valid(), "the Config was made invalid");
  if (config.tensorrt_engine_enabled() && config.tensorrt_varseqlen_enabled())
    Fail(ErrorCode::kUnsupported,
         "EnableVarseqlen with TensorRT packs the inputs for its plugins; "
         "remove the call, and feed the padded inputs that the model declares");
  return {
      .threads = std::clamp(config.cpu_math_library_num_threads(), 1,
                            paddle_ops::AvailableCpus()),
      .place = paddle_ops::ParsePlace(
          config.use_gpu() ? paddle_ops::StrCat("cuda:", config.gpu_device_id())
                           : "cpu"),
      .optimize = config.ir_optim(),
      .precision = PrecisionOf(config)};
}

paddle_ops::VarDesc DeclarationOf(const paddle_ops::Program& program,
                                  const std::string& name) {
  const auto& vars = program.blocks[0].vars;
  const auto found = std::ranges::find(vars, name, &paddle_ops::VarDesc::name);
  return found != vars.end() ? *found : paddle_ops::VarDesc{name};
}

}  // namespace

std::unique_ptr<Workspace> Workspace::Create(const Config& config) {
  auto origin = std::make_shared<Origin>(Origin{
      .options = OptionsOf(config), .is_profiled = config.profile_enabled()});
  paddle_ops::Predictor plain(origin->source.Load(config), origin->options);
  return std::unique_ptr<Workspace>(new Workspace(
      std::move(origin), std::move(plain), config.GetExecStream()));
}

std::unique_ptr<Workspace> Workspace::Clone(void* stream) const {
  void* own = stream_;
  Require(stream == nullptr || own != nullptr,
          "a clone takes a stream only if its Config had SetExecStream");
  return std::unique_ptr<Workspace>(new Workspace(
      origin_, plain_->Clone(), stream != nullptr ? stream : own));
}

Workspace::Workspace(std::shared_ptr<const Origin> origin,
                     paddle_ops::Predictor plain, void* stream)
    : origin_(std::move(origin)),
      plain_(std::make_shared<paddle_ops::Predictor>(std::move(plain))),
      current_(plain_),
      stream_(stream) {
  if (origin_->is_profiled)
    profiler_ = std::make_unique<paddle_ops::Profiler>();
  for (const auto& input : inputs())
    inputs_.insert({input.name, {*this, input}});
  for (size_t i = 0; i < outputs().size(); ++i) {
    results_.insert({outputs()[i].name,
                     {.workspace = *this,
                      .declared = outputs()[i],
                      .role = Role::kResult,
                      .index = i}});
  }
}

Workspace::~Workspace() {
  if (profiler_ && !profiler_->tracks().empty())
    std::ofstream("profile.log") << profiler_->SummaryTable();
}

std::unique_ptr<Tensor> Workspace::Handle(const std::string& name, Role role) {
  const std::lock_guard lock(turn_);
  const bool is_input = role == Role::kInput;
  for (auto* ports : {is_input ? &inputs_ : &results_,
                      is_input ? &results_ : &inputs_, &weights_}) {
    if (const auto found = ports->find(name); found != ports->end())
      return std::unique_ptr<Tensor>(new Tensor(&found->second));
  }
  return std::unique_ptr<Tensor>(
      new Tensor(&AddInnerPort(name, is_input ? "input" : "output")));
}

const Workspace::Uncompiled& Workspace::uncompiled() {
  if (!uncompiled_) {
    paddle_ops::Model model = origin_->source.Reload();
    paddle_ops::DataFlow flow = TraceDataFlow(model.program);
    uncompiled_ = Uncompiled{std::move(model), std::move(flow)};
  }
  return *uncompiled_;
}

Port& Workspace::AddInnerPort(const std::string& name, const char* side) {
  const std::string absent =
      paddle_ops::StrCat("the model has no ", side, " '", name, "'");
  try {
    uncompiled();
  } catch (const paddle_ops::Error& error) {
    Fail(error.code(), absent,
         ", and cannot be searched for it: ", error.what());
  }
  const auto& [model, flow] = *uncompiled_;
  Port port{*this, DeclarationOf(model.program, name)};
  if (!flow.written.contains(name)) {
    const auto weight = model.parameters.find(name);
    if (weight == model.parameters.end())
      Fail(ErrorCode::kNotFound, absent,
           ", and its main block computes no such variable");
    port.role = Role::kConstant;
    // The host gets a mutable pointer, which must not reach later compiles.
    port.elements.CopyFrom(weight->second.Get<paddle_ops::Tensor>());
    return weights_.emplace(name, std::move(port)).first->second;
  }

  port.role = Role::kResult;
  port.index = outputs().size() + probes_.variables.size();
  Probes probes = probes_;
  probes.variables.push_back(name);
  Recompile(std::move(probes));
  Port& added = results_.emplace(name, std::move(port)).first->second;
  // The last run did not keep the value, but one more like it can.
  if (has_inputs_of_run_ && !has_exposed_input_) {
    RunOnInputs(nullptr);
    added.source = current_;
  }
  return added;
}

void Workspace::Recompile(Probes probes) {
  if (has_run_ && !uncompiled().flow.is_repeatable)
    Fail(ErrorCode::kUnsupported,
         "this model keeps state or draws at random, so its hooks and its "
         "handles to inner variables must come before its first run");
  paddle_ops::Model model = uncompiled().model;
  std::vector<HookCall> calls =
      AddProbes(model.program, uncompiled().flow, probes);
  auto compiled = std::make_shared<paddle_ops::Predictor>(std::move(model),
                                                          origin_->options);
  current_->ReleaseTemporaries();
  current_ = std::move(compiled);
  probes_ = std::move(probes);
  hook_calls_ = std::move(calls);
}

void Workspace::Install(bool is_input, Hook hook) {
  const std::lock_guard lock(turn_);
  Probes probes = probes_;
  if (!std::exchange(is_input ? probes.op_inputs : probes.op_outputs, true))
    Recompile(std::move(probes));
  (is_input ? input_hooks_ : output_hooks_)
      .push_back(std::make_shared<Hook>(std::move(hook)));
}

void Workspace::AddHook(bool is_input, const OutputTensorHookFunc& hook) {
  Require(hook != nullptr, "the hook is empty");
  Install(is_input,
          [hook](const HookCall& call, const paddle_ops::Tensor& value) {
            hook(call.op_type, call.name,
                 {call.name, std::make_shared<paddle_ops::Tensor>(value)});
          });
}

void Workspace::AddHook(const Exp_OutputHookFunc& hook) {
  Require(hook != nullptr, "the hook is empty");
  Install(/*is_input=*/false,
          [this, hook](const HookCall& call, const paddle_ops::Tensor& value) {
            Port port{.workspace = *this,
                      .declared = {call.name},
                      .role = Role::kConstant,
                      .elements = value};
            hook(call.op_type, call.name, Tensor(&port));
          });
}

void Workspace::RunOnInputs(paddle_ops::Profiler* profiler) {
  has_inputs_of_run_ = false;
  for (auto& [name, port] : inputs_) {
    port.was_fed |= port.elements.has_value();
    if (port.was_fed) current_->SetInput(name, port.Value());
  }
  has_run_ = true;
  current_->Run({.profiler = profiler});
  has_inputs_of_run_ = true;
}

void Workspace::Run() {
  std::unique_lock lock(turn_);
  for (auto& [name, port] : results_) port.source = nullptr;
  has_inputs_of_run_ = false;
  WaitForStream();
  RunOnInputs(profiler_.get());
  for (auto& [name, port] : results_) {
    port.source = current_;
    port.Deliver();
  }
  if (hook_calls_.empty()) return;

  std::vector<std::pair<HookCall, paddle_ops::Tensor>> due;
  for (const HookCall& call : hook_calls_) {
    paddle_ops::Tensor value = current_->Output(call.index);
    // A hook may keep it for longer than the host keeps an input.
    if (value.IsBorrowed()) value.CopyFrom(current_->Output(call.index));
    due.emplace_back(call, std::move(value));
  }
  const Hooks input_hooks = input_hooks_;
  const Hooks output_hooks = output_hooks_;
  // The host's code must not run while this thread holds up a fork.
  lock.unlock();
  for (const auto& [call, value] : due) {
    for (const auto& hook : call.is_input ? input_hooks : output_hooks)
      (*hook)(call, value);
  }
}

void Workspace::ReleaseTemporaries() {
  const std::lock_guard lock(turn_);
  current_->ReleaseTemporaries();
}

uint64_t Workspace::ReleaseMemory() {
  const std::lock_guard lock(turn_);
  has_inputs_of_run_ = false;
  size_t freed = current_ != plain_ ? plain_->ReleaseMemory() : 0;
  for (auto& [name, port] : inputs_)
    freed += paddle_ops::ReleaseIfLarge(port.elements);
  return freed + current_->ReleaseMemory();
}

void Workspace::WaitForStream() const {
  if (void* stream = stream_) paddle_ops::WaitForHostStream(stream);
}

}  // namespace paddle_infer::ops_internal
