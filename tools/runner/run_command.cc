#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <map>
#include <numeric>
#include <string>

#include "paddle_ops/platform/path.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"
#include "tools/runner/output_files.h"

namespace paddle_ops::runner {
namespace {

std::string Summarize(const Tensor& tensor) {
  if (IsComplex(tensor.dtype())) {
    const Tensor parts = Tensor::Borrowing(
        RealOf(tensor.dtype()), {tensor.numel(), 2}, tensor.raw_data());
    return "parts " + Summarize(parts);
  }
  constexpr size_t kListed = 8;
  const Reals values = tensor.ToVector<double>();
  if (values.size() <= kListed) {
    if (tensor.dtype() == DType::kFloat64) return StrCat(values);
    return IsFloat(tensor.dtype()) ? StrCat(tensor.ToVector<float>())
                                   : StrCat(tensor.ToVector<int64_t>());
  }
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) /
                      static_cast<double>(values.size());
  const auto nans =
      std::count_if(values.begin(), values.end(),
                    [](double value) { return std::isnan(value); });
  if (nans > 0) return StrCat(nans, " of ", values.size(), " values are NaN");
  return StrCat("min ", static_cast<float>(*low), " max ",
                static_cast<float>(*high), " mean ", static_cast<float>(mean));
}

std::string Describe(const Tensor& tensor) {
  if (!tensor.has_value()) return "no value";
  return StrCat(tensor.dtype(), " ", tensor.shape(),
                tensor.lod().empty() ? "" : StrCat(" lod ", tensor.lod()), " ",
                Summarize(tensor));
}

std::string Describe(const Variable& value) {
  if (const auto* tensor = value.GetIf<Tensor>()) return Describe(*tensor);
  if (const auto* places = value.GetIf<PlaceList>())
    return StrCat(value.kind(), " ", *places);
  if (const auto* array = value.GetIf<TensorArray>())
    return StrCat(value.kind(), " of ", array->size());
  if (const auto* channel = value.GetIf<Channel>())
    return StrCat(value.kind(), " of ", channel->element_kind(), ", capacity ",
                  channel->capacity());
  return StrCat(value);
}

void SaveOutputs(const Predictor& predictor, const InputFiles& inputs) {
  std::map<std::string, Tensor> files;
  for (size_t i = 0; i < predictor.outputs().size(); ++i) {
    const Variable& value = predictor.OutputVariable(i);
    if (const auto* array = value.GetIf<TensorArray>()) {
      for (size_t k = 0; k < array->size(); ++k)
        files[StrCat(i, "_", k, ".npy")] = (*array)[k];
    } else {
      files[StrCat(i, ".npy")] =
          value.has_value() ? predictor.Output(i) : Tensor();
    }
  }
  // As in Paddle, what the run left without a value is fetched as shape [0].
  for (auto& [name, tensor] : files) {
    if (!tensor.has_value()) tensor = Tensor(DType::kFloat32, {0});
  }
  OutputFolder(PathOf(FLAGS_output_dir), true).ReplaceArrays(files, inputs);
}

void RunAndReport(Model model, const Options& options,
                  const Strings& arguments) {
  const InputFiles inputs(model.sources, arguments);
  Predictor predictor(std::move(model), options);
  SetInputs(predictor, {arguments.begin() + 1, arguments.end()}, false);
  Profiler profiler;
  try {
    predictor.Run(RunOptionsFromFlags(profiler));
  } catch (const Error& error) {
    // A reader's end is how a program that loops over its data stops.
    ReportProfile(profiler, error.code() == ErrorCode::kEndOfData);
    if (error.code() == ErrorCode::kEndOfData && predictor.outputs().empty())
      return;
    throw;
  }
  if (!FLAGS_output_dir.empty()) SaveOutputs(predictor, inputs);
  for (size_t i = 0; i < predictor.outputs().size(); ++i) {
    std::cout << predictor.outputs()[i].name << ": "
              << Describe(predictor.OutputVariable(i)) << '\n';
  }
  ReportProfile(profiler, true);
}

}  // namespace

void RunCommand(const Strings& arguments) {
  Require(!arguments.empty(),
          "usage: paddle-ops run MODEL [NAME=FILE.npy ...]");
  RunAndReport(LoadFromFlags(arguments[0]), OptionsFromFlags(), arguments);
}

void GradCommand(const Strings& arguments) {
  Require(!arguments.empty() && !FLAGS_wrt.empty(),
          "usage: paddle-ops grad MODEL [NAME=FILE.npy ...] --wrt=A,B "
          "[--loss=NAME]");
  Model model = LoadFromFlags(arguments[0]);
  const std::vector<VarDesc> fetches = model.program.Fetches();
  Require(!FLAGS_loss.empty() || !fetches.empty(),
          "the model has no output; give --loss");
  Options options = OptionsFromFlags();
  const Strings gradients = AppendBackward(
      model.program, FLAGS_loss.empty() ? fetches[0].name : FLAGS_loss,
      Split(FLAGS_wrt, ','), {.dense = true});
  options.fetch.insert(options.fetch.begin(), gradients.begin(),
                       gradients.end());
  RunAndReport(std::move(model), options, arguments);
}

void ConvertCommand(const Strings& arguments) {
  Require(arguments.size() == 2, "usage: paddle-ops convert MODEL OUTPUT");
  const Model model = LoadFromFlags(arguments[0]);
  const std::filesystem::path output = ProgramPathFor(PathOf(arguments[1]));
  SaveWithoutRivals(model, output, {.replace = FLAGS_force});
  ReportPaddleGaps(model.program);
  std::cout << StrCat(output) << '\n';
}

}  // namespace paddle_ops::runner
