#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "paddle_analysis_config.h"
#include "paddle_fluid_api.h"
#include "paddle_ops/platform/error.h"

namespace paddle {
namespace {

[[noreturn]] void FailAbsent(const std::string& device) {
  paddle_ops::Fail(paddle_ops::ErrorCode::kUnsupported,
                   "there is no back end for ", device,
                   "; use the CPU or a CUDA GPU");
}

}  // namespace

void AnalysisConfig::EnableUseGpu(uint64_t pool_mb, int device_id,
                                  Precision precision) {
  paddle_ops::Require(precision != Precision::kInt8,
                      "EnableUseGpu does not take kInt8");
  use_gpu_ = true;
  gpu_precision_ = precision;
  gpu_device_id_ = device_id;
  pool_mb_ = static_cast<int>(
      std::min<uint64_t>(pool_mb, std::numeric_limits<int>::max()));
}

void AnalysisConfig::SetExecStream(void* stream) {
  paddle_ops::Require(stream != nullptr, "SetExecStream does not take null");
  stream_ = stream;
}

void AnalysisConfig::PartiallyRelease() {
  // Clearing them would keep their memory.
  std::string().swap(prog_file_);
  std::string().swap(params_file_);
}

NativeConfig AnalysisConfig::ToNativeConfig() const {
  paddle_ops::Require(!model_from_memory_,
                      "a NativeConfig cannot hold a model in memory");
  NativeConfig native;
  native.model_dir = model_dir_;
  native.prog_file = prog_file_;
  native.param_file = params_file_;
  native.use_gpu = use_gpu_;
  native.device = gpu_device_id_;
  native.specify_input_name = specify_input_name_;
  native.SetCpuMathLibraryNumThreads(threads_);
  return native;
}

std::string AnalysisConfig::Summary() const {
  return paddle_ops::StrCat(
      "model     ",
      model_from_memory_   ? "in memory"
      : prog_file_.empty() ? model_dir_
                           : prog_file_,
      "\nplace     ",
      use_gpu_ ? paddle_ops::StrCat("cuda:", gpu_device_id_) : "cpu",
      "\nthreads   ", threads_, "\nir_optim  ", ir_optim_, "\nprofile   ",
      profile_, "\n");
}

void AnalysisConfig::EnableXpu(int /*l3_size*/, bool /*l3_locked*/,
                               bool /*autotune*/,
                               const std::string& /*autotune_file*/,
                               const std::string& /*precision*/,
                               bool /*adaptive_seqlen*/,
                               bool /*multi_stream*/) {
  FailAbsent("XPU");
}

void AnalysisConfig::EnableIpu(int /*devices*/, int /*micro_batch*/,
                               bool /*pipelining*/, int /*batches_per_step*/) {
  FailAbsent("IPU");
}

void AnalysisConfig::EnableCustomDevice(const std::string& type,
                                        int /*device_id*/,
                                        Precision /*precision*/) {
  FailAbsent(type);
}

void AnalysisConfig::EnableNpu(int /*device_id*/) { FailAbsent("NPU"); }

void AnalysisConfig::EnableCustomPasses(
    const std::vector<std::string>& /*names*/, bool /*only_these*/) {
  paddle_ops::Fail(
      paddle_ops::ErrorCode::kUnsupported,
      "EnableCustomPasses is not supported: Paddle's custom passes "
      "cannot be loaded");
}

}  // namespace paddle
