#ifndef PADDLE_OPS_TOOLS_RUNNER_TRAINING_FOLDER_H_
#define PADDLE_OPS_TOOLS_RUNNER_TRAINING_FOLDER_H_

#include <filesystem>
#include <optional>
#include <string>

#include "paddle_ops/framework/training.h"
#include "tools/runner/output_files.h"

namespace paddle_ops::runner {

// The --output_dir of `train`. Not thread-safe.
class TrainingFolder {
 public:
  // The trained model's files are called `stem`. Throws if the folder is that
  // of `source` or of its parameters.
  TrainingFolder(const ProgramFile& source, const std::string& stem);

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& program() const { return program_; }
  std::filesystem::path checkpoint() const { return path_ / "checkpoint"; }

  // Creates the folder, and keeps other commands out of it while this lives.
  // It throws now if the model, or a file with one of the `other_names`, would
  // later replace something that is not this training's.
  void Claim(const Model& untrained, const InputFiles& inputs,
             Strings other_names = {});

 private:
  std::filesystem::path path_;
  std::filesystem::path program_;
  std::optional<OutputFolder> held_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_TRAINING_FOLDER_H_
