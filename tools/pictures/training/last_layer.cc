#include "tools/pictures/training/last_layer.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

namespace paddle_ops::runner {
namespace {

using Json = nlohmann::ordered_json;

const OpDesc* WriterOf(const BlockDesc& main, const std::string& name,
                       const OpDesc* before) {
  const OpDesc* found = nullptr;
  for (const OpDesc* op = main.ops.data(); op != before; ++op)
    for (const auto& [slot, names] : op->outputs)
      if (std::ranges::count(names, name) > 0) found = op;
  return found;
}

// The operators from the first output back, for as long as they keep its shape.
// The last is the one that made that shape.
std::vector<const OpDesc*> Tail(const Program& program) {
  static const std::set<std::string> kKeepers = {
      "assign", "cast",    "dropout", "elementwise_add",
      "scale",  "sigmoid", "softmax"};
  const BlockDesc& main = program.blocks[0];
  std::vector<const OpDesc*> tail;
  for (const OpDesc* op = WriterOf(main, program.Fetches().at(0).name,
                                   main.ops.data() + main.ops.size());
       op != nullptr; op = WriterOf(main, op->Input("X"), op)) {
    tail.push_back(op);
    if (!kKeepers.contains(op->type)) break;
  }
  return tail;
}

struct LastLayer {
  // The parameters, and the axis on which each has the classes.
  std::map<std::string, int> axes;
  // The variables after it, which have them on their last.
  std::set<std::string> results;
};

LastLayer FindLastLayer(const Model& model, int64_t classes) {
  LastLayer layer;
  const std::vector<const OpDesc*> tail = Tail(model.program);
  const auto require = [&](bool is_known) {
    if (!is_known)
      Fail(ErrorCode::kUnsupported,
           "the classes can change only if the model ends in a linear layer "
           "with float32 weights, and perhaps a softmax; keep its ",
           classes, " classes");
  };
  const auto add = [&](const std::string& name, int axis) {
    const auto found = model.parameters.find(name);
    require(found != model.parameters.end());
    const auto& tensor = found->second.Get<Tensor>();
    require(tensor.dtype() == DType::kFloat32 && tensor.rank() > 0 &&
            tensor.dim(axis) == classes);
    layer.axes[name] = axis < 0 ? tensor.rank() + axis : axis;
  };
  require(!tail.empty());
  for (const OpDesc* op : tail) {
    for (const auto& [slot, names] : op->outputs)
      layer.results.insert(names.begin(), names.end());
    if (op->type == "elementwise_add") add(op->Input("Y"), -1);
  }
  const OpDesc& product = *tail.back();
  if (product.type == "fc") {
    add(product.Input("W"), -1);
    if (!product.Input("Bias").empty()) add(product.Input("Bias"), -1);
  } else {
    require(product.type == "mul" || product.type == "matmul" ||
            product.type == "matmul_v2");
    const bool is_transposed =
        product.Attr("transpose_Y", false) || product.Attr("trans_y", false);
    add(product.Input("Y"), is_transposed ? 0 : -1);
  }
  return layer;
}

// A new class starts as the mean of the old ones. Its logit is then never the
// largest, so the model reads as it did until it learns otherwise.
Tensor Rearranged(const Tensor& old, int axis, const Ints& origins) {
  Shape shape = old.shape();
  const int64_t count = std::exchange(shape[axis], std::ssize(origins));
  int64_t inner = 1;
  for (int i = axis + 1; i < old.rank(); ++i) inner *= shape[i];
  Tensor tensor(DType::kFloat32, shape);
  for (int64_t line = 0; line < old.numel() / count; ++line) {
    const int64_t outer = line / inner;
    const float* from =
        old.data<float>() + outer * count * inner + line % inner;
    float* to = tensor.mutable_data<float>() + outer * shape[axis] * inner +
                line % inner;
    double sum = 0;
    for (int64_t i = 0; i < count; ++i) sum += from[i * inner];
    for (int64_t i = 0; i < shape[axis]; ++i)
      to[i * inner] = origins[i] < 0 ? static_cast<float>(sum / count)
                                     : from[origins[i] * inner];
  }
  return tensor;
}

// Paddle checks the type of each value, so all that follow from the layer's
// parameters get the new size.
std::string ChangedPir(const std::string& text, const LastLayer& layer,
                       int64_t old_classes, int64_t classes) {
  Json file = Json::parse(text);
  std::set<int64_t> changed;
  const auto change = [&](Json& value, int axis) {
    changed.insert(value.at("%").get<int64_t>());
    Json& dims = value.at("TT").at("D").at(1);
    if (!dims.is_array() || dims.empty()) return;
    Json& dim = axis < 0 ? dims.back() : dims.at(axis);
    if (dim == old_classes) dim = classes;
  };
  for (Json& op :
       file.at("program").at("regions").at(0).at("blocks").at(0).at("ops")) {
    if (op.at("#") == "p") {
      const auto found = layer.axes.find(op.at("A").at(3).get<std::string>());
      if (found != layer.axes.end()) change(op.at("O"), found->second);
    } else if (std::ranges::any_of(op.at("I"), [&](const Json& input) {
                 return changed.contains(input.at("%").get<int64_t>());
               })) {
      for (Json& output : op.at("O")) change(output, -1);
    }
  }
  return file.dump();
}

}  // namespace

void ChangeClasses(int64_t old_classes, const Ints& origins, Model& model,
                   std::string& pir) {
  const int64_t classes = std::ssize(origins);
  bool moves_a_class = classes != old_classes;
  for (int64_t i = 0; i < classes; ++i) moves_a_class |= origins[i] != i;
  if (!moves_a_class) return;
  const LastLayer layer = FindLastLayer(model, old_classes);
  for (const auto& [name, axis] : layer.axes)
    model.parameters[name] =
        Rearranged(model.parameters[name].Get<Tensor>(), axis, origins);
  if (!pir.empty()) {
    pir = ChangedPir(pir, layer, old_classes, classes);
    model.program = ParseProgram(pir);
    return;
  }
  for (VarDesc& var : model.program.blocks[0].vars) {
    if (!var.dims || var.dims->empty()) continue;
    if (const auto found = layer.axes.find(var.name);
        found != layer.axes.end()) {
      var.dims->at(found->second) = classes;
    } else if (layer.results.contains(var.name) &&
               var.dims->back() == old_classes) {
      var.dims->back() = classes;
    }
  }
}

void RequireOneOfClasses(const Program& program) {
  for (const OpDesc* op : Tail(program))
    Require(op->type != "sigmoid",
            "--data trains a model to choose one class, and this one ends in a "
            "sigmoid; train it on .npy files with --loss=binary_cross_entropy");
}

}  // namespace paddle_ops::runner
