#include "paddle_ops/framework/io/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "paddle_ops/platform/files.h"

namespace paddle_ops {
namespace {

std::string LastError() { return std::generic_category().message(errno); }

}  // namespace

FileReader::FileReader(const std::filesystem::path& path) : path_(path) {
  std::error_code error;
  remaining_ = std::filesystem::file_size(path, error);
  if (error) {
    Fail(error == std::errc::no_such_file_or_directory
             ? ErrorCode::kNotFound
             : ErrorCode::kUnavailable,
         "cannot read '", path, "': ", error.message());
  }
  stream_.open(path, std::ios::binary);
  if (!stream_)
    Fail(ErrorCode::kUnavailable, "cannot read '", path, "': ", LastError());
}

void FileReader::RequireRemaining(uint64_t count, uint64_t size) const {
  if (count > remaining_ / size)
    Fail(ErrorCode::kBadFile, "'", path_,
         "' ends too early: it is cut or damaged");
}

void FileReader::Read(void* to, uint64_t bytes) {
  RequireRemaining(bytes);
  if (!stream_.is_open()) {
    contents_.copy(static_cast<char*>(to), bytes,
                   contents_.size() - remaining_);
  } else if (!stream_.read(static_cast<char*>(to),
                           static_cast<std::streamsize>(bytes))) {
    Fail(ErrorCode::kUnavailable, "cannot read '", path_, "': ", LastError());
  }
  remaining_ -= bytes;
}

std::string FileReader::ReadBytes(uint64_t bytes) {
  RequireRemaining(bytes);
  std::string text(bytes, '\0');
  Read(text.data(), bytes);
  return text;
}

AtomicFileWriter::AtomicFileWriter(std::filesystem::path path)
    : path_(std::move(path)) {
  // Renaming would replace a device or a pipe, such as /dev/stdout.
  if (IsSpecialFile(path_)) {
    stream_ = OpenSpecialFile(path_);
  } else {
    std::random_device random;
    temporary_ = FolderOf(path_) /
                 StrCat(".paddle-ops-", random(), "-", random(), ".tmp");
    stream_ = CreateReplacement(temporary_, path_);
  }
  if (stream_ == nullptr) FailToWrite();
}

AtomicFileWriter::~AtomicFileWriter() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code ignored;
  if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

void AtomicFileWriter::FailToWrite() const {
  const std::string cause = LastError();
  Fail(ErrorCode::kUnavailable, "cannot write '", path_, "': ", cause);
}

void AtomicFileWriter::Write(const void* from, size_t bytes) {
  if (bytes > 0 && std::fwrite(from, 1, bytes, stream_) != bytes) FailToWrite();
}

void AtomicFileWriter::Close() {
  if (stream_ == nullptr) return;
  if (std::fflush(stream_) != 0 ||
      (!temporary_.empty() && !SyncFile(stream_)) ||
      std::fclose(std::exchange(stream_, nullptr)) != 0)
    FailToWrite();
}

bool AtomicFileWriter::ChangesNothing() {
  Close();
  if (temporary_.empty()) return false;
  std::ifstream old(path_, std::ios::binary);
  std::ifstream written(temporary_, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return old && written &&
         std::equal(Bytes(old), Bytes(), Bytes(written), Bytes());
}

void AtomicFileWriter::Commit() {
  Close();
  if (temporary_.empty()) return;
  if (!RenameDurably(temporary_, path_)) FailToWrite();
  temporary_.clear();
}

std::filesystem::path FolderOf(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

bool IsWithin(const std::filesystem::path& path,
              const std::filesystem::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end())
             .first == folder.end();
}

std::string ReadPrefix(const std::filesystem::path& path, uint64_t limit) {
  FileReader file(path);
  return file.ReadBytes(std::min(limit, file.remaining()));
}

void RejectLookalike(const std::filesystem::path& path) {
  const std::string head = ReadPrefix(path, 512);
  const std::filesystem::path extension = path.extension();
  const char* what = nullptr;
  if (head.empty()) {
    what = "empty; download it again";
  } else if (head.starts_with("version https://git-lfs")) {
    what =
        "a Git LFS pointer, not the file itself; run 'git lfs pull', or "
        "download the file directly";
  } else if ((head.size() > 262 && head.compare(257, 5, "ustar") == 0) ||
             head.starts_with("\x1f\x8b")) {
    what = "an archive; unpack it with 'tar xf' and give the folder";
  } else if (head.starts_with("PK\x03\x04")) {
    what = "a zip archive; unpack it and give the folder";
  } else if (head.starts_with("<!DOCTYPE") || head.starts_with("<!doctype") ||
             head.starts_with("<html")) {
    what = "a web page; download the file itself";
  } else if (extension == ".nb") {
    what =
        "a Paddle Lite model; give the .pdmodel or .json that it was made from";
  } else if (extension == ".onnx" || head[0] == '\x08') {
    what = "an ONNX model; give the Paddle model that it was converted from";
  } else if (extension == ".pdparams" || extension == ".pdopt") {
    // Some exporters give tensor records this extension; those start with
    // zeros.
    if (head[0] != '\0')
      what =
          "a training checkpoint; export an inference model with "
          "paddle.jit.save or your toolkit's export script";
  } else if (head[0] == '\x80' || head.starts_with("(dp")) {
    what =
        "a Python pickle, which is never opened: a Paddle 0.11 model or a "
        "training checkpoint; export it again with Paddle 0.12 or later";
  }
  if (what != nullptr) Fail(ErrorCode::kBadFile, "'", path, "' is ", what);
}

}  // namespace paddle_ops
