#include "tools/runner/output_files.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string_view>
#include <system_error>
#include <utility>

#include "paddle_ops/framework/io/paddle_form.h"
#include "paddle_ops/platform/path.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

// An array that a run wrote is marked with the time of writing, so that a file
// which was changed since is the user's.
std::string Stamp(const fs::path& file) {
  std::error_code error;
  return StrCat(fs::last_write_time(file, error).time_since_epoch().count());
}

// Where the file system keeps no mark, removing the file later takes --force.
void Mark(const fs::path& file) { WriteMark(file, Stamp(file)); }
bool IsMarked(const fs::path& file) { return ReadMark(file) == Stamp(file); }

bool IsIndex(std::string_view text) {
  return !text.empty() && (text == "0" || text[0] != '0') &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Such as 0.npy or 12_3.npy.
bool IsArrayName(std::string_view name) {
  if (!name.ends_with(".npy")) return false;
  name.remove_suffix(4);
  const size_t separator = name.find('_');
  return IsIndex(name.substr(0, separator)) &&
         (separator == std::string_view::npos ||
          IsIndex(name.substr(separator + 1)));
}

fs::path Created(fs::path folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    Fail(ErrorCode::kUnavailable, "cannot create '", folder,
         "': ", error.message());
  return folder;
}

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

bool IsAnyOf(const fs::path& file, const Strings& files) {
  return std::any_of(files.begin(), files.end(), [&](const std::string& other) {
    return IsSameFile(file, PathOf(other));
  });
}

// A trace may replace an earlier trace, but no other file.
void RequireTraceSparesFiles() {
  const fs::path trace = PathOf(FLAGS_trace);
  std::error_code error;
  const fs::path folder = fs::absolute(trace, error).parent_path();
  const std::string name = StrCat(trace.filename());
  Require(
      FLAGS_output_dir.empty() ||
          fs::weakly_canonical(folder / "", error) / "" !=
              fs::weakly_canonical(
                  fs::absolute(PathOf(FLAGS_output_dir), error) / "", error) /
                  "" ||
          !(IsArrayName(name) || name == "checkpoint" ||
            trace.stem() == "model" ||
            (!FLAGS_data.empty() &&
             (trace.stem() == "inference" || name == "history.json" ||
              name == "curves.svg" || name == "dict.txt"))),
      "--trace names '", FLAGS_trace, "', which is one of the outputs");
  if (FLAGS_force || !fs::is_regular_file(trace, error)) return;
  std::string first_key;
  std::ifstream(trace) >> std::setw(32) >> first_key;
  Require(fs::is_empty(trace) || first_key.starts_with(R"({"droppedEvents":)"),
          "--trace names '", FLAGS_trace,
          "', which is no trace; --force replaces it");
}

bool AreSavedAlike(const Program& a, const Program& b) {
  return a == b || ToPaddleForm(a).program == ToPaddleForm(b).program;
}

}  // namespace

InputFiles::InputFiles(Strings model_sources, const Strings& arguments)
    : files_(std::move(model_sources)) {
  // Both a name and a path may contain '='.
  for (const std::string& argument : arguments) {
    for (size_t at = argument.find('='); at != std::string::npos;
         at = argument.find('=', at + 1))
      files_.push_back(argument.substr(at + 1));
  }
  for (std::string& plugin : Split(FLAGS_plugin, ','))
    files_.push_back(std::move(plugin));
  files_.insert(files_.end(), {FLAGS_labels, FLAGS_data, FLAGS_validation,
                               FLAGS_dict, FLAGS_description});
  if (!FLAGS_startup.empty())
    files_.push_back(StrCat(LoadProgram(PathOf(FLAGS_startup)).path));
  if (FLAGS_trace.empty()) return;
  RequireApart(PathOf(FLAGS_trace));
  RequireTraceSparesFiles();
}

void InputFiles::RequireApart(const fs::path& output) const {
  Require(!IsAnyOf(output, files_), "'", output,
          "' is an input, which is never overwritten or removed; choose "
          "another place for the output");
}

OutputFolder::OutputFolder(fs::path path, bool waits)
    : path_(Created(std::move(path))), lock_(path_, waits) {
  if (!lock_.is_held())
    Fail(ErrorCode::kUnavailable, "another command is writing '", path_, "'");
}

void OutputFolder::ReplaceArrays(const std::map<std::string, Tensor>& arrays,
                                 const InputFiles& inputs) const {
  std::vector<fs::path> stale;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = StrCat(entry.path().filename());
    if (!IsArrayName(name)) continue;
    inputs.RequireApart(entry);
    if (arrays.contains(name) || entry.is_directory()) continue;
    Require(FLAGS_force || IsMarked(entry), "'", entry.path(),
            "' would pass for an output of this run; move it, or give --force "
            "to remove it");
    stale.push_back(entry);
  }
  for (const auto& [name, tensor] : arrays) {
    SaveNpy(tensor, path_ / name);
    Mark(path_ / name);
  }
  for (const fs::path& file : stale) fs::remove(file);
}

bool HoldsProgram(const fs::path& file, const Program& program) {
  try {
    return AreSavedAlike(LoadProgram(file).program, program);
  } catch (const Error&) {
    return false;
  }
}

void RequireNoModel(const fs::path& folder) {
  if (FLAGS_force || !fs::is_directory(folder)) return;
  const std::vector<fs::path> programs = ListPrograms(folder);
  if (!programs.empty())
    Fail(ErrorCode::kInvalidArgument, "'", folder,
         "' already holds the model '", programs[0].filename(),
         "'; choose another folder, or give --force");
}

std::vector<fs::path> RequireNoRival(const Model& model,
                                     const fs::path& program_file) {
  std::vector<fs::path> rivals;
  for (const fs::path& file :
       ListPrograms(fs::absolute(program_file).parent_path())) {
    if (file.stem() != program_file.stem() ||
        file.filename() == program_file.filename() ||
        IsAnyOf(file, model.sources))
      continue;
    try {
      // The new parameter file would hide any that it has under another name.
      const ProgramFile other = LoadProgram(file);
      const Strings sources = ModelSources(file, other);
      if (!AreSavedAlike(other.program, model.program) ||
          (sources.size() > 1 &&
           PathOf(sources[1]).filename() !=
               fs::path(file).replace_extension(".pdiparams").filename()))
        rivals.push_back(file);
    } catch (const Error&) {
      // A file that is no program, such as a configuration, is left alone.
      continue;
    }
  }
  if (!FLAGS_force && !rivals.empty())
    Fail(ErrorCode::kInvalidArgument, "'", rivals[0],
         "' is another model with the same parameter file; --force replaces "
         "it");
  return rivals;
}

std::filesystem::path ProgramPathFor(std::filesystem::path output) {
  Require(
      output.extension() != ".json",
      "models are written as protobuf: OUTPUT is a .pdmodel or .pbtxt file, a "
      "prefix or a folder");
  if (!output.has_filename() || std::filesystem::is_directory(output)) {
    RequireNoModel(output);
    // By force it takes the place of the folder's model.
    const auto programs = std::filesystem::is_directory(output)
                              ? ListPrograms(output)
                              : std::vector<std::filesystem::path>();
    output /= programs.empty() ? "model" : programs[0].stem();
    output += ".pdmodel";
  }
  if (output.extension() != ".pdmodel" && output.extension() != ".pbtxt")
    output += ".pdmodel";
  return output;
}

void SaveWithoutRivals(const Model& model, const fs::path& program_file,
                       const SaveOptions& options) {
  if (program_file.has_parent_path())
    std::filesystem::create_directories(program_file.parent_path());
  const std::vector<fs::path> rivals = RequireNoRival(model, program_file);
  for (const fs::path& changed : SaveModel(model, program_file, options)) {
    if (changed.extension() != ".pdiparams") continue;
    for (const fs::path& rival : rivals) fs::remove(rival);
  }
}

void ReportPaddleGaps(const Program& program) {
  for (const auto& [what, releases] : ToPaddleForm(program).gaps)
    std::cout << "no protobuf form in Paddle " << StrJoin(releases, " or ")
              << ": " << what << '\n';
}

}  // namespace paddle_ops::runner
