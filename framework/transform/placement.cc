#include "paddle_ops/framework/transform/placement.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "paddle_ops/framework/graph/rewriter.h"

namespace paddle_ops {
namespace {

// A constant of more elements is a weight, not a shape or a factor.
constexpr int64_t kLargestSmallConstant = 16;

// Only a hint: a step that meets another dtype says so and runs on the CPU.
DType LikelyDType(const Value* value) {
  for (int hops = 0; hops < 8; ++hops) {
    if (value->dtype() != DType::kUndefined) return value->dtype();
    if (value->writers.empty()) break;
    const Node& writer = *value->writers[0];
    if (writer.inputs.empty())
      return writer.desc.Attr("dtype", DType::kFloat32);
    value = writer.inputs[0];
  }
  return DType::kFloat32;
}

DType KernelDType(const Node& node) {
  const bool has_data = !node.inputs.empty() && !node.bound.IsAttrInput(0);
  return has_data ? LikelyDType(node.inputs[0]) : DType::kFloat32;
}

// Whether it makes a large tensor out of nothing but its attributes.
bool CreatesLargeTensor(const Node& node) {
  constexpr double kLargestHostFill = 4096;
  const auto shape = node.desc.attrs.find("shape");
  if (!node.inputs.empty() || shape == node.desc.attrs.end()) return false;
  double elements = 1;
  for (const int64_t dim : shape->second.ints)
    elements *= static_cast<double>(dim);
  return elements > kLargestHostFill;
}

class Placer {
 public:
  Placer(Graph& graph, BackEndKind back_end)
      : graph_(graph), back_end_(back_end), nodes_(graph.Nodes()) {}

  void Run() {
    FindShapeArithmetic();
    for (Node* node : nodes_) Choose(*node);
    KeepLightChainsOnHost();
    for (Node* node : nodes_) {
      if (MayLeaveDevice(*node) && CostsMoreCopiesOnDevice(*node))
        MoveToHost(*node);
    }
    for (Node* node : nodes_) InsertCopies(*node);
    for (Value& value : graph_.values()) {
      if (value.constant() != nullptr && value.readers.empty() && !value.kept)
        value.initial = Variable();
    }
  }

 private:
  // Integer work whose results the host needs: sizes, indices and counters.
  void FindShapeArithmetic() {
    std::vector<const Value*> wanted;
    for (const Node* node : nodes_) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (node->bound.IsReadOnHost(i) || !node->blocks.empty())
          wanted.push_back(node->inputs[i]);
      }
    }
    for (size_t next = 0; next < wanted.size(); ++next) {
      for (const Node* writer : wanted[next]->writers) {
        if (writer->inputs.empty() || writer->bound.inputs[0].meta_only ||
            IsFloat(LikelyDType(writer->inputs[0])) ||
            !shape_nodes_.insert(writer).second)
          continue;
        wanted.insert(wanted.end(), writer->inputs.begin(),
                      writer->inputs.end());
      }
    }
  }

  // Whether it is the model's data or a weight, and not derived from shapes
  // alone.
  bool IsData(const Value& value) const {
    if (const Tensor* constant = value.constant())
      return constant->numel() > kLargestSmallConstant;
    return value.fed || value.desc.persistable || data_.contains(&value);
  }

  // Whether the CPU has no kernel for it, as for most operators on halves.
  bool NeedsDevice(const Node& node) const {
    const DType dtype = KernelDType(node);
    return node.bound.info->HasKernel(back_end_, dtype) &&
           !node.bound.info->HasKernel(BackEndKind::kCpu, dtype);
  }

  void Choose(Node& node) {
    const OpInfo& info = *node.bound.info;
    bool reads_data = CreatesLargeTensor(node);
    bool reads_data_elements = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.bound.IsReadOnHost(i) || !IsData(*node.inputs[i])) continue;
      reads_data = true;
      reads_data_elements |= !node.bound.inputs[i].meta_only;
    }
    if (!node.bound.has_kernels) {
      node.host_reason = "control flow";
    } else if (!NeedsDevice(node)) {
      const DType dtype = KernelDType(node);
      const bool has_kernel = info.HasKernel(back_end_, dtype);
      if (shape_nodes_.contains(&node) ||
          (!reads_data && !info.prefers_device) ||
          (!reads_data_elements && !has_kernel)) {
        node.host_reason = "shapes and scalars";
      } else if (!has_kernel) {
        node.host_reason = StrCat("no device kernel for ", dtype);
      }
    }
    node.on_device = node.host_reason.empty();
    if (node.on_device || reads_data_elements)
      data_.insert(node.outputs.begin(), node.outputs.end());
  }

  bool MayLeaveDevice(const Node& node) const {
    return node.on_device && !node.bound.info->prefers_device &&
           !NeedsDevice(node);
  }
  static void MoveToHost(Node& node) {
    node.on_device = false;
    node.host_reason = "fewer copies";
  }

  // An operator that even takes bools only moves or pairs elements, which costs
  // less than a copy. All of those leave the device, and then each that has a
  // neighbour there goes back.
  void KeepLightChainsOnHost() {
    std::vector<Node*> unsettled;
    for (Node* node : nodes_) {
      if (!MayLeaveDevice(*node) ||
          !node->bound.info->HasKernel(BackEndKind::kCpu, DType::kBool))
        continue;
      MoveToHost(*node);
      unsettled.push_back(node);
    }
    std::unordered_set<const Node*> moved(unsettled.begin(), unsettled.end());
    while (!unsettled.empty()) {
      Node& node = *unsettled.back();
      unsettled.pop_back();
      if (!moved.contains(&node) || CostsMoreCopiesOnDevice(node)) continue;
      moved.erase(&node);
      node.on_device = true;
      node.host_reason.clear();
      for (const Value* value : node.inputs)
        std::ranges::copy(value->writers, std::back_inserter(unsettled));
      for (const Value* value : node.outputs)
        std::ranges::copy(value->readers, std::back_inserter(unsettled));
    }
  }

  static bool IsWrittenOnHost(const Value& value) {
    return std::all_of(value.writers.begin(), value.writers.end(),
                       [](const Node* writer) {
                         return writer->bound.has_kernels && !writer->on_device;
                       });
  }
  // On the stream of the task that reads it.
  static bool IsWrittenOnDevice(const Value& value) {
    return !value.fed && !value.desc.persistable && !value.crosses_tasks &&
           !value.writers.empty() &&
           std::all_of(value.writers.begin(), value.writers.end(),
                       [](const Node* writer) { return writer->on_device; });
  }

  // A node between operators that only the CPU has.
  static bool CostsMoreCopiesOnDevice(const Node& node) {
    const auto is_host_result = [](const Value* value) {
      return value->constant() != nullptr ||
             (!value->writers.empty() && IsWrittenOnHost(*value));
    };
    const auto is_host_operand = [](const Value* value) {
      return std::all_of(
          value->readers.begin(), value->readers.end(), [](const Node* reader) {
            return reader->bound.has_kernels && !reader->on_device;
          });
    };
    return std::all_of(node.inputs.begin(), node.inputs.end(),
                       is_host_result) &&
           std::all_of(node.outputs.begin(), node.outputs.end(),
                       is_host_operand);
  }

  Value& CopyOf(Value& value, Node& reader, bool to_device) {
    const bool is_constant = value.constant() != nullptr;
    Value*& copy =
        copies_[{&value, is_constant ? nullptr : reader.region, to_device}];
    if (copy != nullptr &&
        (is_constant ||
         Rewriter::IsUnchangedBetween(value, *copy->writers[0], reader)))
      return *copy;
    copy = &graph_.NewValue(*reader.region, value.name());
    if (is_constant) {
      copy->initial = value.initial;
      copy->is_device_constant = true;
    } else {
      Node& node = graph_.InsertBefore(
          reader, {to_device ? "@copy_to_device" : "@copy_to_host",
                   {{"X", {value.name()}}},
                   {{"Out", {copy->name()}}}});
      node.on_device = to_device;
      if (!to_device) node.host_reason = "copy";
    }
    return *copy;
  }

  // Operators on whole variables take a tensor from either place.
  void InsertCopies(Node& node) {
    for (size_t i = 0; node.bound.has_kernels && i < node.inputs.size(); ++i) {
      Value& value = *node.inputs[i];
      const bool to_device = node.on_device && !node.bound.IsReadOnHost(i);
      if (node.bound.inputs[i].meta_only ||
          (to_device ? IsWrittenOnDevice(value) : IsWrittenOnHost(value)))
        continue;
      node.inputs[i] = &CopyOf(value, node, to_device);
      node.inputs[i]->readers.push_back(&node);
      value.readers.erase(
          std::find(value.readers.begin(), value.readers.end(), &node));
    }
  }

  Graph& graph_;
  BackEndKind back_end_;
  std::vector<Node*> nodes_;
  std::unordered_set<const Node*> shape_nodes_;
  std::unordered_set<const Value*> data_;
  std::map<std::tuple<const Value*, const Region*, bool>, Value*> copies_;
};

}  // namespace

void PlaceNodes(Graph& graph, PlaceKind kind) {
  Placer(graph, BackEndOf(kind)).Run();
}

}  // namespace paddle_ops
