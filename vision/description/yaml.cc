#include "paddle_ops/vision/description/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <new>

#include "paddle_ops/vision/description/text_file.h"

namespace paddle_ops::vision {
namespace {

// The time that libyaml takes grows with the square of the nesting.
constexpr int kDeepestNesting = 64;

// What editors and web pages do to a file is hard to see, and libyaml's
// messages do not name it. `line` counts from 0.
std::string LikelyCause(std::string_view text, size_t line) {
  for (size_t number = 0; number <= line && !text.empty(); ++number) {
    const std::string_view row = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), row.size() + 1));
    const std::string_view indent = row.substr(0, row.find_first_not_of(" \t"));
    if (number == line && indent.find('\t') != row.npos)
      return "; indent with spaces, and not with tabs";
    if (row.starts_with("```")) return "; remove the Markdown fence";
    if (row.find(StrCat(":", kNoBreakSpace)) != row.npos)
      return StrCat("; line ", number + 1, " has a no-break space for a space");
  }
  return "";
}

class Parser {
 public:
  Parser(const std::string& text, const std::string& file)
      : text_(text), file_(file) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
        text.size());
  }
  ~Parser() { yaml_parser_delete(&parser_); }
  Parser(const Parser&) = delete;

  void Load(yaml_document_t& document) {
    Check(yaml_parser_load(&parser_, &document));
  }

  void CheckNesting() {
    yaml_event_type_t type = YAML_NO_EVENT;
    for (int depth = 0; type != YAML_STREAM_END_EVENT;) {
      yaml_event_t event;
      Check(yaml_parser_parse(&parser_, &event));
      type = event.type;
      yaml_event_delete(&event);
      if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
        --depth;
      if ((type == YAML_SEQUENCE_START_EVENT ||
           type == YAML_MAPPING_START_EVENT) &&
          ++depth > kDeepestNesting)
        Fail(ErrorCode::kResourceExhausted, "'", file_, "' nests deeper than ",
             kDeepestNesting, " levels");
    }
  }

 private:
  void Check(int status) const {
    if (status == 0)
      Fail(ErrorCode::kBadFile, "'", file_, "', line ",
           parser_.problem_mark.line + 1, ", is not YAML: ",
           parser_.problem != nullptr ? parser_.problem : "out of memory",
           LikelyCause(text_, parser_.problem_mark.line));
  }

  const std::string& text_;
  const std::string& file_;
  yaml_parser_t parser_;
};

bool IsOneOf(std::string_view text,
             std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

std::optional<double> ParseNumber(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace

struct Yaml::Tree {
  ~Tree() { yaml_document_delete(&document); }

  std::string file;
  yaml_document_t document{};
};

Yaml Yaml::Load(const std::filesystem::path& file) {
  return Parse(ReadText(file), file);
}

Yaml Yaml::Parse(const std::string& text, const std::filesystem::path& file) {
  Yaml root;
  root.tree_ = std::make_shared<Tree>();
  root.tree_->file = file;
  Parser(text, root.tree_->file).CheckNesting();
  Parser(text, root.tree_->file).Load(root.tree_->document);
  root = root.Child(1, "the file");
  if (!root) root.Refuse(ErrorCode::kBadFile, "it is empty");
  return root;
}

Yaml Yaml::Child(int index, std::string_view key) const {
  Yaml child;
  child.tree_ = tree_;
  if (tree_ != nullptr)
    child.node_ = yaml_document_get_node(&tree_->document, index);
  child.line_ = child.node_ != nullptr ? child.node_->start_mark.line : line_;
  child.key_ = key;
  return child;
}

std::string Yaml::Where() const {
  return StrCat("'", tree_ != nullptr ? tree_->file : "", "', line ",
                line_ + 1);
}

std::filesystem::path Yaml::Path() const {
  const std::string name = Text();
  return std::filesystem::path(tree_->file).parent_path() / name;
}

Yaml::operator bool() const {
  return node_ != nullptr &&
         (!is_plain() ||
          !IsOneOf(Text(), {"", "~", "null", "Null", "NULL", "None"}));
}

bool Yaml::is_map() const {
  return node_ != nullptr && node_->type == YAML_MAPPING_NODE;
}

bool Yaml::is_list() const {
  return node_ != nullptr && node_->type == YAML_SEQUENCE_NODE;
}

bool Yaml::is_plain() const {
  return node_ != nullptr && node_->type == YAML_SCALAR_NODE &&
         node_->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

Yaml Yaml::operator[](std::string_view key) const {
  Yaml found = Child(0, key);
  for (const auto& [name, value] : Entries()) {
    if (name != key) continue;
    if (found.node_ != nullptr)
      value.Refuse(ErrorCode::kBadFile, key, " is given twice");
    found = value;
  }
  return found;
}

std::vector<Yaml> Yaml::Items() const {
  std::vector<Yaml> items;
  if (!*this) return items;
  if (!is_list()) Refuse(ErrorCode::kBadFile, key_, " must be a list");
  const auto& indices = node_->data.sequence.items;
  for (const int* index = indices.start; index != indices.top; ++index)
    items.push_back(Child(*index, key_));
  return items;
}

std::vector<std::pair<std::string, Yaml>> Yaml::Entries() const {
  std::vector<std::pair<std::string, Yaml>> entries;
  if (!*this) return entries;
  if (!is_map())
    Refuse(ErrorCode::kBadFile, key_, " must have keys and values");
  const auto& pairs = node_->data.mapping.pairs;
  for (const yaml_node_pair_t* pair = pairs.start; pair != pairs.top; ++pair) {
    const std::string key = Child(pair->key, "a key").Text();
    entries.emplace_back(key, Child(pair->value, key));
    // It does not end a key, whose value would then be missed.
    if (key.find(kNoBreakSpace) != key.npos)
      Refuse(ErrorCode::kBadFile, "the key '", key, "' has a no-break space");
    // The keys that it stands for would be missed.
    if (key == "<<")
      Refuse(ErrorCode::kUnsupported, "the merge key << is not supported");
  }
  return entries;
}

std::string Yaml::Text() const {
  if (node_ == nullptr) Refuse(ErrorCode::kBadFile, key_, " is missing");
  if (node_->type != YAML_SCALAR_NODE)
    Refuse(ErrorCode::kBadFile, key_, " must be a single value here");
  return {reinterpret_cast<const char*>(node_->data.scalar.value),
          node_->data.scalar.length};
}

std::vector<std::string> Yaml::Texts() const {
  std::vector<std::string> texts;
  for (const Yaml& item : Items()) texts.push_back(item.Text());
  return texts;
}

double Yaml::Number() const {
  const std::string text = Text();
  const std::string_view view = text;
  const size_t slash = view.find('/');
  const std::optional<double> number = ParseNumber(view.substr(0, slash));
  const std::optional<double> divisor =
      slash == view.npos ? 1 : ParseNumber(view.substr(slash + 1));
  if (!number || !divisor || !std::isfinite(*number / *divisor))
    Refuse(ErrorCode::kBadFile, key_, " must be a number, not '", text, "'");
  return *number / *divisor;
}

std::string Yaml::Word() const { return Lowered(Text()); }

bool Yaml::Flag(bool absent) const {
  if (!*this) return absent;
  if (IsOneOf(Word(), {"true", "yes", "on", "1"})) return true;
  if (!IsOneOf(Word(), {"false", "no", "off", "0"}))
    Refuse(ErrorCode::kBadFile, key_, " must be true or false, not '", Text(),
           "'");
  return false;
}

void Yaml::AllowOnly(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : Entries())
    if (value && key != "type" && !IsOneOf(key, keys))
      value.Refuse(ErrorCode::kUnsupported, "the setting '", key,
                   "' is not supported");
}

std::filesystem::path FolderOf(const std::filesystem::path& model) {
  std::error_code ignored;
  if (is_directory(model, ignored)) return model;
  return model.has_parent_path() ? model.parent_path() : ".";
}

std::optional<std::filesystem::path> FindDescription(
    const std::filesystem::path& model) {
  std::error_code ignored;
  const std::filesystem::path folder = FolderOf(model);
  for (const char* name : {"inference.yml", "infer_cfg.yml", "deploy.yaml",
                           "inference.yaml", "infer_cfg.yaml", "deploy.yml"})
    if (exists(folder / name, ignored)) return folder / name;
  return std::nullopt;
}

Yaml LoadDescription(const std::filesystem::path& model) {
  const std::optional<std::filesystem::path> file = FindDescription(model);
  return file ? Yaml::Load(*file) : Yaml();
}

}  // namespace paddle_ops::vision
