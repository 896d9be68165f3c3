#include "paddle_ops/framework/api/shape_trace.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include "paddle_ops/framework/api/nearby_shapes.h"
#include "paddle_ops/framework/op/kernel_resources.h"
#include "paddle_ops/framework/runtime/kernel_choice.h"

namespace paddle_ops {
namespace {

// A larger tensor is data, which no shape is taken to depend on.
constexpr int64_t kMostShapeElements = 8;

Tensor Outline(const Tensor& tensor) {
  Tensor outline;
  if (tensor.numel() <= kMostShapeElements && tensor.place().is_cpu()) {
    outline.CopyFrom(tensor);
  } else {
    outline.Borrow(tensor, nullptr);
  }
  return outline;
}

bool HasElements(const Tensor* tensor) {
  return tensor->numel() == 0 || tensor->raw_data() != nullptr;
}

bool IsNarrow(const Tensor* tensor) {
  return SizeOf(tensor->dtype()) < sizeof(float) &&
         tensor->dtype() != DType::kBool;
}

}  // namespace

// One pass over the operators. A variable's tensor has no value where the walk
// cannot know its shape. Not thread-safe.
class ShapeTrace::Walk {
 public:
  // It enters only the sub-blocks around `target`, since others may not run.
  Walk(const ShapeTrace& trace, size_t target, std::vector<Tensor> inputs,
       Deadline deadline)
      : target_inputs(trace.ops_[target].inputs.size()),
        values_(std::move(inputs)),
        failures_(trace.variable_count_) {
    values_.resize(trace.variable_count_);
    for (const auto& [variable, tensor] : trace.parameters_)
      values_[variable] = tensor;
    for (size_t i = 0, skipped_end = 0; i < trace.ops_.size(); ++i) {
      const Op& op = trace.ops_[i];
      const bool is_entered = i < target && target < op.end;
      if (Deadline::clock::now() > deadline) return;
      for (size_t k = 0; i == target && k < op.inputs.size(); ++k)
        target_inputs[k] = values_[op.inputs[k]];
      if (is_entered) continue;
      const Failure failure = Visit(op, i >= skipped_end);
      if (i == target) target_failure = failure;
      skipped_end = std::max(skipped_end, op.end);
    }
    fits = !target_failure &&
           std::ranges::none_of(trace.fetched_, [&](int variable) {
             return failures_[variable] != nullptr;
           });
  }

  using Failure = std::shared_ptr<const LocatedError>;
  std::vector<Tensor> target_inputs;
  // It is the target's own, or that of an operator that the target depends on.
  Failure target_failure;
  bool fits = false;

 private:
  Failure Visit(const Op& op, bool runs) {
    Failure failure;
    std::vector<const Tensor*> inputs;
    for (const int variable : op.inputs) {
      if (!failure) failure = failures_[variable];
      inputs.push_back(&values_[variable]);
    }
    std::vector<Tensor> outputs(op.outputs.size());
    if (runs && op.bound.has_kernels &&
        std::ranges::all_of(inputs, &Tensor::has_value)) {
      try {
        Infer(op.bound, inputs, outputs);
      } catch (const Error& error) {
        failure = std::make_shared<LocatedError>(
            error, op.block, op.index, op.bound, [&](size_t i) {
              return StrCat(static_cast<const TensorMeta&>(*inputs[i]));
            });
        outputs.assign(outputs.size(), {});
      } catch (const std::exception&) {
        // Out of memory, it only knows less.
        outputs.assign(outputs.size(), {});
      }
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      values_[op.outputs[i]] = std::move(outputs[i]);
      failures_[op.outputs[i]] = failure;
    }
    return failure;
  }

  // Small results of small inputs are also computed.
  void Infer(const BoundOp& bound, const std::vector<const Tensor*>& inputs,
             std::vector<Tensor>& outputs) {
    const std::shared_ptr<void> op = bound.tensor_attrs.empty()
                                         ? bound.op
                                         : bound.info->clone(bound.op.get());
    for (const BoundOp::TensorAttr& attr : bound.tensor_attrs) {
      Attribute value;
      for (const int i : attr.inputs) {
        if (!HasElements(inputs[i])) return;
        AppendElements(*inputs[i], value);
      }
      attr.read(value, static_cast<char*>(op.get()) + attr.field_offset);
    }
    std::vector<TensorMeta> metas(outputs.size());
    const std::vector<StepKernel> kernels =
        ListKernels(*bound.info, BackEndKind::kCpu);
    KernelChoice choice;
    try {
      ChooseKernel(bound, op.get(), kernels, inputs.data(), metas.data(), 1,
                   choice);
    } catch (const Error& error) {
      // The shapes are known by then, and the passes widen such inputs where
      // there is no kernel.
      if (error.code() != ErrorCode::kUnsupported ||
          std::ranges::none_of(inputs, IsNarrow))
        throw;
    }
    bool computes = choice.run != nullptr && !bound.info->has_side_effects;
    for (size_t i = 0; i < inputs.size(); ++i)
      computes &= bound.inputs[i].meta_only || HasElements(inputs[i]);
    for (size_t i = 0; i < outputs.size(); ++i) {
      computes &=
          !bound.outputs[i].dynamic && metas[i].numel() <= kMostShapeElements;
      if (!bound.outputs[i].dynamic) outputs[i].Borrow(metas[i], nullptr);
    }
    if (computes) Compute(op.get(), choice, inputs, outputs);
  }

  void Compute(const void* op, const KernelChoice& choice,
               const std::vector<const Tensor*>& inputs,
               std::vector<Tensor>& outputs) {
    std::vector<Tensor*> results;
    for (Tensor& output : outputs) {
      const TensorMeta meta = output;
      output = Tensor(meta.dtype(), meta.shape());
      output.set_lod(meta.lod());
      results.push_back(&output);
    }
    const Logger logger;
    KernelResources resources{device_.get(), &pool_, &logger};
    KernelContext context(inputs.data(), results.data(), resources);
    choice.Run(op, context);
  }

  std::vector<Tensor> values_;
  // By variable, the failure that kept it from being computed, or null.
  std::vector<Failure> failures_;
  ThreadPool pool_{1};
  std::unique_ptr<Device> device_ = CreateCpuDevice(pool_);
};

ShapeTrace::ShapeTrace(Graph& graph, std::vector<VarDesc> inputs)
    : inputs_(std::move(inputs)), variable_count_(inputs_.size()) {
  std::unordered_map<const Value*, int> numbers;
  for (int i = 0; i < std::ssize(inputs_); ++i)
    numbers[graph.FindRootValue(inputs_[i].name)] = i;
  const auto number = [&](const Value* value) {
    const auto [entry, is_new] = numbers.try_emplace(value, variable_count_);
    if (!is_new) return entry->second;
    ++variable_count_;
    if (const auto* tensor = value->constant())
      parameters_.emplace_back(entry->second, Outline(*tensor));
    if (value->kept) fetched_.push_back(entry->second);
    return entry->second;
  };
  const std::vector<Node*> nodes = graph.Nodes();
  ops_.reserve(nodes.size());
  std::unordered_map<const Node*, size_t> owners;
  for (const Node* node : nodes) {
    if (!node->blocks.empty()) owners[node] = ops_.size();
    Op& op = ops_.emplace_back(
        Op{node->bound, node->region->block_index, node->index});
    for (const Value* value : node->inputs) op.inputs.push_back(number(value));
    for (const Value* value : node->outputs)
      op.outputs.push_back(number(value));
    for (const Node* owner = node->region->owner; owner != nullptr;
         owner = owner->region->owner)
      ops_[owners[owner]].end = ops_.size();
  }
}

Error ShapeTrace::Explain(const LocatedError& error,
                          std::span<const Variable> inputs) const {
  // An operator of the file may have been expanded to several.
  const auto is_there = [&](const Op& op) {
    return op.block == error.block() && op.index == error.index();
  };
  auto op = std::ranges::find_if(
      ops_, [&](const Op& other) { return error.IsAbout(other.bound); });
  const bool is_unchanged = op != ops_.end();
  if (!is_unchanged) {
    const auto last = std::find_if(ops_.rbegin(), ops_.rend(), is_there);
    if (last == ops_.rend()) return error;
    op = std::prev(last.base());
  }
  std::vector<Tensor> values;
  for (const Variable& input : inputs) {
    const auto* tensor = input.GetIf<Tensor>();
    values.push_back(tensor != nullptr ? Outline(*tensor) : Tensor());
  }
  const size_t target = op - ops_.begin();
  // Nothing can cancel this, so it has a time of its own. A run that was
  // stopped is to end at once.
  const bool blames_inputs = error.code() == ErrorCode::kInvalidArgument ||
                             error.code() == ErrorCode::kUnsupported;
  const Deadline deadline =
      blames_inputs ? Deadline::clock::now() + std::chrono::milliseconds(500)
                    : Deadline();
  const Walk walk(*this, target, values, deadline);
  if (const Walk::Failure& failure = walk.target_failure;
      failure && failure->code() == error.code()) {
    if (error.code() != ErrorCode::kInvalidArgument) return *failure;
    return {
        error.code(),
        failure->what() + SuggestSizes(target, std::move(values), deadline)};
  }
  if (is_unchanged) return error;
  // In a loop, the walk knows only the shapes of the first iteration.
  return LocatedError(
      error.cause(), op->block, op->index, op->bound, [&](size_t i) {
        const TensorMeta& meta = walk.target_inputs[i];
        return meta.has_value() && op->block == 0 ? StrCat(meta) : "";
      });
}

std::string ShapeTrace::SuggestSizes(size_t target, std::vector<Tensor> values,
                                     Deadline deadline) const {
  const auto largest =
      std::ranges::max_element(values, {}, [](const Tensor& tensor) {
        return tensor.has_value() ? tensor.numel() : -1;
      });
  if (largest == values.end() || !largest->has_value() ||
      !largest->lod().empty())
    return "";
  const VarDesc& declared = inputs_[largest - values.begin()];
  const TensorMeta given = *largest;
  if (declared.dims && std::ssize(*declared.dims) != given.rank())
    return StrCat("; input '", declared.name, "' is ", given.shape(),
                  ", but is declared as ", *declared.dims);
  const auto fits = [&](const Shape& shape) {
    largest->Borrow({given.dtype(), shape}, nullptr);
    return Walk(*this, target, values, deadline).fits;
  };
  // Then the input's elements are at fault, and not its size.
  if (fits(given.shape())) return "";
  // This keeps the search to some tens of milliseconds.
  constexpr size_t kMostVisits = 40'000;
  const std::vector<Shape> shapes = FindNearbyShapes(
      given.shape(), declared.dims,
      std::clamp<size_t>(kMostVisits / ops_.size(), 12, 200), fits);
  if (shapes.empty()) return "";
  return StrCat("; input '", declared.name, "' is ", given.shape(),
                ", and would fit as ", shapes[0],
                shapes.size() > 1 ? StrCat(" or ", shapes[1]) : "");
}

}  // namespace paddle_ops
