#include "paddle_ops/framework/api/predictor.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/compile.h"
#include "paddle_ops/framework/api/model_graph.h"
#include "paddle_ops/framework/api/output_binding.h"
#include "paddle_ops/framework/api/session.h"
#include "paddle_ops/framework/core/release.h"
#include "paddle_ops/framework/io/model_io.h"
#include "paddle_ops/platform/page_recycler.h"

namespace paddle_ops {
namespace {

std::string Describe(const std::vector<VarDesc>& ports) {
  Strings texts;
  for (const VarDesc& port : ports) {
    texts.push_back(StrCat("'", port.name, "'"));
    if (port.kind != VarKind::kTensor) {
      texts.back() += StrCat(" ", port.kind);
    } else if (port.dtype != DType::kUndefined) {
      texts.back() +=
          StrCat(" ", port.dtype, port.dims ? StrCat(*port.dims) : "");
    }
  }
  return texts.empty() ? "none" : StrJoin(texts);
}

size_t IndexOf(const std::vector<VarDesc>& ports, std::string_view name,
               const char* side) {
  for (size_t i = 0; i < ports.size(); ++i) {
    if (ports[i].name == name) return i;
  }
  Fail(ErrorCode::kNotFound, "the model has no ", side, " '", name, "'; its ",
       side, "s are: ", Describe(ports));
}

}  // namespace

struct Predictor::Compiled {
  int SlotOf(const std::string& name) const {
    const auto found =
        std::find_if(main->slots.begin(), main->slots.end(),
                     [&](const Slot& slot) { return slot.name == name; });
    return static_cast<int>(found - main->slots.begin());
  }

  Options options;
  Target target;
  std::vector<VarDesc> inputs;
  std::vector<VarDesc> outputs;
  std::vector<bool> input_is_needed;
  std::vector<bool> input_may_stay;
  std::vector<bool> input_is_only_uploaded;
  std::vector<bool> output_may_be_lent;
  std::vector<int> input_slots;
  std::vector<int> output_slots;
  // Variables that must not carry a value from one run to the next.
  std::vector<int> transient_slots;
  std::string carried_state;
  ShapeTrace trace;
  std::shared_ptr<const CompiledBlock> main;
};

// Its users hold the session's mutex.
struct Predictor::State {
  explicit State(std::shared_ptr<const Compiled> shared)
      : compiled(std::move(shared)),
        session(compiled->main, compiled->target, compiled->options),
        inputs(compiled->inputs.size()),
        bindings(compiled->outputs.size()),
        device_outputs(compiled->outputs.size()),
        released_outputs(compiled->outputs.size()) {
    frame().EnterRoot(session.scope());
  }

  Frame& frame() { return session.group().main_frame(); }

  void RecoverFromFork() {
    if (!session.RecoverFromFork()) return;
    frame().EnterRoot(session.scope());
    has_run = false;
    has_lost_state = !compiled->carried_state.empty();
  }

  // Whether the input is where its readers want it, with no visit to the host.
  bool StaysOnDevice(size_t index) const {
    const auto* tensor = inputs[index].GetIf<Tensor>();
    return tensor != nullptr && compiled->input_is_only_uploaded[index] &&
           tensor->place() == compiled->target.place;
  }

  void Feed(const RunOptions& options) {
    bool all_stay = true;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (compiled->input_is_needed[i] && !inputs[i].has_value()) {
        Fail(ErrorCode::kNotFound, "input '", compiled->inputs[i].name,
             "' is missing; the model's inputs are: ",
             Describe(compiled->inputs));
      }
      all_stay &= StaysOnDevice(i);
    }
    // With no input, no step of the main block need come before another task's.
    session.FollowHostStream(options, all_stay && !inputs.empty());
    for (size_t i = 0; i < inputs.size(); ++i) {
      Variable& fed = frame().variable(compiled->input_slots[i]) = inputs[i];
      const auto* tensor = inputs[i].GetIf<Tensor>();
      if (tensor == nullptr || StaysOnDevice(i)) continue;
      // Placement takes every input to be in the host's memory.
      StreamDevice* stream = session.group().main_stream();
      if (stream != nullptr && tensor->place() == stream->place()) {
        // The host's own memory would otherwise need a stream for each copy.
        auto& copy = fed.Mutable<Tensor>();
        copy.Allocate(*tensor);
        stream->Download(copy.mutable_raw_data(), tensor->raw_data(),
                         copy.bytes());
      } else if (!tensor->place().is_cpu() ||
                 (tensor->IsBorrowed() && compiled->input_may_stay[i])) {
        fed.Mutable<Tensor>().CopyFrom(*tensor);
      }
    }
  }

  // The slots of the outputs that the host wants on the device.
  std::vector<int> StayingSlots(const RunOptions& options) const {
    Require(!options.outputs_on_device || !compiled->target.place.is_cpu(),
            "outputs on a device need a predictor whose place is that device");
    std::vector<int> slots;
    for (size_t i = 0; i < bindings.size(); ++i) {
      if (options.outputs_on_device || bindings[i].is_on_device())
        slots.push_back(compiled->output_slots[i]);
    }
    return slots;
  }

  // An output may come from the host or another task's stream, or be part of
  // the model's state, so the host gets a copy of its own.
  void CopyOutputsToDevice(StreamDevice& stream) {
    for (size_t i = 0; i < device_outputs.size(); ++i) {
      const auto* tensor =
          frame().variable(compiled->output_slots[i]).GetIf<Tensor>();
      if (tensor == nullptr) continue;
      auto& copy = device_outputs[i].Mutable<Tensor>();
      copy.Allocate(*tensor, stream);
      tensor->TransferTo(copy.mutable_raw_data(), &stream);
    }
  }

  void RunIntoBindings(const RunOptions& options) {
    const std::vector<int> staying = StayingSlots(options);
    const auto output = [this](size_t i) -> Variable& {
      return frame().variable(compiled->output_slots[i]);
    };
    const auto end_loans = [&] {
      for (size_t i = 0; i < bindings.size(); ++i) {
        if (compiled->output_may_be_lent[i]) bindings[i].EndLoan(output(i));
      }
    };
    try {
      for (size_t i = 0; i < bindings.size(); ++i) {
        if (compiled->output_may_be_lent[i])
          bindings[i].Lend(output(i), inputs);
      }
      session.Run(options, inputs, staying);
    } catch (...) {
      end_loans();
      throw;
    }
    end_loans();
    StreamDevice* stream = session.group().main_stream();
    for (size_t i = 0; i < bindings.size(); ++i)
      bindings[i].Fill(output(i), compiled->outputs[i].name, stream);
    if (options.outputs_on_device) CopyOutputsToDevice(*stream);
    if (!staying.empty()) stream->Synchronize();
  }

  const Variable& Output(size_t index) {
    Require(index < compiled->outputs.size(), "there is no output ", index,
            "; the model has ", compiled->outputs.size());
    Require(has_outputs, "there are no outputs until a run succeeds");
    Require(!released_outputs[index], "output '", compiled->outputs[index].name,
            "' was freed with the working memory; read or copy it before that");
    return device_outputs[index].has_value()
               ? device_outputs[index]
               : frame().variable(compiled->output_slots[index]);
  }

  std::shared_ptr<const Compiled> compiled;
  Session session;
  std::vector<Variable> inputs;
  std::vector<OutputBinding> bindings;
  std::vector<Variable> device_outputs;
  std::vector<bool> released_outputs;
  bool has_outputs = false;
  bool has_run = false;
  bool has_lost_state = false;
};

Predictor Predictor::Load(const std::filesystem::path& model,
                          const Options& options) {
  return Predictor(LoadModel(model), options);
}

Predictor::Predictor(Model model, const Options& options) {
  PageRecycler recycler;
  const auto budget = std::make_shared<MemoryBudget>(options.memory_limit);
  const MemoryBudget::Use charge(budget.get());
  ModelGraph built(std::move(model), options);
  auto compiled = std::make_shared<Compiled>(
      Compiled{options, TargetFor(options), built.inputs, built.outputs,
               built.input_is_needed, built.input_may_stay,
               built.input_is_only_uploaded, built.output_may_be_lent});
  compiled->carried_state = built.carried_state;
  compiled->trace = std::move(built.trace);
  compiled->main = Compile(*built.graph, compiled->target);
  for (const VarDesc& input : compiled->inputs)
    compiled->input_slots.push_back(compiled->SlotOf(input.name));
  for (const std::string& name : built.fetched)
    compiled->output_slots.push_back(compiled->SlotOf(name));
  for (int i = 0; i < std::ssize(compiled->main->slots); ++i) {
    const Slot& slot = compiled->main->slots[i];
    if (slot.source == Slot::Source::kLocal && slot.temporary < 0)
      compiled->transient_slots.push_back(i);
  }
  state_ = std::make_unique<State>(std::move(compiled));
}

Predictor::Predictor(std::shared_ptr<const Compiled> compiled)
    : state_(std::make_unique<State>(std::move(compiled))) {}
Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

Scope& Predictor::root_scope() { return state_->session.scope(); }

Predictor Predictor::Clone() const { return Predictor(state_->compiled); }

const std::vector<VarDesc>& Predictor::inputs() const {
  return state_->compiled->inputs;
}
const std::vector<VarDesc>& Predictor::outputs() const {
  return state_->compiled->outputs;
}

void Predictor::SetInput(std::string_view name, Variable value) {
  const size_t index = IndexOf(inputs(), name, "input");
  const VarDesc& declared = inputs()[index];
  const auto* tensor = value.GetIf<Tensor>();
  if (value.kind() != declared.kind ||
      (tensor != nullptr && declared.dtype != DType::kUndefined &&
       tensor->dtype() != declared.dtype)) {
    Fail(ErrorCode::kInvalidArgument, "input '", name, "' cannot be ", value,
         "; the model's inputs are: ", Describe(inputs()));
  }
  const std::lock_guard lock(state_->session.mutex());
  // The old value goes after the lock, since its owner is the host's code.
  std::swap(state_->inputs[index], value);
}

void Predictor::ClearInputs() {
  // The old values go after the lock, since their owners are the host's code.
  std::vector<Variable> old(inputs().size());
  const std::lock_guard lock(state_->session.mutex());
  std::swap(state_->inputs, old);
}

void Predictor::BindOutput(std::string_view name, void* elements, size_t bytes,
                           Place place) {
  const size_t index = IndexOf(outputs(), name, "output");
  const Place own = state_->compiled->target.place;
  Require(place.is_cpu() || place == own, "output '", name,
          "' cannot be bound to memory on ", place, ": the predictor is on ",
          own);
  const OutputBinding binding =
      elements != nullptr ? OutputBinding(elements, bytes, !place.is_cpu())
                          : OutputBinding();
  const std::lock_guard lock(state_->session.mutex());
  for (size_t i = 0; i < outputs().size(); ++i)
    Require(i == index || !binding.Overlaps(state_->bindings[i]), "output '",
            outputs()[i].name, "' is bound to the same memory");
  state_->bindings[index] = binding;
}

void Predictor::Run(const RunOptions& options) {
  const std::lock_guard lock(state_->session.mutex());
  const Compiled& compiled = *state_->compiled;
  state_->RecoverFromFork();
  if (state_->has_lost_state) {
    Fail(ErrorCode::kUnavailable,
         "this process was forked during a run, which may have left '",
         compiled.carried_state, "' half updated; a clone starts afresh");
  }
  Frame& frame = state_->frame();
  state_->has_outputs = false;
  state_->released_outputs.assign(compiled.outputs.size(), false);
  for (const int slot : compiled.transient_slots) frame.variable(slot).Clear();
  for (Variable& output : state_->device_outputs) output.Clear();
  state_->Feed(options);
  // Later runs have their arena.
  std::optional<PageRecycler> recycler;
  if (!std::exchange(state_->has_run, true)) recycler.emplace();
  try {
    state_->RunIntoBindings(options);
  } catch (const LocatedError& error) {
    const auto budget =
        std::make_shared<MemoryBudget>(compiled.options.memory_limit);
    const MemoryBudget::Use charge(budget.get());
    throw compiled.trace.Explain(error, state_->inputs);
  }
  state_->has_outputs = true;
}

void Predictor::Cancel() { state_->session.Cancel(); }

size_t Predictor::ReleaseTemporaries() {
  const std::lock_guard lock(state_->session.mutex());
  state_->RecoverFromFork();
  state_->has_run = false;
  const size_t freed = state_->session.group().ReleaseMemory();
  TrimHostMemory();
  return freed;
}

size_t Predictor::ReleaseMemory() {
  const std::lock_guard lock(state_->session.mutex());
  const Compiled& compiled = *state_->compiled;
  size_t freed = ReleaseTemporaries();
  for (size_t i = 0; i < compiled.outputs.size(); ++i) {
    const auto* on_device = state_->device_outputs[i].GetIf<Tensor>();
    const bool is_large =
        on_device != nullptr && on_device->bytes() >= kLeastReleasedBytes;
    if (on_device == nullptr || is_large)
      state_->device_outputs[i] = Variable();
    if (is_large) state_->released_outputs[i] = true;
    const int slot = compiled.output_slots[i];
    if (compiled.main->slots[slot].source != Slot::Source::kLocal) continue;
    Variable& output = state_->frame().variable(slot);
    const bool had_value = output.has_value();
    freed += ReleaseIfLarge(output);
    // One variable may be several of the outputs.
    for (size_t k = 0; had_value && k < compiled.outputs.size(); ++k) {
      if (compiled.output_slots[k] == slot && !output.has_value())
        state_->released_outputs[k] = true;
    }
  }
  for (Variable& input : state_->inputs) freed += ReleaseIfLarge(input);
  TrimHostMemory();
  return freed;
}

const Variable& Predictor::OutputVariable(size_t index) const {
  const std::lock_guard lock(state_->session.mutex());
  return state_->Output(index);
}

Variable Predictor::CopyOfOutput(size_t index) const {
  const std::lock_guard lock(state_->session.mutex());
  return state_->Output(index);
}

std::vector<Variable> Predictor::TakeOutputs() {
  const std::lock_guard lock(state_->session.mutex());
  const Compiled& compiled = *state_->compiled;
  std::vector<Variable> taken;
  taken.reserve(compiled.outputs.size());
  for (size_t i = 0; i < compiled.outputs.size(); ++i)
    taken.push_back(state_->Output(i));
  for (const int slot : compiled.output_slots) {
    if (compiled.main->slots[slot].source == Slot::Source::kLocal)
      state_->frame().variable(slot) = Variable();
  }
  for (Variable& output : state_->device_outputs) output = Variable();
  state_->has_outputs = false;
  return taken;
}

const Tensor& Predictor::Output(size_t index) const {
  const std::lock_guard lock(state_->session.mutex());
  const Variable& variable = state_->Output(index);
  Require(variable.kind() == VarKind::kTensor, "output '",
          outputs()[index].name, "' is not a tensor: it holds ", variable);
  return variable.Get<Tensor>();
}

const Tensor& Predictor::Output(std::string_view name) const {
  return Output(IndexOf(outputs(), name, "output"));
}

std::vector<PlacedStep> PlanPlacement(Model model, const Options& options) {
  const ModelGraph built(std::move(model), options);
  std::vector<PlacedStep> steps;
  for (const Node* node : built.graph->Nodes()) {
    if (node->is_schedule()) continue;
    steps.push_back({node->region->block_index, node->index, node->type(),
                     node->on_device ? options.place : Place(),
                     node->host_reason});
    if (node->type() != "@copy_to_host") continue;
    steps.back().copied = node->inputs[0]->desc;
    for (const Node* reader : node->outputs[0]->readers)
      steps.back().readers.push_back(reader->type());
  }
  return steps;
}

}  // namespace paddle_ops
