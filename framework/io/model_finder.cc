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
#include "paddle_ops/framework/io/model_io.h"
#include "paddle_ops/framework/io/parameters.h"
#include "paddle_ops/platform/files.h"
#include "paddle_ops/platform/path.h"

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

std::vector<Path> ListFiles(const Path& folder) {
  std::vector<Path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    // Hidden files include the "._" ones that macOS adds to archives.
    if (!StrCat(entry->path().filename()).starts_with('.') &&
        IsFile(entry->path()))
      files.push_back(entry->path());
  }
  if (error)
    Fail(ErrorCode::kUnavailable, "cannot list '", folder,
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
  for (const Path& file : files) names.push_back(StrCat(file.filename()));
  return StrJoin(names);
}

Path ProgramInFolder(const Path& folder) {
  std::vector<Path> programs = ListPrograms(folder);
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
  // Paddle's predictor leaves this copy beside the model that it has loaded.
  if (programs.size() > 1)
    std::erase_if(programs,
                  [](const Path& file) { return file.stem() == "_optimized"; });
  if (programs.size() == 1) return programs[0];
  Require(programs.empty(), "'", folder,
          "' holds several models; name one of: ", ListNames(programs));
  for (const Path& file : ListFiles(folder)) {
    for (const char* extension :
         {".tar", ".gz", ".tgz", ".zip", ".pdparams", ".nb", ".onnx"}) {
      if (file.extension() == extension) RejectLookalike(file);
    }
  }
  Fail(ErrorCode::kNotFound, "'", folder,
       "' holds no program: no .pdmodel, .json, .pbtxt or __model__ file");
}

// A Hugging Face cache has CACHE/models--NAME/snapshots/REVISION/..., whose
// files are links into a `blobs` folder of the repository or of the cache.
std::vector<Path> BlobFolders(Path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const Path repository = folder.parent_path();
    if (folder.filename() == "snapshots" &&
        StrCat(repository.filename()).find("--") != std::string::npos)
      return {repository / "blobs", repository.parent_path() / "blobs"};
  }
  return {};
}

}  // namespace

std::vector<Path> ListPrograms(const Path& folder) {
  std::vector<Path> programs = ListFiles(folder);
  std::erase_if(programs, [](const Path& file) { return !IsProgram(file); });
  return programs;
}

void RequireWithinModel(const Path& file, const Path& folder,
                        const Path& program_file) {
  std::error_code error;
  const Path real = RealPath(file, error);
  // Reading it gives the better message.
  if (error) return;
  const Path real_folder = RealPath(folder, error);
  std::vector<Path> allowed = BlobFolders(real_folder);
  if (!error) allowed.push_back(real_folder);
  // Links to all of a model's files lead to the folder where it really is.
  if (real.parent_path() == RealPath(program_file, error).parent_path() ||
      std::any_of(allowed.begin(), allowed.end(),
                  [&](const Path& place) { return IsWithin(real, place); }))
    return;
  Fail(ErrorCode::kBadFile, "'", file,
       "' is a link that leads outside the model's folder; copy the file "
       "there, or name it as the parameter file");
}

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
       model, "'");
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
    return IsFile(folder / PathOf(var.name));
  };
  if (std::any_of(declared.begin(), declared.end(), has_own_file))
    return folder;
  Require(candidates.size() <= 1, "'", folder,
          "' holds several parameter files; choose one of: ",
          ListNames(candidates));
  if (!candidates.empty()) return candidates[0];
  if (const Path checkpoint = Path(program_file).replace_extension(".pdparams");
      IsFile(checkpoint))
    return checkpoint;
  return std::nullopt;
}

}  // namespace paddle_ops
