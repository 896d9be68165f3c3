#include "paddle_ops/vision/codecs/source.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::vision {

std::unique_ptr<Source> Source::Open(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::file_status status =
      std::filesystem::status(file, error);
  if (status.type() == std::filesystem::file_type::not_found)
    Fail(ErrorCode::kNotFound, "there is no such file");
  if (error) Fail(ErrorCode::kUnavailable, error.message());
  // Opening a pipe would wait for its writer.
  if (!is_regular_file(status))
    Fail(ErrorCode::kBadFile, "it is not a regular file");
  auto stream = std::make_unique<std::ifstream>(file, std::ios::binary);
  if (!*stream)
    Fail(ErrorCode::kUnavailable, std::generic_category().message(errno));
  return std::make_unique<Source>(std::move(stream));
}

std::unique_ptr<Source> Source::Holding(std::string contents) {
  return std::make_unique<Source>(
      std::make_unique<std::istringstream>(std::move(contents)));
}

Source::Source(std::unique_ptr<std::istream> stream)
    : stream_(std::move(stream)),
      size_(std::max<int64_t>(0, stream_->seekg(0, std::ios::end).tellg())) {}

size_t Source::Read(uint64_t offset, void* to, size_t bytes) const {
  if (offset >= size_) return 0;
  const std::lock_guard lock(mutex_);
  stream_->clear();
  stream_->seekg(static_cast<std::streamoff>(offset));
  stream_->read(static_cast<char*>(to), static_cast<std::streamsize>(bytes));
  return stream_->gcount();
}

std::string Source::Head(uint64_t bytes) const {
  std::string head(std::min(bytes, size_), '\0');
  head.resize(Read(0, head.data(), head.size()));
  return head;
}

}  // namespace paddle_ops::vision
