#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/paddle_infer/port.h"
#include "paddle_ops/framework/api/version.h"
#include "paddle_ops/framework/core/release.h"
#include "paddle_ops/framework/io/model_io.h"

namespace paddle_infer {
namespace {

using paddle_ops::Require;
using Ports = std::vector<paddle_ops::VarDesc>;

paddle_ops::Model ModelOf(const Config& config) {
  const std::string& program = config.prog_file();
  const std::string& parameters = config.params_file();
  if (config.model_from_memory())
    return paddle_ops::ParseModel(program, parameters);
  const std::filesystem::path folder = config.model_dir();
  Require(!program.empty() || !folder.empty(), "the Config names no model");
  std::error_code ignored;
  for (const char* name : {"__model__.json", "__model__"}) {
    if (!folder.empty() && std::filesystem::exists(folder / name, ignored))
      return paddle_ops::LoadModel(folder / name,
                                   program.empty() ? parameters : "");
  }
  if (program.empty()) return paddle_ops::LoadModel(folder, parameters);
  if (std::filesystem::is_directory(program, ignored))
    return paddle_ops::LoadModel(std::filesystem::path(program) / parameters);
  return paddle_ops::LoadModel(program, parameters);
}

paddle_ops::Options OptionsOf(const Config& config) {
  return {
      .threads = std::clamp(config.cpu_math_library_num_threads(), 1,
                            paddle_ops::AvailableCpus()),
      .place = paddle_ops::ParsePlace(
          config.use_gpu() ? paddle_ops::StrCat("cuda:", config.gpu_device_id())
                           : "cpu"),
      .optimize = config.ir_optim(),
      .precision = config.mkldnn_bfloat16_enabled()
                       ? paddle_ops::Precision::kBfloat16
                       : paddle_ops::Precision::kFloat32};
}

std::vector<std::string> Names(const Ports& ports) {
  std::vector<std::string> names;
  for (const auto& port : ports) names.push_back(port.name);
  return names;
}

std::map<std::string, std::vector<int64_t>> Shapes(const Ports& ports) {
  std::map<std::string, std::vector<int64_t>> shapes;
  for (const auto& port : ports)
    shapes[port.name] = port.dims.value_or(paddle_ops::Ints());
  return shapes;
}

std::map<std::string, DataType> Types(const Ports& ports) {
  std::map<std::string, DataType> types;
  for (const auto& port : ports) types[port.name] = ToDataType(port.dtype);
  return types;
}

}  // namespace

struct Predictor::State {
  using PortMap = std::map<std::string, Tensor::Port>;

  State(paddle_ops::Predictor own, bool profiled)
      : predictor(std::move(own)),
        profiler(profiled ? std::make_unique<paddle_ops::Profiler>()
                          : nullptr) {
    for (const auto& input : predictor.inputs())
      inputs.insert({input.name, {turn, input}});
    for (const auto& output : predictor.outputs())
      outputs.insert({output.name, {turn, output, &predictor}});
  }

  static std::unique_ptr<Tensor> Handle(PortMap& ports, const std::string& name,
                                        const char* side) {
    const auto found = ports.find(name);
    if (found == ports.end())
      paddle_ops::Fail(paddle_ops::ErrorCode::kNotFound, "the model has no ",
                       side, " '", name, "'");
    return std::unique_ptr<Tensor>(new Tensor(&found->second));
  }

  paddle_ops::Predictor predictor;
  std::unique_ptr<paddle_ops::Profiler> profiler;
  paddle_ops::ForkSafeMutex turn;
  PortMap inputs;
  PortMap outputs;
};

Predictor::Predictor(const Config& config)
    : state_(std::make_unique<State>(
          paddle_ops::Predictor(ModelOf(config), OptionsOf(config)),
          config.profile_enabled())) {}

Predictor::Predictor(std::unique_ptr<State> state) : state_(std::move(state)) {}

Predictor::~Predictor() {
  if (state_->profiler && !state_->profiler->tracks().empty())
    std::ofstream("profile.log") << state_->profiler->SummaryTable();
}

std::vector<std::string> Predictor::GetInputNames() {
  return Names(state_->predictor.inputs());
}
std::vector<std::string> Predictor::GetOutputNames() {
  return Names(state_->predictor.outputs());
}
std::map<std::string, std::vector<int64_t>> Predictor::GetInputTensorShape() {
  return Shapes(state_->predictor.inputs());
}
std::map<std::string, std::vector<int64_t>> Predictor::GetOutputTensorShape() {
  return Shapes(state_->predictor.outputs());
}
std::map<std::string, DataType> Predictor::GetInputTypes() {
  return Types(state_->predictor.inputs());
}
std::map<std::string, DataType> Predictor::GetOutputTypes() {
  return Types(state_->predictor.outputs());
}

std::unique_ptr<Tensor> Predictor::GetInputHandle(const std::string& name) {
  return State::Handle(state_->inputs, name, "input");
}
std::unique_ptr<Tensor> Predictor::GetOutputHandle(const std::string& name) {
  return State::Handle(state_->outputs, name, "output");
}

bool Predictor::Run() {
  const std::lock_guard lock(state_->turn);
  for (auto& [name, port] : state_->outputs) port.has_result = false;
  for (auto& [name, port] : state_->inputs) {
    port.was_fed |= port.elements.has_value();
    if (port.was_fed) state_->predictor.SetInput(name, port.Value());
  }
  state_->predictor.Run({.profiler = state_->profiler.get()});
  for (auto& [name, port] : state_->outputs) {
    port.has_result = true;
    port.Deliver();
  }
  return true;
}

std::unique_ptr<Predictor> Predictor::Clone(void* stream) {
  Require(stream == nullptr, "a clone cannot be given a stream");
  return std::unique_ptr<Predictor>(new Predictor(std::make_unique<State>(
      state_->predictor.Clone(), state_->profiler != nullptr)));
}

void Predictor::ClearIntermediateTensor() {
  const std::lock_guard lock(state_->turn);
  state_->predictor.ReleaseTemporaries();
}

uint64_t Predictor::TryShrinkMemory() {
  const std::lock_guard lock(state_->turn);
  size_t freed = 0;
  for (auto& [name, port] : state_->inputs)
    freed += paddle_ops::ReleaseIfLarge(port.elements);
  return freed + state_->predictor.ReleaseMemory();
}

std::shared_ptr<Predictor> CreatePredictor(const Config& config) {
  return std::make_shared<Predictor>(config);
}

std::string GetVersion() {
  return paddle_ops::StrCat("paddle-ops ", paddle_ops::Version());
}

namespace services {

PredictorPool::PredictorPool(const Config& config, size_t size) {
  Require(size > 0, "a pool needs at least one predictor");
  predictors_.push_back(std::make_unique<Predictor>(config));
  while (predictors_.size() < size)
    predictors_.push_back(predictors_[0]->Clone());
}

Predictor* PredictorPool::Retrieve(size_t index) {
  Require(index < predictors_.size(), "the pool has ", predictors_.size(),
          " predictors, so there is no index ", index);
  return predictors_[index].get();
}

}  // namespace services
}  // namespace paddle_infer
