#include "paddle_ops/vision/folder.h"

#include <algorithm>
#include <cctype>
#include <system_error>
#include <utility>

#include "paddle_ops/vision/description/text_file.h"
#include "paddle_ops/vision/document.h"

namespace paddle_ops::vision {
namespace {

namespace fs = std::filesystem;

// Formats that cannot be read are here too, so that such a file is reported.
bool HasPictureExtension(const fs::path& file) {
  std::string extension = file.extension();
  for (char& c : extension)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const char* known :
       {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".pdf",
        ".gif", ".heic", ".heif", ".avif", ".jp2", ".jxl"})
    if (extension == known) return true;
  return false;
}

void List(const fs::path& folder, const fs::path& left_out,
          FunctionRef<void(FolderEntry)> visit) {
  std::error_code error;
  std::vector<std::string> names;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    names.push_back(entry->path().filename());
  if (error) visit({folder, error.message()});
  std::ranges::sort(names, IsNaturallyBefore);
  for (const std::string& name : names) {
    const fs::path path = folder / name;
    if (name.starts_with('.')) continue;
    if (is_directory(fs::symlink_status(path, error))) {
      if (!equivalent(path, left_out, error)) List(path, left_out, visit);
    } else if (HasPictureExtension(path) || Document::Recognizes(path)) {
      visit({path});
    }
  }
}

}  // namespace

std::vector<FolderEntry> ListFolder(const fs::path& folder,
                                    const fs::path& left_out) {
  std::vector<FolderEntry> entries;
  VisitFolder(folder, left_out,
              [&](FolderEntry entry) { entries.push_back(std::move(entry)); });
  return entries;
}

void VisitFolder(const fs::path& folder, const fs::path& left_out,
                 FunctionRef<void(FolderEntry)> visit) {
  bool is_empty = true;
  List(folder, left_out, [&](FolderEntry entry) {
    is_empty = false;
    visit(std::move(entry));
  });
  if (is_empty) visit({folder, "the folder has no pictures or PDFs"});
}

}  // namespace paddle_ops::vision
