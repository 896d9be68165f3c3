#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_FLUID_API_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_FLUID_API_H_

// The API of Paddle 1.x, which later releases keep. It is valid C++11.
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paddle_analysis_config.h"
#include "paddle_tensor.h"

namespace paddle {

// Bytes that it owns, or that the host lends it. A copy has its own copy of the
// first kind, and shares the second. Not thread-safe.
class PD_INFER_DECL PaddleBuf {
 public:
  PaddleBuf() = default;
  explicit PaddleBuf(size_t length) : own_(length) {}
  PaddleBuf(void* data, size_t length) { Reset(data, length); }

  // Makes it at least this long, and may drop its contents. Throws if it is
  // lent and too short.
  void Resize(size_t length);
  // Borrows the host's memory in place of what it has.
  void Reset(void* data, size_t length);

  void* data() const { return lent_ != nullptr ? lent_ : own_.data(); }
  size_t length() const {
    return lent_ != nullptr ? lent_length_ : own_.size();
  }
  bool empty() const { return length() == 0; }

 private:
  // Paddle's data() gives a mutable pointer from a const buffer.
  mutable std::vector<char> own_;
  void* lent_ = nullptr;
  size_t lent_length_ = 0;
};

struct PaddleTensor {
  std::string name;
  std::vector<int> shape;
  PaddleBuf data;
  PaddleDType dtype = paddle_infer::FLOAT32;
  std::vector<std::vector<size_t>> lod;
};

// A paddle_infer::Tensor with the older spellings too.
class PD_INFER_DECL ZeroCopyTensor : public paddle_infer::Tensor {
 public:
  explicit ZeroCopyTensor(const paddle_infer::Tensor& handle)
      : paddle_infer::Tensor(handle) {}

  template <class T>
  void copy_from_cpu(const T* data) {
    CopyFromCpu(data);
  }
  template <class T>
  void copy_to_cpu(T* data) const {
    CopyToCpu(data);
  }

 private:
  friend class AnalysisPredictor;
};

// Its calls and its thread rules are those of paddle_infer::Predictor.
class PD_INFER_DECL PaddlePredictor {
 public:
  struct Config {
    std::string model_dir;
  };

  PaddlePredictor() = default;
  PaddlePredictor(const PaddlePredictor&) = delete;
  PaddlePredictor& operator=(const PaddlePredictor&) = delete;
  virtual ~PaddlePredictor() = default;

  // Copies every input in, and every output out. Inputs go by position, unless
  // the config says to specify their names. Returns true or throws.
  virtual bool Run(const std::vector<PaddleTensor>& inputs,
                   std::vector<PaddleTensor>* outputs, int batch_size = -1) = 0;
  // Runs on what the handles hold.
  virtual bool ZeroCopyRun() = 0;
  virtual std::unique_ptr<ZeroCopyTensor> GetInputTensor(
      const std::string& name) = 0;
  virtual std::unique_ptr<ZeroCopyTensor> GetOutputTensor(
      const std::string& name) = 0;

  virtual std::vector<std::string> GetInputNames() = 0;
  virtual std::vector<std::string> GetOutputNames() = 0;
  virtual std::map<std::string, std::vector<int64_t>> GetInputTensorShape() = 0;
  virtual std::map<std::string, std::vector<int64_t>>
  GetOutputTensorShape() = 0;
  virtual std::map<std::string, PaddleDType> GetInputTypes() = 0;
  virtual std::map<std::string, PaddleDType> GetOutputTypes() = 0;

  virtual std::unique_ptr<PaddlePredictor> Clone(void* stream = nullptr) = 0;
  virtual void ClearIntermediateTensor() = 0;
  virtual uint64_t TryShrinkMemory() = 0;
  virtual void RegisterOutputHook(const OutputTensorHookFunc& hook) = 0;
  virtual void RegisterInputHook(const InputTensorHookFunc& hook) = 0;
  virtual void* GetExecStream() const = 0;
};

// A plain value. Its predictor is an AnalysisConfig's, with the passes on.
struct NativeConfig : PaddlePredictor::Config {
  void SetCpuMathLibraryNumThreads(int threads) { threads_ = threads; }
  int cpu_math_library_num_threads() const { return threads_; }

  std::string prog_file;
  std::string param_file;
  bool use_gpu = false;
  // If it is set, creating the predictor throws.
  bool use_xpu = false;
  int device = 0;
  float fraction_of_gpu_memory = -1;
  bool specify_input_name = false;

 private:
  int threads_ = 1;
};

enum class PaddleEngineKind {
  kNative,
  kAutoMixedTensorRT,
  kAnalysis,
  kONNXRuntime
};

template <class ConfigType>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(
    const ConfigType& config);
template <>
PD_INFER_DECL std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(
    const AnalysisConfig& config);
template <>
PD_INFER_DECL std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(
    const NativeConfig& config);
// One engine serves every kind.
template <class ConfigType, PaddleEngineKind kEngine>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(
    const ConfigType& config) {
  return CreatePaddlePredictor<ConfigType>(config);
}

inline int PaddleDtypeSize(PaddleDType type) {
  return paddle_infer::GetNumBytesOfDataType(type);
}
PD_INFER_DECL std::string get_version();

}  // namespace paddle

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_FLUID_API_H_
