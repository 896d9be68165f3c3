#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_MODEL_SOURCE_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_MODEL_SOURCE_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "paddle_analysis_config.h"
#include "paddle_ops/framework/ir/program.h"

namespace paddle_infer::ops_internal {

// Where a Config's model comes from. A compiled model has given up its weights,
// and keeping a copy for the few hosts that ask for an inner variable would
// double the memory of all, so those read it again. Once Load() has returned,
// threads may share it.
class ModelSource {
 public:
  // Call it once, first.
  paddle_ops::Model Load(const paddle::AnalysisConfig& config);
  // The same model. Throws if it is no longer to be had.
  paddle_ops::Model Reload() const;

 private:
  struct Stamp {
    bool operator==(const Stamp&) const = default;

    uintmax_t bytes = 0;
    std::filesystem::file_time_type changed;
  };
  static std::vector<Stamp> StampsOf(const paddle_ops::Strings& files);

  // Empty for a model in memory.
  std::filesystem::path program_;
  std::filesystem::path parameters_;
  paddle_ops::Strings files_;
  std::vector<Stamp> stamps_;
  std::optional<paddle_ops::Model> kept_;
};

}  // namespace paddle_infer::ops_internal

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_MODEL_SOURCE_H_
