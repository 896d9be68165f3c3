#include "tools/pictures/inputs.h"

#include <cstdio>
#include <set>
#include <system_error>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/folder.h"
#include "tools/pictures/ledger.h"

namespace paddle_ops::runner {

namespace fs = std::filesystem;

std::vector<InputFile> ListInputs(const std::vector<std::string>& arguments,
                                  const fs::path& output_folder) {
  std::vector<InputFile> files;
  std::set<std::string> keys;
  const auto add = [&](const vision::FolderEntry& entry, fs::path relative) {
    std::string key = KeyOf(entry.path);
    if (keys.insert(key).second)
      files.push_back({entry.path, std::move(key), relative.replace_extension(),
                       entry.error});
  };
  for (const fs::path path : arguments) {
    std::error_code ignored;
    Require(!path.empty(), "the name of an input is empty");
    Require(!equivalent(path, output_folder, ignored), "'", path.string(),
            "' is both an input and --output_dir, so the next run would read "
            "this one's outputs; name a folder inside it, or another");
    if (!is_directory(path, ignored)) {
      add({path}, path.filename());
      continue;
    }
    for (const vision::FolderEntry& entry :
         vision::ListFolder(path, output_folder))
      add(entry, entry.path.lexically_relative(path));
  }
  DropOutputs(files);
  return files;
}

std::string KeyOf(const fs::path& path) {
  // Links in the folders are resolved, but a link to a file is a file of its
  // own.
  std::error_code error;
  const fs::path whole = fs::absolute(path);
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  std::string key;
  for (const unsigned char c :
       (error ? whole : folder / whole.filename()).string()) {
    char spelling[4];
    std::snprintf(spelling, sizeof spelling,
                  c < ' ' || c > '~' || c == '%' ? "%%%02X" : "%c", c);
    key += spelling;
  }
  return key;
}

std::string StampOf(const fs::path& file) {
  std::error_code ignored;
  return StrCat(fs::file_size(file, ignored), " ",
                fs::last_write_time(file, ignored).time_since_epoch().count());
}

}  // namespace paddle_ops::runner
