#include "paddle_ops/framework/api/paddle_infer/model_source.h"

#include <filesystem>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/model_io.h"
#include "paddle_ops/platform/path.h"

namespace paddle_infer::ops_internal {
namespace {

using paddle_ops::ErrorCode;
using paddle_ops::Fail;
using paddle_ops::PathOf;
using Path = std::filesystem::path;

// The two arguments of LoadModel().
std::pair<Path, Path> PathsOf(const paddle::AnalysisConfig& config) {
  const Path program = PathOf(config.prog_file());
  const Path parameters = PathOf(config.params_file());
  const Path folder = PathOf(config.model_dir());
  paddle_ops::Require(!program.empty() || !folder.empty(),
                      "the Config names no model");
  std::error_code ignored;
  for (const char* name : {"__model__.json", "__model__"}) {
    if (!folder.empty() && std::filesystem::exists(folder / name, ignored))
      return {folder / name, program.empty() ? parameters : Path()};
  }
  if (program.empty()) return {folder, parameters};
  if (std::filesystem::is_directory(program, ignored))
    return {program / parameters, ""};
  return {program, parameters};
}

}  // namespace

std::vector<ModelSource::Stamp> ModelSource::StampsOf(
    const paddle_ops::Strings& files) {
  std::vector<Stamp> stamps;
  std::error_code ignored;
  for (const std::string& name : files) {
    const Path file = PathOf(name);
    stamps.push_back({std::filesystem::file_size(file, ignored),
                      std::filesystem::last_write_time(file, ignored)});
  }
  return stamps;
}

paddle_ops::Model ModelSource::Load(const paddle::AnalysisConfig& config) {
  if (config.model_from_memory()) {
    paddle_ops::Model model =
        paddle_ops::ParseModel(config.prog_file(), config.params_file());
    // Hosts turn the passes off when they mean to look inside.
    if (!config.ir_optim()) kept_ = model;
    return model;
  }
  std::tie(program_, parameters_) = PathsOf(config);
  paddle_ops::Model model = paddle_ops::LoadModel(program_, parameters_);
  files_ = model.sources;
  stamps_ = StampsOf(files_);
  // The host may change its working folder.
  program_ = std::filesystem::absolute(program_);
  if (!parameters_.empty())
    parameters_ = std::filesystem::absolute(parameters_);
  return model;
}

paddle_ops::Model ModelSource::Reload() const {
  if (kept_) return *kept_;
  if (program_.empty())
    Fail(ErrorCode::kUnsupported,
         "a model from SetModelBuffer has hooks and inner variables only with "
         "SwitchIrOptim(false)");
  if (StampsOf(files_) == stamps_) {
    paddle_ops::Model model = paddle_ops::LoadModel(program_, parameters_);
    if (model.sources == files_ && StampsOf(files_) == stamps_) return model;
  }
  Fail(ErrorCode::kUnavailable, "hooks and inner variables need ", program_,
       " again, but its files have changed since the predictor was created");
}

}  // namespace paddle_infer::ops_internal
