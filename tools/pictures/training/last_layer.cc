#include "tools/pictures/training/last_layer.h"

#include <algorithm>
#include <cmath>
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

int64_t StrideOf(const Tensor& tensor, int axis) {
  int64_t stride = 1;
  for (int i = axis + 1; i < tensor.rank(); ++i) stride *= tensor.dim(i);
  return stride;
}

// A new class starts as the mean of the old ones. Its logit is then never the
// largest, so the model reads as it did until it learns otherwise.
Tensor Rearranged(const Tensor& old, int axis, const Ints& origins) {
  Shape shape = old.shape();
  const int64_t count = std::exchange(shape[axis], std::ssize(origins));
  const int64_t inner = StrideOf(old, axis);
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

void Redeclare(BlockDesc& main, const LastLayer& layer, int64_t old_classes,
               int64_t classes) {
  for (VarDesc& var : main.vars) {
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

// Multiplies each class's weights by its factor to this power.
void Rescale(Variable& parameter, int axis, const Reals& factors, int power) {
  Tensor tensor = parameter.Get<Tensor>();
  const int64_t inner = StrideOf(tensor, axis);
  float* values = tensor.mutable_data<float>();
  for (int64_t i = 0; i < tensor.numel(); ++i)
    values[i] *= static_cast<float>(
        std::pow(factors[i / inner % factors.size()], power));
  parameter = std::move(tensor);
}

}  // namespace

ClassChange::ClassChange(Model model, std::string pir, int64_t old_classes,
                         const Ints& origins, const std::string& optimizer)
    : model_(std::move(model)), pir_(std::move(pir)) {
  // A power of two changes no bit of a weight but its exponent. The factor
  // multiplies the gradient as well as the step, and only Adam undoes the
  // first.
  const double new_class_factor = optimizer.starts_with("adam") ? 32 : 4;
  const int64_t classes = std::ssize(origins);
  bool moves_a_class = classes != old_classes;
  for (int64_t i = 0; i < classes; ++i) {
    moves_a_class |= origins[i] != i;
    factors_.push_back(origins[i] < 0 ? new_class_factor : 1);
  }
  if (!moves_a_class) return;
  const LastLayer layer = FindLastLayer(model_, old_classes);
  if (std::ranges::count(origins, -1) > 0) axes_ = layer.axes;
  for (const auto& [name, axis] : layer.axes)
    model_.parameters[name] =
        Rearranged(model_.parameters[name].Get<Tensor>(), axis, origins);
  if (pir_.empty()) {
    Redeclare(model_.program.blocks[0], layer, old_classes, classes);
  } else {
    pir_ = ChangedPir(pir_, layer, old_classes, classes);
    model_.program = ParseProgram(pir_);
  }
}

Strings ClassChange::GrownParameters() const {
  Strings names;
  for (const auto& [name, axis] : axes_) names.push_back(name);
  return names;
}

Model ClassChange::ToTrain() const {
  Model model = model_;
  std::vector<OpDesc>& ops = model.program.blocks[0].ops;
  for (const auto& [name, axis] : axes_) {
    Rescale(model.parameters[name], axis, factors_, -1);
    const std::string factors = name + "@FACTORS";
    const std::string whole = name + "@WHOLE";
    auto first_reader = ops.end();
    for (auto op = ops.begin(); op != ops.end(); ++op) {
      for (auto& [slot, names] : op->inputs) {
        if (std::ranges::count(names, name) > 0)
          first_reader = std::min(first_reader, op);
        std::ranges::replace(names, name, whole);
      }
    }
    ops.insert(
        first_reader,
        {{"assign_value",
          {},
          {{"Out", {factors}}},
          {{"shape", Ints{std::ssize(factors_)}}, {"fp32_values", factors_}}},
         {"elementwise_mul",
          {{"X", {name}}, {"Y", {factors}}},
          {{"Out", {whole}}},
          {{"axis", axis}}}});
  }
  return model;
}

Model ClassChange::FromTrained(Model trained) const {
  trained.program = model_.program;
  for (const auto& [name, axis] : axes_)
    Rescale(trained.parameters[name], axis, factors_, 1);
  return trained;
}

void RequireOneOfClasses(const Program& program) {
  for (const OpDesc* op : Tail(program))
    Require(op->type != "sigmoid",
            "--data trains a model to choose one class, and this one ends in a "
            "sigmoid; train it on .npy files with --loss=binary_cross_entropy");
}

}  // namespace paddle_ops::runner
