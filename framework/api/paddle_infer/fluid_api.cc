#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "paddle_fluid_api.h"
#include "paddle_ops/framework/core/shape.h"
#include "paddle_predictor.h"

namespace paddle {
namespace {

using paddle_ops::Require;

size_t BytesOf(const PaddleTensor& tensor) {
  const std::vector<int64_t> dims(tensor.shape.begin(), tensor.shape.end());
  return static_cast<size_t>(paddle_ops::Shape(dims).NumElements() *
                             PaddleDtypeSize(tensor.dtype));
}

}  // namespace

void PaddleBuf::Resize(size_t wanted) {
  if (wanted <= length()) return;
  Require(lent_ == nullptr, "a PaddleBuf over ", lent_length_,
          " bytes of the host's cannot grow to ", wanted);
  own_ = std::vector<char>(wanted);
}

void PaddleBuf::Reset(void* data, size_t length) {
  own_ = std::vector<char>();
  lent_ = data;
  lent_length_ = length;
}

// The older API's names for a paddle_infer::Predictor.
class AnalysisPredictor final : public PaddlePredictor {
 public:
  AnalysisPredictor(std::unique_ptr<paddle_infer::Predictor> predictor,
                    bool inputs_are_named)
      : predictor_(std::move(predictor)), inputs_are_named_(inputs_are_named) {}

  bool Run(const std::vector<PaddleTensor>& inputs,
           std::vector<PaddleTensor>* outputs, int /*batch_size*/) override {
    Require(outputs != nullptr, "the list of outputs is null");
    SetInputs(inputs);
    predictor_->Run();
    const std::vector<std::string> names = GetOutputNames();
    outputs->resize(names.size());
    for (size_t i = 0; i < names.size(); ++i)
      CopyOutput(names[i], (*outputs)[i]);
    return true;
  }
  bool ZeroCopyRun() override { return predictor_->Run(); }
  std::unique_ptr<ZeroCopyTensor> GetInputTensor(
      const std::string& name) override {
    return std::make_unique<ZeroCopyTensor>(*predictor_->GetInputHandle(name));
  }
  std::unique_ptr<ZeroCopyTensor> GetOutputTensor(
      const std::string& name) override {
    return std::make_unique<ZeroCopyTensor>(*predictor_->GetOutputHandle(name));
  }

  std::vector<std::string> GetInputNames() override {
    return predictor_->GetInputNames();
  }
  std::vector<std::string> GetOutputNames() override {
    return predictor_->GetOutputNames();
  }
  std::map<std::string, std::vector<int64_t>> GetInputTensorShape() override {
    return predictor_->GetInputTensorShape();
  }
  std::map<std::string, std::vector<int64_t>> GetOutputTensorShape() override {
    return predictor_->GetOutputTensorShape();
  }
  std::map<std::string, PaddleDType> GetInputTypes() override {
    return predictor_->GetInputTypes();
  }
  std::map<std::string, PaddleDType> GetOutputTypes() override {
    return predictor_->GetOutputTypes();
  }

  std::unique_ptr<PaddlePredictor> Clone(void* stream) override {
    return std::make_unique<AnalysisPredictor>(predictor_->Clone(stream),
                                               inputs_are_named_);
  }
  void ClearIntermediateTensor() override {
    predictor_->ClearIntermediateTensor();
  }
  uint64_t TryShrinkMemory() override { return predictor_->TryShrinkMemory(); }
  void RegisterOutputHook(const OutputTensorHookFunc& hook) override {
    predictor_->RegisterOutputHook(hook);
  }
  void RegisterInputHook(const InputTensorHookFunc& hook) override {
    predictor_->RegisterInputHook(hook);
  }
  void* GetExecStream() const override { return predictor_->GetExecStream(); }

 private:
  void SetInputs(const std::vector<PaddleTensor>& inputs) {
    const std::vector<std::string> names = GetInputNames();
    Require(inputs.size() == names.size(), "the model has ", names.size(),
            " inputs, but got ", inputs.size());
    for (size_t i = 0; i < names.size(); ++i) {
      const auto input =
          inputs_are_named_
              ? std::ranges::find(inputs, names[i], &PaddleTensor::name)
              : inputs.begin() + i;
      Require(input != inputs.end(), "input '", names[i], "' is missing");
      Require(input->data.length() >= BytesOf(*input), "input '", names[i],
              "' has ", input->data.length(), " bytes, but its shape needs ",
              BytesOf(*input));
      const auto handle = GetInputTensor(names[i]);
      handle->Reshape(input->shape);
      handle->CopyIn(input->dtype, input->data.data());
      handle->SetLoD(input->lod);
    }
  }

  void CopyOutput(const std::string& name, PaddleTensor& output) {
    const auto handle = GetOutputTensor(name);
    output.name = name;
    output.shape = handle->shape();
    output.dtype = handle->type();
    output.lod = handle->lod();
    output.data.Resize(BytesOf(output));
    handle->CopyOut(output.dtype, output.data.data());
  }

  std::unique_ptr<paddle_infer::Predictor> predictor_;
  bool inputs_are_named_;
};

template <>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(
    const AnalysisConfig& config) {
  return std::make_unique<AnalysisPredictor>(
      std::make_unique<paddle_infer::Predictor>(config),
      config.specify_input_name());
}

template <>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(
    const NativeConfig& config) {
  AnalysisConfig analysis(config.model_dir);
  analysis.SetModel(config.prog_file, config.param_file);
  analysis.SetCpuMathLibraryNumThreads(config.cpu_math_library_num_threads());
  analysis.SwitchSpecifyInputNames(config.specify_input_name);
  if (config.use_gpu) analysis.EnableUseGpu(/*pool_mb=*/0, config.device);
  if (config.use_xpu) analysis.EnableXpu();
  return CreatePaddlePredictor(analysis);
}

std::string get_version() { return paddle_infer::GetVersion(); }

}  // namespace paddle
