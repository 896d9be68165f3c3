#ifndef PADDLE_OPS_VISION_FOLDER_H_
#define PADDLE_OPS_VISION_FOLDER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops::vision {

struct FolderEntry {
  // It starts with the folder that was listed.
  std::filesystem::path path;
  // If it is set, `path` is a folder, and this says why it gives no files.
  std::string error;
};

// The pictures and PDFs in and below a folder, which are told by their
// extension or by their contents. Numbers in names are sorted as numbers.
// Hidden files, links to folders and the folder `left_out` are skipped.
// Thread-safe.
PADDLE_OPS_API std::vector<FolderEntry> ListFolder(
    const std::filesystem::path& folder,
    const std::filesystem::path& left_out = {});
// The same entries, one at a time.
PADDLE_OPS_API void VisitFolder(const std::filesystem::path& folder,
                                const std::filesystem::path& left_out,
                                FunctionRef<void(FolderEntry)> visit);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_FOLDER_H_
