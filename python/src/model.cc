#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "paddle_ops/framework/io/model_io.h"
#include "paddle_ops/framework/op/registry.h"
#include "paddle_ops/framework/training/backward.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

namespace fs = std::filesystem;

Model Parse(const nb::bytes& program, const nb::bytes& parameters) {
  std::string text(program.c_str(), program.size());
  const std::string_view records(parameters.c_str(), parameters.size());
  const ReleasedGil released;
  return ParseModel(std::move(text), records);
}

nb::dict CopyParameters(const Model& model) {
  nb::dict parameters;
  for (const auto& [name, value] : model.parameters)
    parameters[ToText(name)] = ToPython(value);
  return parameters;
}

// Returns the model with a backward pass, and the names of the gradients.
std::pair<Model, Strings> WithBackward(const Model& forward,
                                       const std::string& loss,
                                       const Strings& wrt) {
  Model model = forward;
  Strings gradients = AppendBackward(model.program, loss, wrt, {.dense = true});
  return {std::move(model), std::move(gradients)};
}

nb::dict Inspect(const fs::path& path) {
  static constexpr std::array kFormats = {"protobuf", "pbtxt", "pir"};
  const ProgramFile file = WithoutGil([&] { return LoadProgram(path); });
  const Program& program = file.program;
  nb::list types;
  for (const BlockDesc& block : program.blocks) {
    for (const OpDesc& op : block.ops) types.append(ToText(op.type));
  }
  nb::list unsupported;
  for (const std::string& type : OpRegistry::Global().Unsupported(program))
    unsupported.append(ToText(type));
  nb::dict facts;
  facts["format"] = kFormats[static_cast<int>(file.format)];
  facts["blocks"] = program.blocks.size();
  facts["parameters"] = program.Parameters().size();
  facts["inputs"] = DescribePorts(program.Feeds());
  facts["outputs"] = DescribePorts(program.Fetches());
  facts["ops"] = types;
  facts["unsupported_ops"] = unsupported;
  return facts;
}

}  // namespace

void BindModel(nb::module_& module) {
  const nb::call_guard<ReleasedGil> without_gil;
  nb::class_<Model>(module, "Model")
      .def("inputs",
           [](const Model& model) {
             return DescribePorts(model.program.Feeds());
           })
      .def("outputs",
           [](const Model& model) {
             return DescribePorts(model.program.Fetches());
           })
      .def("sources",
           [](const Model& model) {
             return std::vector<fs::path>(model.sources.begin(),
                                          model.sources.end());
           })
      .def("parameters", CopyParameters)
      .def("with_backward", WithBackward, without_gil)
      .def(
          "save",
          [](const Model& model, const fs::path& path, bool replace,
             const fs::path& copy_program) {
            SaveModel(model, path, {replace, copy_program});
          },
          without_gil);
  module.def("load_model", LoadModel, without_gil);
  module.def("parse_model", Parse);
  module.def("inspect", Inspect);
}

}  // namespace paddle_ops::python
