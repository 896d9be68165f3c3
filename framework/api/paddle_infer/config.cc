#include <string>

#include "paddle_analysis_config.h"
#include "paddle_ops/platform/error.h"

namespace paddle {
namespace {

[[noreturn]] void FailAbsent(const std::string& device) {
  paddle_ops::Fail(paddle_ops::ErrorCode::kUnsupported,
                   "there is no back end for ", device,
                   "; use the CPU or a CUDA GPU");
}

}  // namespace

void AnalysisConfig::EnableUseGpu(uint64_t /*pool_mb*/, int device_id,
                                  Precision precision) {
  paddle_ops::Require(precision != Precision::kInt8,
                      "EnableUseGpu does not take kInt8");
  use_gpu_ = true;
  gpu_device_id_ = device_id;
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

}  // namespace paddle
