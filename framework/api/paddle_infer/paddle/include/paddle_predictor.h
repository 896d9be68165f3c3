#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PREDICTOR_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PREDICTOR_H_

// The predictor of Paddle Inference, over paddle_ops::Predictor. It is valid
// C++11.
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paddle_analysis_config.h"
#include "paddle_tensor.h"

namespace paddle_infer {

using Config = paddle::AnalysisConfig;
using PrecisionType = Config::Precision;

namespace experimental {
class InternalUtils;
}  // namespace experimental

// Use it and its handles on one thread at a time. Clone() may come from any.
class PD_INFER_DECL Predictor {
 public:
  explicit Predictor(const Config& config);
  ~Predictor();

  std::vector<std::string> GetInputNames();
  std::vector<std::string> GetOutputNames();
  // As the model declares them.
  std::map<std::string, std::vector<int64_t>> GetInputTensorShape();
  std::map<std::string, std::vector<int64_t>> GetOutputTensorShape();
  std::map<std::string, DataType> GetInputTypes();
  std::map<std::string, DataType> GetOutputTypes();
  // Both also take any other variable of the main block. The first handle to
  // such a one compiles the model again, so that runs keep its value.
  std::unique_ptr<Tensor> GetInputHandle(const std::string& name);
  std::unique_ptr<Tensor> GetOutputHandle(const std::string& name);

  // Returns true or throws. The outputs are complete when it returns.
  bool Run();
  // Shares the weights, and may outlive this one. It has no hooks. It takes a
  // stream only if the Config had one.
  std::unique_ptr<Predictor> Clone(void* stream = nullptr);
  // Both free the working memory. The second also frees large inputs and
  // outputs.
  void ClearIntermediateTensor();
  uint64_t TryShrinkMemory();

  // At the end of each Run(), and on its thread, the hooks get the tensors that
  // each operator of the main block wrote or read, in the file's order.
  void RegisterOutputHook(const OutputTensorHookFunc& hook);
  void RegisterOutputHook(const Exp_OutputHookFunc& hook);
  void RegisterInputHook(const InputTensorHookFunc& hook);

  // The host's own stream, or null.
  void* GetExecStream() const;

 private:
  friend class experimental::InternalUtils;

  explicit Predictor(std::unique_ptr<ops_internal::Workspace> workspace);

  std::unique_ptr<ops_internal::Workspace> workspace_;
};

PD_INFER_DECL std::shared_ptr<Predictor> CreatePredictor(const Config& config);
// Paddle's three lines, which bindings parse. The first has the release of
// Paddle whose API this is, and the second has ours.
PD_INFER_DECL std::string GetVersion();

namespace services {

// Owns one predictor and `size` - 1 clones of it.
class PD_INFER_DECL PredictorPool {
 public:
  explicit PredictorPool(const Config& config, size_t size = 1);

  Predictor* Retrieve(size_t index);
  // As Paddle 2 spells it.
  Predictor* Retrive(size_t index) { return Retrieve(index); }

 private:
  std::vector<std::unique_ptr<Predictor>> predictors_;
};

}  // namespace services
}  // namespace paddle_infer

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PREDICTOR_H_
