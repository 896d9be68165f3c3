#include "tools/runner/inputs.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "paddle_ops/platform/path.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

std::optional<Ints> ParseInts(const std::string& text, char separator) {
  Ints values;
  for (const std::string& field : Split(text, separator)) {
    const auto [end, error] = std::from_chars(
        field.data(), field.data() + field.size(), values.emplace_back());
    if (error != std::errc() || *end != '\0') return std::nullopt;
  }
  return values;
}

// Users write 1x3x24x24, 1X3X24X24, 1,3,24,24, or a list as Python prints it.
std::optional<Ints> ParseShape(std::string text) {
  std::erase(text, ' ');
  if ((text.starts_with('[') && text.ends_with(']')) ||
      (text.starts_with('(') && text.ends_with(')')))
    text = text.substr(1, text.size() - (text.ends_with(",)") ? 3 : 2));
  std::ranges::replace_if(
      text, [](char c) { return c == 'x' || c == 'X' || c == '*'; }, ',');
  return ParseInts(text, ',');
}

Tensor Uniform(DType dtype, const Shape& shape, float low, float high,
               std::minstd_rand& random) {
  Tensor tensor(DType::kFloat32, shape);
  std::uniform_real_distribution<float> distribution(low, high);
  for (float& value : std::span(tensor.mutable_data<float>(), tensor.numel()))
    value = distribution(random);
  return tensor.Cast(dtype == DType::kUndefined ? DType::kFloat32 : dtype);
}

// Integers are ids, lengths or sizes, for all of which 1 is valid.
Tensor MakeUp(const VarDesc& declared, const Shape& shape) {
  std::minstd_rand random(1);
  const float low = IsInteger(declared.dtype) ? 1 : 0;
  Tensor tensor = Uniform(declared.dtype, shape, low, 1, random);
  if (declared.lod_level == 1) tensor.set_lod({{0, tensor.dim(0)}});
  return tensor;
}

// NumPy makes float64 and int64 unless it is told otherwise.
Tensor ConvertDefaultDType(const Tensor& tensor, const VarDesc& declared) {
  if (tensor.dtype() == DType::kFloat64 && IsFloat(declared.dtype))
    return tensor.Cast(declared.dtype);
  if (tensor.dtype() != DType::kInt64 || !IsInteger(declared.dtype))
    return tensor;
  Tensor narrow = tensor.Cast(declared.dtype);
  const Ints kept = narrow.ToVector<int64_t>();
  const auto [lost, original] =
      std::mismatch(kept.begin(), kept.end(), tensor.data<int64_t>());
  if (lost != kept.end())
    Fail(ErrorCode::kInvalidArgument, "input '", declared.name, "' is ",
         declared.dtype, ", in which ", *original, " does not fit");
  return narrow;
}

void ApplyLodFlag(std::map<std::string, Tensor>& inputs) {
  for (const std::string& entry : Split(FLAGS_lod, ';')) {
    if (entry.empty()) continue;
    const size_t colon = entry.rfind(':');
    const auto input = inputs.find(entry.substr(0, colon));
    Require(colon != std::string::npos && input != inputs.end(),
            "--lod=", entry,
            " must start with the name of a given input and a colon");
    Lod lod;
    for (const std::string& level : Split(entry.substr(colon + 1), '/')) {
      const std::optional<Ints> offsets = ParseInts(level, ',');
      Require(offsets.has_value(), "--lod: '", level,
              "' is not a list of offsets such as 0,3,7");
      lod.push_back(*offsets);
    }
    input->second.set_lod(std::move(lod));
  }
}

}  // namespace

std::map<std::string, Tensor> ReadInputs(const std::vector<VarDesc>& ports,
                                         const Strings& arguments,
                                         bool make_up) {
  std::map<std::string, Tensor> inputs;
  Strings names;
  for (const VarDesc& input : ports) names.push_back(input.name);
  for (const std::string& argument : arguments) {
    Require(argument.find('=') != std::string::npos, "'", argument,
            "' must be NAME=FILE.npy; the model's inputs are ", names);
    // Both a name and a path may contain '='.
    VarDesc declared{argument.substr(0, argument.find('='))};
    for (const VarDesc& input : ports) {
      if (argument.starts_with(input.name + "=") &&
          input.name.size() >= declared.name.size())
        declared = input;
    }
    const std::string value = argument.substr(declared.name.size() + 1);
    std::error_code error;
    const std::optional<Ints> dims =
        std::filesystem::is_regular_file(PathOf(value), error)
            ? std::nullopt
            : ParseShape(value);
    Require(make_up || !dims, "input '", declared.name,
            "' needs a .npy file, and there is none named '", value,
            "'; only bench makes up values for a shape");
    Require(!inputs.contains(declared.name), "input '", declared.name,
            "' is given twice");
    inputs[declared.name] =
        dims ? MakeUp(declared, Shape(*dims))
             : ConvertDefaultDType(LoadNpy(PathOf(value)), declared);
  }
  for (const VarDesc& input : ports) {
    if (!make_up || inputs.contains(input.name) || !input.dims) continue;
    Shape shape(*input.dims);
    if (shape.rank() > 0 && shape[0] < 0) shape[0] = 1;
    if (std::count(shape.begin(), shape.end(), -1) == 0)
      inputs[input.name] = MakeUp(input, shape);
  }
  ApplyLodFlag(inputs);
  return inputs;
}

std::map<std::string, Tensor> SetInputs(Predictor& predictor,
                                        const Strings& arguments,
                                        bool make_up) {
  std::map<std::string, Tensor> inputs =
      ReadInputs(predictor.inputs(), arguments, make_up);
  for (const auto& [name, tensor] : inputs) predictor.SetInput(name, tensor);
  return inputs;
}

ParameterMap MakeUpParameters(const Program& program) {
  std::set<std::string> positive;
  for (const BlockDesc& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      for (const char* slot : {"Variance", "Scale", "InScale"})
        positive.insert(op.Input(slot));
    }
  }
  std::minstd_rand random(1);
  ParameterMap parameters;
  for (const VarDesc& var : program.Parameters()) {
    Require(var.dims.has_value(), "parameter '", var.name,
            "' declares no shape");
    const Shape shape(*var.dims);
    const int64_t count = shape.NumElements();
    const int64_t fan_in = shape.rank() == 2               ? shape[0]
                           : shape.rank() > 2 && count > 0 ? count / shape[0]
                                                           : 100;
    const float bound =
        std::sqrt(3 / static_cast<float>(std::max<int64_t>(fan_in, 1)));
    const bool is_factor = positive.contains(var.name) || count == 1;
    parameters[var.name] = Uniform(var.dtype, shape, is_factor ? 0.8F : -bound,
                                   is_factor ? 1.2F : bound, random);
  }
  return parameters;
}

Model LoadFromFlags(const std::string& path) {
  if (!FLAGS_random_weights)
    return LoadModel(PathOf(path), PathOf(FLAGS_params));
  const ProgramFile file = LoadProgram(PathOf(path));
  return {file.program, MakeUpParameters(file.program),
          ModelSources(PathOf(path), file, PathOf(FLAGS_params))};
}

}  // namespace paddle_ops::runner
