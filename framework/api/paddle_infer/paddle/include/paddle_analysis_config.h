#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_ANALYSIS_CONFIG_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_ANALYSIS_CONFIG_H_

// The settings of Paddle Inference. It is valid C++11.
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

namespace paddle {

// Our passes have other names, so edits to the list change nothing.
class PassStrategy {
 public:
  void DeletePass(const std::string& /*name*/) {}
  void DeletePass(size_t /*index*/) {}
  void AppendPass(const std::string& /*name*/) {}
};

// A plain value: a predictor keeps its own copy. Not thread-safe.
struct AnalysisConfig {
 public:
  enum class Precision { kFloat32 = 0, kInt8, kHalf, kBf16 };
  using ShapeMap = std::map<std::string, std::vector<int>>;

  AnalysisConfig() = default;
  explicit AnalysisConfig(const std::string& folder) { SetModel(folder); }
  explicit AnalysisConfig(const std::string& program,
                          const std::string& parameters) {
    SetModel(program, parameters);
  }

  void SetModel(const std::string& folder) { model_dir_ = folder; }
  // Also a folder and a prefix. Two empty names leave the folder above in use.
  void SetModel(const std::string& program, const std::string& parameters) {
    prog_file_ = program;
    params_file_ = parameters;
    model_from_memory_ = false;
  }
  void SetProgFile(const std::string& program) {
    SetModel(program, params_file_);
  }
  void SetParamsFile(const std::string& parameters) {
    SetModel(prog_file_, parameters);
  }
  // Copies both.
  void SetModelBuffer(const char* program, size_t program_size,
                      const char* parameters, size_t parameters_size) {
    SetModel(std::string(program, program + program_size),
             std::string(parameters, parameters + parameters_size));
    model_from_memory_ = true;
  }
  // The work is in float32 whatever the precision, and kInt8 throws. With no
  // usable GPU, creating the predictor throws.
  void EnableUseGpu(uint64_t pool_mb, int device_id = 0,
                    Precision precision = Precision::kFloat32);
  void DisableGpu() { use_gpu_ = false; }
  // No more are started than the process has CPUs.
  void SetCpuMathLibraryNumThreads(int threads) { threads_ = threads; }
  // Writes ./profile.log when the predictor is destroyed.
  void EnableProfile() { profile_ = true; }
  void SwitchIrOptim(int on = true) { ir_optim_ = on != 0; }
  // These choose paddle_ops::Precision::kBfloat16.
  void EnableMkldnnBfloat16() { bfloat16_ = true; }
  void EnableOnednnBfloat16() { bfloat16_ = true; }
  std::string Summary() const;

  const std::string& model_dir() const { return model_dir_; }
  const std::string& prog_file() const { return prog_file_; }
  const std::string& params_file() const { return params_file_; }
  bool model_from_memory() const { return model_from_memory_; }
  bool use_gpu() const { return use_gpu_; }
  int gpu_device_id() const { return gpu_device_id_; }
  int cpu_math_library_num_threads() const { return threads_; }
  bool profile_enabled() const { return profile_; }
  bool ir_optim() const { return ir_optim_; }
  bool mkldnn_enabled() const { return mkldnn_; }
  bool mkldnn_bfloat16_enabled() const { return bfloat16_; }
  bool tensorrt_engine_enabled() const { return tensorrt_; }

  // These throw: there is no such back end.
  void EnableXpu(int l3_size = 0xfffc00, bool l3_locked = false,
                 bool autotune = false, const std::string& autotune_file = "",
                 const std::string& precision = "int16",
                 bool adaptive_seqlen = false, bool multi_stream = false);
  void EnableIpu(int devices = 1, int micro_batch = 1, bool pipelining = false,
                 int batches_per_step = 1);
  void EnableCustomDevice(const std::string& type, int device_id = 0,
                          Precision precision = Precision::kFloat32);

  // The rest tune Paddle's own engines, and change nothing but the getters.
  void EnableMKLDNN() { mkldnn_ = true; }
  void DisableMKLDNN() { mkldnn_ = false; }
  void EnableONEDNN() { mkldnn_ = true; }
  void DisableONEDNN() { mkldnn_ = false; }
  void EnableTensorRtEngine(int64_t /*workspace*/ = 1 << 30,
                            int /*max_batch*/ = 1, int /*min_subgraph*/ = 3,
                            Precision /*precision*/ = Precision::kFloat32,
                            bool /*use_static*/ = false,
                            bool /*use_calib*/ = true,
                            bool /*use_cuda_graph*/ = false) {
    tensorrt_ = use_gpu_;
  }
  void DisableGlogInfo() {}
  void SetOptimizationLevel(int /*level*/) {}
  void EnableMemoryOptim(bool /*on*/ = true) {}
  void SetMkldnnCacheCapacity(int /*shapes*/) {}
  void SetOnednnCacheCapacity(int /*shapes*/) {}
  void SwitchUseFeedFetchOps(int /*on*/ = true) {}
  void SwitchSpecifyInputNames(bool /*on*/ = true) {}
  void EnableNewIR(bool /*on*/ = true) {}
  void EnableNewExecutor(bool /*on*/ = true) {}
  void DeletePass(const std::string& /*name*/) {}
  PassStrategy* pass_builder() const { return &passes_; }
  void Exp_DisableMixedPrecisionOps(
      const std::unordered_set<std::string>& /*types*/) {}
  void EnableCINN() {}
  void SetTRTDynamicShapeInfo(const ShapeMap& /*min*/, const ShapeMap& /*max*/,
                              const ShapeMap& /*opt*/,
                              bool /*disable_plugin_fp16*/ = false) {}
  void EnableTunedTensorRtDynamicShape(const std::string& /*path*/ = "",
                                       bool /*build_at_runtime*/ = true) {}
  void CollectShapeRangeInfo(const std::string& /*path*/) {}
  void EnableONNXRuntime() {}
  void EnableORTOptimization() {}
  void EnableOpenVINOEngine(Precision /*precision*/) {}
  void SwitchIrDebug(int /*on*/ = true,
                     const std::vector<std::string>& /*passes*/ = {}) {}
  void SetOptimCacheDir(const std::string& /*folder*/) {}
  void Exp_DisableTensorRtOPs(const std::vector<std::string>& /*types*/) {}

 private:
  std::string model_dir_;
  std::string prog_file_;
  std::string params_file_;
  bool model_from_memory_ = false;
  bool use_gpu_ = false;
  int gpu_device_id_ = 0;
  int threads_ = 1;
  bool profile_ = false;
  bool ir_optim_ = true;
  bool mkldnn_ = false;
  bool bfloat16_ = false;
  bool tensorrt_ = false;
  mutable PassStrategy passes_;
};

}  // namespace paddle

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_ANALYSIS_CONFIG_H_
