// Keeps a command's outputs from destroying its inputs or anyone's files.

#ifndef PADDLE_OPS_TOOLS_RUNNER_OUTPUT_FILES_H_
#define PADDLE_OPS_TOOLS_RUNNER_OUTPUT_FILES_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "paddle_ops/framework/paddle_ops.h"
#include "tools/runner/system.h"

namespace paddle_ops::runner {

// The files that a command reads: the model's, those of its NAME=FILE
// arguments, and those that flags name.
class InputFiles {
 public:
  // Throws if --trace would replace one of them, or a file that is no trace.
  InputFiles(Strings model_sources, const Strings& arguments);

  // Throws if `output` is one of them, by any path.
  void RequireApart(const std::filesystem::path& output) const;

 private:
  Strings files_;
};

// Creates a folder, and keeps other commands from writing it while this lives.
class OutputFolder {
 public:
  // Unless it `waits`, a folder that another command holds is an error.
  OutputFolder(std::filesystem::path path, bool waits);

  // Makes these the folder's only files with names such as 0.npy or 0_1.npy.
  // It throws first if that would cost an input or, without --force, a file
  // that no run wrote.
  void ReplaceArrays(const std::map<std::string, Tensor>& arrays,
                     const InputFiles& inputs) const;

 private:
  std::filesystem::path path_;
  FolderLock lock_;
};

// Whether the file loads, and gives this program.
bool HoldsProgram(const std::filesystem::path& file, const Program& program);
// Throws if the folder holds a model, unless --force is given.
void RequireNoModel(const std::filesystem::path& folder);
// Throws if another program shares the parameter file of `program_file`, unless
// --force is given. Returns those programs.
std::vector<std::filesystem::path> RequireNoRival(
    const Model& model, const std::filesystem::path& program_file);
// The program file that an OUTPUT argument names: a file, a prefix or a folder.
std::filesystem::path ProgramPathFor(std::filesystem::path output);
// As SaveModel(). It creates the folder, and leaves no other program with the
// new parameters.
void SaveWithoutRivals(const Model& model,
                       const std::filesystem::path& program_file,
                       const SaveOptions& options);
// Prints a line for each thing in the saved program that real Paddle lacks.
void ReportPaddleGaps(const Program& program);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_OUTPUT_FILES_H_
