#include "paddle_ops/framework/training/channel_chains.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/training/gradient_flow.h"

namespace paddle_ops {

namespace {

class ChainFinder {
 public:
  ChainFinder(Model& model, const Strings& trained, const std::string& loss)
      : model_(model), trained_(trained) {
    for (BlockDesc& block : model.program.blocks) {
      const bool is_main = &block == model.program.blocks.data();
      for (OpDesc& op : block.ops) {
        OpDesc* own = is_main ? &op : nullptr;
        ForEachRead(
            op, [&](std::string& name) { uses_[name].readers.push_back(own); });
        ForEachWrite(
            op, [&](std::string& name) { uses_[name].writers.push_back(own); });
      }
      for (const VarDesc& var : block.vars) uses_[var.name].declared = &var;
    }
    // A model that was exported with gradients off has the flag everywhere.
    honours_stop_gradient_ = !uses_[loss].declared->stop_gradient;
  }

  // The operators that it replaces lose their types.
  void FuseAfter(const OpDesc& conv) {
    const Tensor* filter = Parameter(conv.Input("Filter"));
    if (filter == nullptr || filter->rank() != 4 ||
        conv.Attr<std::string>("data_format", "") == "NHWC")
      return;
    channels_ = filter->dim(0);
    is_trained_ = IsTrained(conv.Input("Filter"));
    std::string result = conv.Output("Output");
    fused_ = {"@channel_chain", {{"X", {result}}}};
    signs_.clear();
    std::vector<OpDesc*> chain;
    for (OpDesc* next = SoleReader(result);
         next != nullptr && Absorb(*next, result); next = SoleReader(result)) {
      chain.push_back(next);
      result = next->Output(next->type == "batch_norm" ? "Y" : "Out");
    }
    if (signs_.empty() || !is_trained_) return;
    fused_.outputs["Out"] = {result};
    fused_.attrs["signs"] = signs_;
    fused_.attrs.emplace("inner_count", std::ssize(signs_));
    for (OpDesc* op : chain) op->type.clear();
    *chain.back() = std::move(fused_);
  }

 private:
  // An operator outside the main block is null.
  struct Uses {
    std::vector<OpDesc*> readers;
    std::vector<OpDesc*> writers;
    const VarDesc* declared = nullptr;
  };

  bool IsTrained(const std::string& name) const {
    return std::binary_search(trained_.begin(), trained_.end(), name);
  }
  // Null unless it is a float32 parameter.
  const Tensor* Parameter(const std::string& name) const {
    const auto found = model_.parameters.find(name);
    const Tensor* tensor = found != model_.parameters.end()
                               ? found->second.GetIf<Tensor>()
                               : nullptr;
    return tensor != nullptr && tensor->dtype() == DType::kFloat32 ? tensor
                                                                   : nullptr;
  }
  OpDesc* SoleReader(const std::string& name) {
    const Uses& own = uses_[name];
    const bool is_kept =
        own.declared != nullptr &&
        (own.declared->persistable ||
         (own.declared->stop_gradient && honours_stop_gradient_));
    return own.readers.size() == 1 && own.writers.size() == 1 && !is_kept &&
                   std::greater<>()(own.readers[0], own.writers[0])
               ? own.readers[0]
               : nullptr;
  }

  // Whether it is a parameter that nothing writes, perhaps reshaped, with one
  // value or one for each channel.
  bool SuitsChannels(std::string name, int axis) {
    Ints dims;
    const Uses& own = uses_[name];
    const bool is_reshaped = own.writers.size() == 1 &&
                             own.writers[0] != nullptr &&
                             own.writers[0]->type == "reshape2" &&
                             own.declared != nullptr && own.declared->dims;
    if (is_reshaped) {
      dims = *own.declared->dims;
      name = own.writers[0]->Input("X");
    }
    const Tensor* tensor = Parameter(name);
    if (tensor == nullptr || !uses_[name].writers.empty()) return false;
    if (!is_reshaped)
      dims.assign(tensor->shape().begin(), tensor->shape().end());
    const auto rank = static_cast<int>(dims.size());
    const int first = axis == -1 ? 4 - rank : axis;
    if (first < 0 || first + rank > 4 ||
        (tensor->numel() != 1 &&
         (tensor->numel() != channels_ || first > 1 || first + rank < 2 ||
          dims[1 - first] != channels_)))
      return false;
    is_trained_ |= IsTrained(name);
    return true;
  }
  void AddOperand(char sign, const std::string& name) {
    signs_ += sign;
    fused_.inputs["Operands"].push_back(name);
  }

  bool Absorb(const OpDesc& op, const std::string& in) {
    if (op.Attr("use_mkldnn", false) || op.Attr("use_onednn", false))
      return false;
    const bool is_activated = fused_.attrs.contains("activation");
    if (op.type == "elementwise_add" || op.type == "elementwise_mul") {
      const std::string& other = op.Input(op.Input("X") == in ? "Y" : "X");
      if (!SuitsChannels(other, op.Attr("axis", -1))) return false;
      AddOperand(op.type == "elementwise_add" ? '+' : '*', other);
      return true;
    }
    if (is_activated || op.Input("X") != in) return false;
    if (op.type == "batch_norm") {
      const bool is_fixed = op.Attr("use_global_stats", false) ||
                            (op.Attr("is_test", false) &&
                             !op.Attr("trainable_statistics", false));
      if (!signs_.empty() || !is_fixed ||
          op.Attr<std::string>("data_layout", "") == "NHWC" ||
          Parameter(op.Input("Mean")) == nullptr ||
          Parameter(op.Input("Variance")) == nullptr ||
          !SuitsChannels(op.Input("Scale"), 1) ||
          !SuitsChannels(op.Input("Bias"), 1))
        return false;
      for (const char* slot : {"Mean", "Variance"})
        fused_.inputs[slot] = {op.Input(slot)};
      fused_.attrs["epsilon"] = op.Attr("epsilon", 1e-5F);
      AddOperand('*', op.Input("Scale"));
      AddOperand('+', op.Input("Bias"));
      return true;
    }
    if ((op.type != "relu" && op.type != "relu6" && op.type != "hard_swish") ||
        op.Attr("threshold", 6.0) != 6 || op.Attr("scale", 6.0) != 6 ||
        op.Attr("offset", 3.0) != 3)
      return false;
    fused_.attrs["activation"] = op.type;
    fused_.attrs["inner_count"] = std::ssize(signs_);
    return true;
  }

  Model& model_;
  const Strings& trained_;
  std::map<std::string, Uses> uses_;
  bool honours_stop_gradient_ = true;
  // Of the chain at hand.
  int64_t channels_ = 0;
  bool is_trained_ = false;
  OpDesc fused_;
  std::string signs_;
};

}  // namespace

void FuseChannelChains(Model& model, const Strings& trained,
                       const std::string& loss) {
  std::vector<OpDesc>& ops = model.program.blocks[0].ops;
  ChainFinder finder(model, trained, loss);
  for (const OpDesc& op : ops) {
    if (op.type == "conv2d" || op.type == "depthwise_conv2d")
      finder.FuseAfter(op);
  }
  std::erase_if(ops, [](const OpDesc& op) { return op.type.empty(); });
}

}  // namespace paddle_ops
