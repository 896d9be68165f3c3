#include "tools/runner/training_folder.h"

#include <system_error>

#include "paddle_ops/platform/path.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

void RequireApartFromInput(const fs::path& folder, const fs::path& program) {
  for (const fs::path& input :
       {program, PathOf(FLAGS_params), PathOf(FLAGS_startup)}) {
    std::error_code absent;
    const fs::path real = fs::canonical(input, absent);
    for (const fs::path& place :
         {real, real.parent_path(), fs::absolute(input, absent).parent_path()})
      Require(input.empty() || !fs::equivalent(folder, place, absent),
              "--output_dir must not be the folder of '", input,
              "', which is never overwritten");
  }
}

// A run that is killed during a save leaves its temporary file.
void RemoveTemporaries(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = StrCat(entry.path().filename());
    if (name.starts_with(".paddle-ops-") && name.ends_with(".tmp"))
      fs::remove(entry, error);
  }
}

}  // namespace

TrainingFolder::TrainingFolder(const ProgramFile& source,
                               const std::string& stem)
    : path_(PathOf(FLAGS_output_dir)), program_(path_ / PathOf(stem)) {
  RequireApartFromInput(path_, source.path);
  // Paddle reads a PIR program only in its own form.
  program_ += source.format == ProgramFormat::kPirJson ? ".json" : ".pdmodel";
}

void TrainingFolder::Claim(const Model& untrained, const InputFiles& inputs,
                           Strings other_names) {
  other_names.push_back(StrCat(program_.stem(), ".pdiparams"));
  inputs.RequireApart(program_);
  inputs.RequireApart(checkpoint());
  for (const std::string& name : other_names)
    inputs.RequireApart(path_ / PathOf(name));
  held_.emplace(path_, false);
  // Resume() refuses a checkpoint of other training.
  if (!fs::exists(checkpoint())) {
    RequireNoModel(path_);
    for (const std::string& name : other_names)
      Require(FLAGS_force || !fs::exists(path_ / PathOf(name)), "'",
              path_ / PathOf(name), "' exists; --force replaces it");
  }
  Require(FLAGS_force || !fs::exists(program_) ||
              HoldsProgram(program_, untrained.program),
          "'", program_, "' is another model; --force replaces it");
  RequireNoRival(untrained, program_);
  RemoveTemporaries(path_);
}

}  // namespace paddle_ops::runner
