#include "tools/pictures/job.h"

#include <set>

#include "tools/pictures/inputs.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

// A model is its own files, and the description or dictionary beside them.
std::set<fs::path> FilesOfModel(const fs::path& model) {
  const ProgramFile program = LoadProgram(model);
  std::set<fs::path> files;
  for (const std::string& source : ModelSources(model, program))
    files.insert(source);
  for (const fs::path& file :
       fs::directory_iterator(absolute(program.path).parent_path())) {
    const std::string name = file.filename();
    if (name.ends_with(".yml") || name.ends_with(".yaml") ||
        name.find("dict") != name.npos || name.find("keys") != name.npos)
      files.insert(file);
  }
  return files;
}

}  // namespace

vision::DocumentOptions DocumentOptionsFromFlags() {
  Require(FLAGS_max_pixels > 0 && FLAGS_dpi >= 0,
          "--max_pixels must be positive, and --dpi not negative");
  return {.max_pixels = FLAGS_max_pixels, .dpi = FLAGS_dpi};
}

Record JobIdentity(const PageTask& task) {
  std::map<std::string, std::set<std::string>> stamps;
  for (const auto& [name, path] : task.files) {
    const bool is_model =
        name == "model" || name == "det" || name == "rec" || name == "cls";
    for (const fs::path& file :
         is_model ? FilesOfModel(path) : std::set{fs::path(path)})
      if (is_regular_file(file))
        stamps[name].insert(KeyOf(file) + " " + StampOf(file));
  }
  return {{"task", task.python_class},
          {"files", stamps},
          {"settings", task.settings},
          {"dpi", FLAGS_dpi},
          {"precision", FLAGS_precision}};
}

Record RayRequest(const PageTask& task) {
  Require(FLAGS_plugin.empty(), "--ray does not take --plugin");
  Record files = Record::object();
  for (const auto& [name, path] : task.files) files[name] = KeyOf(path);
  const Options options = OptionsFromFlags();
  Record settings = task.settings;
  settings.update({{"max_pixels", FLAGS_max_pixels},
                   {"dpi", FLAGS_dpi},
                   {"threads", std::max(1, options.threads)},
                   {"place", StrCat(options.place)},
                   {"precision", FLAGS_precision},
                   {"optimize", options.optimize},
                   {"use_mkldnn", options.use_mkldnn},
                   {"memory_limit", options.memory_limit}});
  return {{"address", FLAGS_ray},
          {"task", task.python_class},
          {"files", files},
          {"settings", settings}};
}

}  // namespace paddle_ops::runner
