#include "tools/pictures/whole_file.h"

#include <cerrno>
#include <system_error>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::runner {

WholeFile::WholeFile(std::filesystem::path path)
    : path_(std::move(path)),
      partial_(path_.parent_path() /
               ("." + path_.filename().string() + ".part")) {
  create_directories(path_.parent_path());
  stream_.open(partial_, std::ios::binary);
  Check();
}

WholeFile::~WholeFile() {
  std::error_code ignored;
  remove(partial_, ignored);
}

void WholeFile::Write(const std::filesystem::path& path,
                      std::string_view bytes) {
  WholeFile file(path);
  file.stream() << bytes;
  file.Commit();
}

const std::filesystem::path& WholeFile::Close() {
  if (stream_.is_open()) stream_.close();
  Check();
  return partial_;
}

void WholeFile::Commit() { rename(Close(), path_); }

void WholeFile::Check() const {
  if (!stream_)
    Fail(ErrorCode::kUnavailable, "cannot write '", path_.string(),
         "': ", std::generic_category().message(errno));
}

}  // namespace paddle_ops::runner
