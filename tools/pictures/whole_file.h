#ifndef PADDLE_OPS_TOOLS_PICTURES_WHOLE_FILE_H_
#define PADDLE_OPS_TOOLS_PICTURES_WHOLE_FILE_H_

#include <filesystem>
#include <fstream>
#include <string_view>

namespace paddle_ops::runner {

// A file that appears under its name only when it is complete. Not thread-safe.
class WholeFile {
 public:
  explicit WholeFile(std::filesystem::path path);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;

  static void Write(const std::filesystem::path& path, std::string_view bytes);

  std::ostream& stream() { return stream_; }
  const std::filesystem::path& path() const { return path_; }
  // Ends the writing, and gives the file's temporary name.
  const std::filesystem::path& Close();
  void Commit();

 private:
  void Check() const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  std::ofstream stream_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_WHOLE_FILE_H_
