#ifndef PADDLE_OPS_VISION_TEXT_DICTIONARY_H_
#define PADDLE_OPS_VISION_TEXT_DICTIONARY_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "paddle_ops/vision/description/yaml.h"

namespace paddle_ops::vision {

// The symbols of a recogniser, as a file lists them. It is immutable.
class Dictionary {
 public:
  // `file` has a symbol on each line, or is a YAML description.
  explicit Dictionary(const std::filesystem::path& file);
  // The one in a recogniser's description or, failing that, in the one text
  // file beside its program that has `dict` or `keys` in its name.
  static Dictionary Of(const std::filesystem::path& model,
                       const Yaml& description);
  // Whether the model has one at all.
  static bool ComesWith(const std::filesystem::path& model,
                        const Yaml& description);
  // The file of the model's own symbols, if it is the only one beside the model
  // but for `other`. Otherwise it is empty.
  static std::filesystem::path OwnBeside(const std::filesystem::path& model,
                                         const Yaml& description,
                                         const std::filesystem::path& other);

  // The classes of a new last layer. They have a space, as PaddleOCR's do.
  std::vector<std::string> NewClasses() const;
  // The text of each class: nothing for CTC's blank, then the symbols, and then
  // a space if one class is left. Throws if they do not make that many.
  std::vector<std::string> Classes(int64_t count) const;

 private:
  Dictionary(std::string file, std::vector<std::string> lines);

  std::string file_;
  // An empty line may be a stray one, or a space that an editor has trimmed.
  std::vector<std::string> lines_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_DICTIONARY_H_
