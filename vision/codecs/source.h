#ifndef PADDLE_OPS_VISION_CODECS_SOURCE_H_
#define PADDLE_OPS_VISION_CODECS_SOURCE_H_

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <mutex>
#include <string>

namespace paddle_ops::vision {

// The bytes of a file, on the disk or in memory. Thread-safe.
class Source {
 public:
  static std::unique_ptr<Source> Open(const std::filesystem::path& file);
  static std::unique_ptr<Source> Holding(std::string contents);
  explicit Source(std::unique_ptr<std::istream> stream);

  uint64_t size() const { return size_; }
  // Returns how many bytes there were.
  size_t Read(uint64_t offset, void* to, size_t bytes) const;
  // The first bytes, or all if there are fewer.
  std::string Head(uint64_t bytes) const;
  std::string All() const { return Head(size_); }

 private:
  mutable std::mutex mutex_;
  std::unique_ptr<std::istream> stream_;
  uint64_t size_ = 0;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_CODECS_SOURCE_H_
