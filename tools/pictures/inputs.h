#ifndef PADDLE_OPS_TOOLS_PICTURES_INPUTS_H_
#define PADDLE_OPS_TOOLS_PICTURES_INPUTS_H_

#include <filesystem>
#include <string>
#include <vector>

namespace paddle_ops::runner {

struct InputFile {
  // It is as the user spells it.
  std::string path;
  // The absolute path in ASCII, with the other bytes as %XX. JSON cannot hold
  // every path as it is.
  std::string key;
  // What its outputs would be called: its path below the folder that was named,
  // without the extension.
  std::string stem;
  // Why this folder cannot be listed, if it is one.
  std::string error;
};

// The files that are named, and the pictures and PDFs in and below the folders,
// each once. `output_folder` and the outputs of earlier jobs are left out.
std::vector<InputFile> ListInputs(const std::vector<std::string>& arguments,
                                  const std::filesystem::path& output_folder);

std::string KeyOf(const std::filesystem::path& path);
// It changes when the file does.
std::string StampOf(const std::filesystem::path& file);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_INPUTS_H_
