#ifndef PADDLE_OPS_VISION_DESCRIPTION_YAML_H_
#define PADDLE_OPS_VISION_DESCRIPTION_YAML_H_

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/platform/error.h"

struct yaml_node_s;

namespace paddle_ops::vision {

// A node of a YAML file, or the lack of one. It keeps the file's tree alive,
// and is immutable. Its errors name the file and the line.
class Yaml {
 public:
  Yaml() = default;
  static Yaml Load(const std::filesystem::path& file);
  // Errors call the text `file`.
  static Yaml Parse(const std::string& text, const std::filesystem::path& file);

  // Whether it is there, and is not null.
  explicit operator bool() const;
  bool is_map() const;
  bool is_list() const;
  // Whether it is a scalar without quotes, which may stand for a number.
  bool is_plain() const;

  // It lacks a node if this one does, or has no such key.
  Yaml operator[](std::string_view key) const;
  // Whether the key is there, even with a null.
  bool Has(std::string_view key) const { return (*this)[key].node_ != nullptr; }
  // These two are empty if there is no node.
  std::vector<Yaml> Items() const;
  std::vector<std::pair<std::string, Yaml>> Entries() const;

  // A scalar as it is written, so that the symbol ~ is not taken for null.
  std::string Text() const;
  std::vector<std::string> Texts() const;
  // A scalar in small letters.
  std::string Word() const;
  // A scalar as a path from the file's folder.
  std::filesystem::path Path() const;
  // A number may be a quotient, such as 1./255.
  double Number() const;
  double Number(double absent) const { return *this ? Number() : absent; }
  bool Flag(bool absent) const;

  // Throws if a key is none of these, since it might change the result.
  void AllowOnly(std::initializer_list<std::string_view> keys) const;

  template <class... Args>
  [[noreturn]] void Refuse(ErrorCode code, const Args&... args) const {
    Fail(code, Where(), ": ", args...);
  }

 private:
  struct Tree;

  Yaml Child(int index, std::string_view key) const;
  std::string Where() const;

  std::shared_ptr<Tree> tree_;
  const yaml_node_s* node_ = nullptr;
  // If there is no node, these are of the place where it was looked for.
  size_t line_ = 0;
  std::string key_;
};

// The folder that holds a model, which is named as for Predictor::Load().
std::filesystem::path FolderOf(const std::filesystem::path& model);
// The inference.yml, infer_cfg.yml or deploy.yaml beside a model's program.
std::optional<std::filesystem::path> FindDescription(
    const std::filesystem::path& model);
// That file's root, or no node if there is none.
Yaml LoadDescription(const std::filesystem::path& model);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_DESCRIPTION_YAML_H_
