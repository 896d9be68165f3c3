#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_ANALYSIS_CONFIG_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_ANALYSIS_CONFIG_H_

// The settings of Paddle Inference. It is valid C++11.
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "paddle_infer_declare.h"
#include "paddle_pass_builder.h"

namespace paddle {

struct NativeConfig;

// A plain value: a predictor keeps its own copy. Not thread-safe.
struct PD_INFER_DECL AnalysisConfig {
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
  // kHalf and kBf16 choose that paddle_ops::Precision, and kInt8 throws. With
  // no usable GPU, creating the predictor throws.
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
  // We cannot round only some operators, so a list that is not empty keeps
  // them all in float32.
  void SetBfloat16Op(const std::unordered_set<std::string>& types) {
    limits_bfloat16_ = !types.empty();
  }
  // A quantised model runs in int8 with or without these, and a float one never
  // does.
  void EnableMkldnnInt8(const std::unordered_set<std::string>& /*types*/ = {}) {
    mkldnn_ = int8_ = true;
  }
  void EnableOnednnInt8(const std::unordered_set<std::string>& types = {}) {
    EnableMkldnnInt8(types);
  }
  // Before they touch the host's memory, Run() and the handles' copies wait for
  // this cudaStream_t. The host keeps it alive. Null throws.
  void SetExecStream(void* stream);
  // With TensorRT on, this asks for inputs in a packed form that only its
  // plugins read, so creating the predictor throws.
  void EnableVarseqlen() { varseqlen_ = true; }
  // Makes PaddlePredictor::Run() match its inputs by name.
  void SwitchSpecifyInputNames(bool on = true) { specify_input_name_ = on; }
  // Makes creating a predictor throw.
  void SetInValid() { valid_ = false; }
  // Forgets the program and the parameters, whether paths or buffers.
  void PartiallyRelease();
  NativeConfig ToNativeConfig() const;
  std::string Summary() const;

  const std::string& model_dir() const { return model_dir_; }
  const std::string& prog_file() const { return prog_file_; }
  const std::string& params_file() const { return params_file_; }
  bool model_from_memory() const { return model_from_memory_; }
  bool use_gpu() const { return use_gpu_; }
  Precision gpu_precision() const { return gpu_precision_; }
  int gpu_device_id() const { return gpu_device_id_; }
  int cpu_math_library_num_threads() const { return threads_; }
  bool profile_enabled() const { return profile_; }
  bool ir_optim() const { return ir_optim_; }
  bool mkldnn_enabled() const { return mkldnn_; }
  bool mkldnn_bfloat16_enabled() const { return bfloat16_; }
  bool bfloat16_is_limited() const { return limits_bfloat16_; }
  bool mkldnn_int8_enabled() const { return int8_; }
  bool mkldnn_quantizer_enabled() const { return quantizer_; }
  bool external_stream_enabled() const { return stream_ != nullptr; }
  void* GetExecStream() const { return stream_; }
  bool thread_local_stream_enabled() const { return multi_stream_; }
  bool specify_input_name() const { return specify_input_name_; }
  bool is_valid() const { return valid_; }
  int memory_pool_init_size_mb() const { return pool_mb_; }
  // No share of the GPU is set aside.
  float fraction_of_gpu_memory_for_pool() const { return 0; }
  bool tensorrt_engine_enabled() const { return tensorrt_; }
  bool tensorrt_varseqlen_enabled() const { return varseqlen_; }
  bool tensorrt_dynamic_shape_enabled() const { return dynamic_shape_; }
  bool tensorrt_dla_enabled() const { return dla_; }
  bool tuned_tensorrt_dynamic_shape() const { return tuned_shape_; }
  bool trt_allow_build_at_runtime() const { return build_at_runtime_; }
  bool shape_range_info_collected() const { return collects_shapes_; }
  const std::string& shape_range_info_path() const { return shape_file_; }
  bool use_onnxruntime() const { return onnxruntime_; }
  bool lite_engine_enabled() const { return lite_; }
  bool cudnn_enabled() const { return cudnn_; }
  bool use_fc_padding() const { return fc_padding_; }
  bool enable_memory_optim() const { return memory_optim_; }
  bool glog_info_disabled() const { return is_quiet_; }
  bool new_ir_enabled() const { return new_ir_; }
  bool new_executor_enabled() const { return new_executor_; }
  bool use_xpu() const { return false; }
  bool use_npu() const { return false; }
  bool use_custom_device() const { return false; }

  // These throw: there is no such back end.
  void EnableXpu(int l3_size = 0xfffc00, bool l3_locked = false,
                 bool autotune = false, const std::string& autotune_file = "",
                 const std::string& precision = "int16",
                 bool adaptive_seqlen = false, bool multi_stream = false);
  void EnableIpu(int devices = 1, int micro_batch = 1, bool pipelining = false,
                 int batches_per_step = 1);
  void EnableNpu(int device_id = 0);
  void EnableCustomDevice(const std::string& type, int device_id = 0,
                          Precision precision = Precision::kFloat32);
  // This throws too, since such passes are written against paddle/extension.h.
  void EnableCustomPasses(const std::vector<std::string>& names,
                          bool only_these = false);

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
  void DisableGlogInfo() { is_quiet_ = true; }
  void SetOptimizationLevel(int /*level*/) {}
  void EnableMemoryOptim(bool on = true) { memory_optim_ = on; }
  void SetMkldnnCacheCapacity(int /*shapes*/) {}
  void SetOnednnCacheCapacity(int /*shapes*/) {}
  void SwitchUseFeedFetchOps(int /*on*/ = true) {}
  void EnableNewIR(bool on = true) { new_ir_ = on; }
  void EnableNewExecutor(bool on = true) { new_executor_ = on; }
  void DeletePass(const std::string& name) { passes_.DeletePass(name); }
  PassStrategy* pass_builder() const { return &passes_; }
  void Exp_DisableMixedPrecisionOps(
      const std::unordered_set<std::string>& /*types*/) {}
  void EnableCINN() {}
  void SetTRTDynamicShapeInfo(const ShapeMap& /*min*/, const ShapeMap& /*max*/,
                              const ShapeMap& /*opt*/,
                              bool /*disable_plugin_fp16*/ = false) {
    dynamic_shape_ = true;
  }
  void EnableTunedTensorRtDynamicShape(const std::string& path = "",
                                       bool build_at_runtime = true) {
    tuned_shape_ = true;
    shape_file_ = path;
    build_at_runtime_ = build_at_runtime;
  }
  // No file is written.
  void CollectShapeRangeInfo(const std::string& path) {
    collects_shapes_ = true;
    shape_file_ = path;
  }
  void EnableTensorRtDLA(int /*core*/ = 0) { dla_ = true; }
  void EnableTensorRtInspector(bool /*serialize*/ = false) {}
  void EnableTensorRTMemoryOptim(bool /*on*/ = true, int /*sharing*/ = 0) {}
  void MarkTrtEngineOutputs(const std::vector<std::string>& /*names*/ = {}) {}
  void EnableLiteEngine(Precision /*precision*/ = Precision::kFloat32,
                        bool /*zero_copy*/ = false,
                        const std::vector<std::string>& /*passes*/ = {},
                        const std::vector<std::string>& /*types*/ = {}) {
    lite_ = true;
  }
  void EnableCUDNN() { cudnn_ = true; }
  void EnableGpuMultiStream() { multi_stream_ = true; }
  void DisableFCPadding() { fc_padding_ = false; }
  void SetMKLDNNOp(const std::unordered_set<std::string>& /*types*/) {}
  void EnableMkldnnQuantizer() { quantizer_ = true; }
  void UseOptimizedModel(bool /*on*/ = true) {}
  void EnableSaveOptimModel(bool /*on*/) {}
  void EnableONNXRuntime() { onnxruntime_ = true; }
  void DisableONNXRuntime() { onnxruntime_ = false; }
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
  Precision gpu_precision_ = Precision::kFloat32;
  int gpu_device_id_ = 0;
  int threads_ = 1;
  bool profile_ = false;
  bool ir_optim_ = true;
  bool bfloat16_ = false;
  bool limits_bfloat16_ = false;
  void* stream_ = nullptr;
  bool tensorrt_ = false;
  bool varseqlen_ = false;
  bool specify_input_name_ = false;
  bool valid_ = true;

  // Only the getters read these.
  int pool_mb_ = 100;
  bool mkldnn_ = false;
  bool int8_ = false;
  bool quantizer_ = false;
  bool multi_stream_ = false;
  bool dynamic_shape_ = false;
  bool dla_ = false;
  bool tuned_shape_ = false;
  bool build_at_runtime_ = false;
  bool collects_shapes_ = false;
  std::string shape_file_;
  bool onnxruntime_ = false;
  bool lite_ = false;
  bool cudnn_ = false;
  bool fc_padding_ = true;
  bool memory_optim_ = false;
  bool is_quiet_ = false;
  bool new_ir_ = false;
  bool new_executor_ = false;
  mutable PassStrategy passes_;
};

}  // namespace paddle

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_ANALYSIS_CONFIG_H_
