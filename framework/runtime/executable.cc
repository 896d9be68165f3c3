#include "paddle_ops/framework/runtime/executable.h"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include "paddle_ops/platform/back_end.h"

namespace paddle_ops {
namespace {

class Preparer final : public PrepareContext {
 public:
  explicit Preparer(Node& node) : node_(node) {}

  const Tensor* Constant(Input input) const override {
    return input ? node_.inputs[input.index]->constant() : nullptr;
  }
  void Release(Input input) override {
    node_.bound.inputs[input.index].meta_only = true;
  }

 private:
  Node& node_;
};

bool NeedsElements(const Value& value) {
  if (value.kept) return true;
  for (const Node* reader : value.readers) {
    for (size_t i = 0; i < reader->inputs.size(); ++i) {
      if (reader->inputs[i] == &value && !reader->bound.inputs[i].meta_only)
        return true;
    }
  }
  return false;
}

// Only the first back end packs weights. The kernels of the next work without
// that, for the inputs that the first declines.
void Prepare(Node& node, const std::vector<StepKernel>& kernels) {
  const OpInfo& info = *node.bound.info;
  const BackEndKind first = kernels[0].entry->back_end;
  Preparer preparer(node);
  for (const auto& [entry, instance] : kernels) {
    if (entry->back_end == first && entry->hooks.prepare != nullptr)
      entry->hooks.prepare(instance.get(), node.bound.op.get(), preparer);
  }
  if (first == BackEndKind::kCpu && !node.on_device && info.prepare != nullptr)
    info.prepare(node.bound.op.get(), preparer);
}

using KernelLists = std::unordered_map<const Node*, std::vector<StepKernel>>;

// Frees each weight as soon as it is packed, so that the two copies of the
// whole model never exist at once.
KernelLists PrepareKernels(Graph& graph, const Target& target) {
  KernelLists lists;
  for (Node* node : graph.Nodes()) {
    if (!node->bound.has_kernels) continue;
    lists[node] = ListKernels(
        *node->bound.info,
        node->on_device ? BackEndOf(target.place.kind) : target.host_back_end);
    if (!node->bound.tensor_attrs.empty()) continue;
    const auto released = [&] {
      return std::ranges::count(node->bound.inputs, true,
                                &BoundOp::In::meta_only);
    };
    const auto before = released();
    try {
      Prepare(*node, lists[node]);
    } catch (const Error& error) {
      Fail(error.code(), node->Location(), ": ", error.what());
    }
    if (released() == before) continue;
    for (Value* value : node->inputs) {
      if (value->constant() == nullptr || NeedsElements(*value)) continue;
      const TensorMeta meta = *value->constant();
      value->initial.Mutable<Tensor>().Borrow(meta, nullptr);
    }
  }
  return lists;
}

// They are complete before any other stream exists, so all may read them.
void UploadWeights(Graph& graph, Place place) {
  const std::shared_ptr<StreamDevice> device = OpenStream(place, false);
  for (Value& value : graph.values()) {
    if (!value.is_device_constant) continue;
    Tensor copy;
    copy.Allocate(*value.constant(), *device);
    value.constant()->TransferTo(copy.mutable_raw_data(), device.get());
    value.initial = std::move(copy);
  }
  device->Synchronize();
}

class BlockCompiler {
 public:
  BlockCompiler(Region& region, BlockCompiler* parent, KernelLists& kernels)
      : region_(region), parent_(parent), kernels_(kernels) {}

  CompiledBlock Compile() {
    block_.index = region_.block_index;
    for (const auto& [name, value] : region_.names) {
      if (value->owner == &region_ && (value->fed || value->kept))
        SlotOf(*value);
    }
    std::unordered_map<const Node*, size_t> schedules;
    for (Node& node : region_.nodes) {
      if (node.removed) continue;
      if (node.is_schedule()) schedules[&node] = block_.steps.size();
      AddStep(node);
      for (const Node* owner = node.schedule; owner != nullptr;
           owner = owner->schedule)
        ++block_.steps[schedules.at(owner)].inline_steps;
    }
    for (int i = 0; i < std::ssize(block_.temporaries); ++i) {
      Temporary& temporary = block_.temporaries[i];
      block_.steps[temporary.last_step].dying.push_back(i);
      block_.steps[temporary.last_step].frees_device_memory |=
          temporary.on_device;
      std::erase_if(temporary.reusable, [&](int other) {
        return temporary.on_device != block_.temporaries[other].on_device ||
               block_.temporaries[other].last_step != temporary.first_step;
      });
    }
    return std::move(block_);
  }

 private:
  int SlotOf(const Value& value) {
    if (const auto found = slots_.find(&value); found != slots_.end())
      return found->second;
    Slot slot{
        .name = value.name(), .shared = value.is_shared(), .kept = value.kept};
    if (value.constant() != nullptr) {
      slot.source = Slot::Source::kConstant;
      slot.initial = std::make_shared<Variable>(value.initial);
    } else if (value.owner != &region_) {
      slot.source = Slot::Source::kParent;
      slot.parent_slot = parent_->SlotOf(value);
    } else if (value.desc.persistable) {
      slot.source = Slot::Source::kPersistable;
      slot.initial = std::make_shared<Variable>(value.initial);
    } else {
      slot.carried = value.is_carried;
    }
    block_.slots.push_back(std::move(slot));
    return slots_[&value] = static_cast<int>(block_.slots.size()) - 1;
  }

  // Asked when its writer is compiled, so that it has a slot only if it is
  // read before it is written.
  bool IsTemporary(const Value& value) const {
    return value.owner == &region_ && !value.fed && !value.outlives_block() &&
           value.writers.size() == 1 && !value.is_carried &&
           !slots_.contains(&value) &&
           std::all_of(value.readers.begin(), value.readers.end(),
                       [&](const Node* reader) {
                         return reader->region == &region_ &&
                                reader->bound.has_kernels;
                       });
  }

  Step::Out CompileOutput(const Node& node, size_t index, const Step& step) {
    const BoundOp::Out& bound = node.bound.outputs[index];
    const Value& value = *node.outputs[index];
    const bool is_temporary =
        node.bound.has_kernels && !bound.dynamic && IsTemporary(value);
    Step::Out out{.slot = SlotOf(value), .dynamic = bound.dynamic};
    const auto uses = [&](int slot) {
      return std::count(step.inputs.begin(), step.inputs.end(), slot);
    };
    // An input may be overwritten only if the hint covers every use of it.
    const auto may_overwrite = [&](int slot) {
      return uses(slot) ==
             std::count_if(
                 bound.reusable_inputs.begin(), bound.reusable_inputs.end(),
                 [&](int input) { return step.inputs[input] == slot; });
    };
    // A kernel that fails must leave persistable state as it was.
    out.detached =
        value.is_shared() || value.desc.persistable || uses(out.slot) > 0;
    out.in_place =
        uses(out.slot) > 0 && !value.is_shared() && may_overwrite(out.slot);
    if (is_temporary) {
      const int position = static_cast<int>(block_.steps.size());
      Temporary temporary{out.slot, position, position, {}, node.on_device};
      for (const int input : bound.reusable_inputs) {
        const int slot = step.inputs[input];
        const int other = block_.slots[slot].temporary;
        if (other >= 0 && index == 0 && may_overwrite(slot))
          temporary.reusable.push_back(other);
      }
      out.temporary = block_.slots[out.slot].temporary =
          static_cast<int>(block_.temporaries.size());
      block_.temporaries.push_back(std::move(temporary));
    }
    return out;
  }

  void AddStep(Node& node) {
    Step step{.index = node.index,
              .on_device = node.on_device,
              .kernels = std::move(kernels_[&node])};
    for (const Value* value : node.inputs) {
      step.inputs.push_back(SlotOf(*value));
      const Slot& slot = block_.slots[step.inputs.back()];
      step.has_shared_input |= slot.shared;
      if (slot.temporary >= 0)
        block_.temporaries[slot.temporary].last_step =
            static_cast<int>(block_.steps.size());
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      step.outputs.push_back(CompileOutput(node, i, step));
      step.has_detached_output |= step.outputs.back().detached;
    }
    for (const auto& region : node.blocks)
      step.blocks.push_back(BlockCompiler(*region, this, kernels_).Compile());
    step.bound = std::move(node.bound);
    block_.steps.push_back(std::move(step));
  }

  Region& region_;
  BlockCompiler* parent_;
  KernelLists& kernels_;
  CompiledBlock block_;
  std::unordered_map<const Value*, int> slots_;
};

}  // namespace

std::shared_ptr<const CompiledBlock> Compile(Graph& graph,
                                             const Target& target) {
  if (!target.place.is_cpu()) UploadWeights(graph, target.place);
  LoadKernelModule(BackEndOf(target.place.kind));
  LoadKernelModule(target.host_back_end);
  KernelLists kernels = PrepareKernels(graph, target);
  return std::make_shared<const CompiledBlock>(
      BlockCompiler(graph.root(), nullptr, kernels).Compile());
}

CompiledBlock CompileAlone(const Node& node) {
  CompiledBlock block;
  Step step{.bound = node.bound,
            .index = node.index,
            .kernels = ListKernels(*node.bound.info, BackEndKind::kCpu)};
  for (const Value* value : node.inputs) {
    step.inputs.push_back(static_cast<int>(block.slots.size()));
    block.slots.push_back({value->name(), Slot::Source::kConstant, -1,
                           std::make_shared<Variable>(value->initial)});
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    step.outputs.push_back({.slot = static_cast<int>(block.slots.size()),
                            .dynamic = node.bound.outputs[i].dynamic});
    block.slots.push_back({node.outputs[i]->name()});
  }
  block.steps.push_back(std::move(step));
  return block;
}

}  // namespace paddle_ops
