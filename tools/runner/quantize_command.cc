#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <map>
#include <span>
#include <vector>

#include "paddle_ops/platform/path.h"
#include "tools/runner/calibration.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"
#include "tools/runner/output_files.h"
#include "tools/runner/quantized_model.h"

namespace paddle_ops::runner {
namespace {

// Each layer is tried alone on this many samples.
constexpr size_t kRankingSamples = 16;

// Finds how many layers can be int8. It borrows the model and the samples.
class LayerChooser {
 public:
  LayerChooser(const Model& model, std::span<const Sample> samples)
      : model_(model), samples_(samples), answers_(RunSamples(model, samples)) {
    for (const std::vector<Tensor>& outputs : answers_) {
      for (const Tensor& output : outputs)
        Require(std::ranges::none_of(
                    output.ToVector<double>(),
                    [](double value) { return std::isnan(value); }),
                "a sample makes an output of the float model NaN");
    }
  }

  Reals Errors(std::span<const QuantizableLayer> layers,
               size_t most_samples = SIZE_MAX) const {
    return RelativeErrors(
        RunSamples(WithQuantizedLayers(model_, layers),
                   samples_.first(std::min(most_samples, samples_.size()))),
        answers_);
  }

  // Moves the layers that hurt most for their work to the end, and returns the
  // count of those before them.
  size_t Choose(std::vector<QuantizableLayer>& layers) const {
    const auto fits = [&](size_t count) {
      return std::ranges::max(Errors(std::span(layers).first(count))) <=
             FLAGS_max_error;
    };
    if (fits(layers.size())) return layers.size();
    // The errors of layers are nearly independent, so their squares add up.
    std::map<size_t, double> harms;
    for (const QuantizableLayer& layer : layers) {
      const double error =
          std::ranges::max(Errors({&layer, 1}, kRankingSamples));
      harms[layer.op] = error * error / layer.work;
    }
    std::ranges::stable_sort(layers, {}, [&](const QuantizableLayer& layer) {
      return harms[layer.op];
    });
    size_t good = 0;
    for (size_t bad = layers.size(); bad - good > 1;) {
      const size_t middle = (good + bad) / 2;
      (fits(middle) ? good : bad) = middle;
    }
    return good;
  }

 private:
  const Model& model_;
  std::span<const Sample> samples_;
  Answers answers_;
};

void Report(const Model& model, std::span<const QuantizableLayer> layers,
            size_t count, const Reals& errors) {
  double work[2] = {};
  for (size_t i = 0; i < layers.size(); ++i) work[i < count] += layers[i].work;
  std::cout << std::fixed << std::setprecision(0) << "int8: " << count << " of "
            << layers.size() << " layers, with "
            << 100 * work[1] / (work[0] + work[1]) << "% of their arithmetic\n";
  for (const QuantizableLayer& layer : layers.subspan(count))
    std::cout << "left in float: " << layer.weight << '\n';
  Strings names = OptionsFromFlags().fetch;
  for (const VarDesc& output : model.program.Fetches())
    names.push_back(output.name);
  for (size_t i = 0; i < errors.size(); ++i)
    std::cout << "error of " << names[i] << ": " << std::setprecision(4)
              << errors[i] << '\n';
}

}  // namespace

void QuantizeCommand(const Strings& arguments) {
  Require(arguments.size() >= 3,
          "usage: paddle-ops quantize MODEL OUTPUT NAME=FILE.npy ...");
  Require(FLAGS_max_error > 0, "--max_error must be positive");
  const Model model = LoadFromFlags(arguments[0]);
  const Strings files(arguments.begin() + 2, arguments.end());
  const InputFiles inputs(model.sources, files);
  const std::filesystem::path output = ProgramPathFor(PathOf(arguments[1]));
  inputs.RequireApart(output);
  inputs.RequireApart(
      std::filesystem::path(output).replace_extension(".pdiparams"));
  Require(FLAGS_force || !std::filesystem::exists(output), "'", output,
          "' exists; --force replaces it");
  const std::vector<VarDesc> ports = model.program.Feeds();
  const std::vector<Sample> samples =
      CutIntoSamples(ReadInputs(ports, files, false), ports);
  Require(!model.program.Fetches().empty(), "the model has no output");

  std::vector<QuantizableLayer> layers = FindQuantizableLayers(model);
  if (!layers.empty()) Calibrate(model, samples, layers);
  Require(!layers.empty(),
          "no convolution or product of the main block has float32 weights and "
          "at least 16 input channels that the samples reach");
  const LayerChooser chooser(model, samples);
  const size_t count = chooser.Choose(layers);
  Require(count > 0,
          "no layer can be int8 within --max_error=", FLAGS_max_error,
          "; raise it, or judge by other variables with --fetch");
  const auto chosen = std::span(layers).first(count);
  const Reals errors = chooser.Errors(chosen);
  SaveWithoutRivals(WithQuantizedLayers(model, chosen), output,
                    {.replace = FLAGS_force});
  Report(model, layers, count, errors);
  ReportPaddleGaps(model.program);
  std::cout << StrCat(output) << '\n';
}

}  // namespace paddle_ops::runner
