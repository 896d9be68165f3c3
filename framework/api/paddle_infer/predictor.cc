#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/paddle_infer/workspace.h"
#include "paddle_ops/framework/api/version.h"

namespace paddle_infer {
namespace {

using ops_internal::Port;
using paddle_ops::Require;
using Ports = std::vector<paddle_ops::VarDesc>;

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
  for (const auto& port : ports)
    types[port.name] = ops_internal::ToDataType(port.dtype).value_or(FLOAT32);
  return types;
}

}  // namespace

Predictor::Predictor(const Config& config)
    : workspace_(ops_internal::Workspace::Create(config)) {}
Predictor::Predictor(std::unique_ptr<ops_internal::Workspace> workspace)
    : workspace_(std::move(workspace)) {}
Predictor::~Predictor() = default;

std::vector<std::string> Predictor::GetInputNames() {
  return Names(workspace_->inputs());
}
std::vector<std::string> Predictor::GetOutputNames() {
  return Names(workspace_->outputs());
}
std::map<std::string, std::vector<int64_t>> Predictor::GetInputTensorShape() {
  return Shapes(workspace_->inputs());
}
std::map<std::string, std::vector<int64_t>> Predictor::GetOutputTensorShape() {
  return Shapes(workspace_->outputs());
}
std::map<std::string, DataType> Predictor::GetInputTypes() {
  return Types(workspace_->inputs());
}
std::map<std::string, DataType> Predictor::GetOutputTypes() {
  return Types(workspace_->outputs());
}

std::unique_ptr<Tensor> Predictor::GetInputHandle(const std::string& name) {
  return workspace_->Handle(name, Port::Role::kInput);
}
std::unique_ptr<Tensor> Predictor::GetOutputHandle(const std::string& name) {
  return workspace_->Handle(name, Port::Role::kResult);
}

bool Predictor::Run() {
  workspace_->Run();
  return true;
}

std::unique_ptr<Predictor> Predictor::Clone(void* stream) {
  return std::unique_ptr<Predictor>(new Predictor(workspace_->Clone(stream)));
}

void Predictor::ClearIntermediateTensor() { workspace_->ReleaseTemporaries(); }
uint64_t Predictor::TryShrinkMemory() { return workspace_->ReleaseMemory(); }

void Predictor::RegisterOutputHook(const OutputTensorHookFunc& hook) {
  workspace_->AddHook(/*is_input=*/false, hook);
}
void Predictor::RegisterOutputHook(const Exp_OutputHookFunc& hook) {
  workspace_->AddHook(hook);
}
void Predictor::RegisterInputHook(const InputTensorHookFunc& hook) {
  workspace_->AddHook(/*is_input=*/true, hook);
}

void* Predictor::GetExecStream() const { return workspace_->stream(); }

std::shared_ptr<Predictor> CreatePredictor(const Config& config) {
  return std::make_shared<Predictor>(config);
}

std::string GetVersion() {
  // From 2.5 on, bindings free a config themselves, and from 3.0 on they allow
  // the calls that PIR models need.
  return paddle_ops::StrCat("version: 3.0.0\ncommit: paddle-ops ",
                            paddle_ops::Version(), "\nbranch: main\n");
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
