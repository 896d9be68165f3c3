#include "paddle_ops/framework/io/model_finder.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/file.h"
#include "paddle_ops/framework/io/parameters.h"

namespace paddle_ops {
namespace {

using Path = std::filesystem::path;

// In order of preference, where one model is stored in several forms.
constexpr std::array kProgramExtensions = {".pdmodel", ".json", ".pbtxt"};
constexpr std::array kCombinedNames = {"__params__", "params", "__variables__"};

bool IsFile(const Path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

Path FolderOf(const Path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

std::vector<Path> ListFiles(const Path& folder) {
  std::vector<Path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    // Hidden files include the "._" ones that macOS adds to archives.
    if (!entry->path().filename().string().starts_with('.') &&
        IsFile(entry->path()))
      files.push_back(entry->path());
  }
  if (error)
    Fail(ErrorCode::kUnavailable, "cannot list '", folder.string(),
         "': ", error.message());
  std::sort(files.begin(), files.end());
  return files;
}

bool IsProgram(const Path& file) {
  if (file.extension() == ".json") {
    // Folders also hold configurations. A pointer or a cut file is recognised
    // by its parameters, so that it gets its own message.
    return IsFile(Path(file).replace_extension(".pdiparams")) ||
           ReadPrefix(file, uint64_t{1} << 28).find("\"base_code\"") !=
               std::string::npos;
  }
  return file.extension() == ".pdmodel" || file.extension() == ".pbtxt" ||
         file.filename() == "__model__" || file.filename() == "model";
}

bool IsCombinedParameters(const Path& file) {
  return file.extension() == ".pdiparams" ||
         std::count(kCombinedNames.begin(), kCombinedNames.end(),
                    file.filename()) > 0;
}

std::optional<Path> ProgramWithPrefix(const Path& prefix) {
  for (const char* extension : kProgramExtensions) {
    if (const Path file = Path(prefix) += extension; IsFile(file)) return file;
  }
  return std::nullopt;
}

std::string ListNames(const std::vector<Path>& files) {
  Strings names;
  for (const Path& file : files) names.push_back(file.filename().string());
  return StrJoin(names);
}

Path ProgramInFolder(const Path& folder) {
  const std::vector<Path> files = ListFiles(folder);
  std::vector<Path> programs;
  for (const Path& file : files) {
    if (IsProgram(file)) programs.push_back(file);
  }
  const auto rank = [](const Path& file) {
    return std::find(kProgramExtensions.begin(), kProgramExtensions.end(),
                     file.extension()) -
           kProgramExtensions.begin();
  };
  std::sort(
      programs.begin(), programs.end(), [&](const Path& a, const Path& b) {
        return std::pair(a.stem(), rank(a)) < std::pair(b.stem(), rank(b));
      });
  programs.erase(std::unique(programs.begin(), programs.end(),
                             [](const Path& a, const Path& b) {
                               return a.stem() == b.stem();
                             }),
                 programs.end());
  if (programs.size() == 1) return programs[0];
  Require(programs.empty(), "'", folder.string(),
          "' holds several models; name one of: ", ListNames(programs));
  for (const Path& file : files) {
    for (const char* extension :
         {".tar", ".gz", ".tgz", ".zip", ".pdparams", ".nb", ".onnx"}) {
      if (file.extension() == extension) RejectLookalike(file);
    }
  }
  Fail(ErrorCode::kNotFound, "'", folder.string(),
       "' holds no program: no .pdmodel, .json, .pbtxt or __model__ file");
}

}  // namespace

Path FindProgramFile(const Path& model) {
  std::error_code error;
  if (IsFile(model)) {
    if (!IsCombinedParameters(model)) return model;
    const std::optional<Path> sibling =
        ProgramWithPrefix(Path(model).replace_extension());
    return sibling ? *sibling : ProgramInFolder(FolderOf(model));
  }
  const bool is_folder = std::filesystem::is_directory(model, error);
  // Beside a folder, a JSON file of its name may be a configuration.
  if (const std::optional<Path> file = ProgramWithPrefix(model);
      file && (!is_folder || IsProgram(*file)))
    return *file;
  if (is_folder) return ProgramInFolder(model);
  if (const Path checkpoint = Path(model) += ".pdparams"; IsFile(checkpoint))
    RejectLookalike(checkpoint);
  Fail(ErrorCode::kNotFound, "there is no file, folder or model prefix '",
       model.string(), "'");
}

std::optional<Path> FindParameters(const Path& model, const Path& program_file,
                                   const std::vector<VarDesc>& declared) {
  if (IsFile(model) && IsCombinedParameters(model)) return model;
  if (const Path file = Path(program_file).replace_extension(".pdiparams");
      IsFile(file))
    return file;
  const Path folder = FolderOf(program_file);
  std::vector<Path> candidates;
  for (const Path& file : ListFiles(folder)) {
    // A file with a program of its own name belongs to that one.
    if (IsCombinedParameters(file) &&
        !ProgramWithPrefix(Path(file).replace_extension()))
      candidates.push_back(file);
  }
  const auto has_own_file = [&](const VarDesc& var) {
    return IsFile(folder / var.name);
  };
  if (std::any_of(declared.begin(), declared.end(), has_own_file))
    return folder;
  Require(candidates.size() <= 1, "'", folder.string(),
          "' holds several parameter files; choose one of: ",
          ListNames(candidates));
  if (!candidates.empty()) return candidates[0];
  if (const Path checkpoint = Path(program_file).replace_extension(".pdparams");
      IsFile(checkpoint))
    return checkpoint;
  return std::nullopt;
}

}  // namespace paddle_ops
