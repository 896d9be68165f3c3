#include "paddle_ops/vision/training/samples.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "paddle_ops/vision/description/text_file.h"
#include "paddle_ops/vision/document.h"
#include "paddle_ops/vision/folder.h"

namespace paddle_ops::vision {
namespace {

namespace fs = std::filesystem;

bool IsUtf8(std::string_view text) {
  return utf8::is_valid(text.begin(), text.end()) &&
         text.find('\0') == text.npos;
}

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

// What a field holds, if it is in a spreadsheet's quotes.
std::optional<std::string> Unquoted(std::string_view field) {
  if (field.size() < 2 || !field.starts_with('"') || !field.ends_with('"'))
    return std::nullopt;
  std::string text;
  for (size_t i = 1; i + 1 < field.size(); ++i) {
    if (field[i] == '"' && (field[++i] != '"' || i + 1 == field.size()))
      return std::nullopt;
    text += field[i];
  }
  return text;
}

// The two fields of a line, which they borrow.
struct Fields {
  explicit Fields(std::string_view line) {
    const size_t tab = line.find('\t');
    has_tab = tab != line.npos;
    path = Trimmed(line.substr(0, tab));
    if (has_tab) label = Trimmed(line.substr(tab));
  }

  // PaddleOCR also takes a JSON list of pictures that have the same text.
  std::vector<std::string> Paths() const {
    if (path.starts_with("[\"")) {
      const auto list = nlohmann::json::parse(path, nullptr, false);
      if (list.is_array() &&
          std::ranges::all_of(list, &nlohmann::json::is_string))
        return list.get<std::vector<std::string>>();
    }
    return {Unquoted(path).value_or(std::string(path))};
  }

  std::string_view path;
  std::string_view label;
  bool has_tab = false;
};

// A name from Windows has backslashes, unless a file really has that name.
fs::path Locate(const fs::path& base, std::string name) {
  if (name.find('\\') != name.npos && !Exists(base / name))
    std::ranges::replace(name, '\\', '/');
  return base / name;
}

// What only the whole of a label file tells.
class Habits {
 public:
  explicit Habits(const fs::path& file) : base_(file.parent_path()) {
    ForEachLine(file, [&](int64_t, std::string_view line) {
      const Fields fields(line);
      if (fields.path.empty() || fields.label.empty()) return;
      if (!knows_base_) FindBase(fields.Paths()[0]);
      const std::optional<std::string> inner = Unquoted(fields.label);
      if (inner) {
        const bool must_be_quoted = inner->find_first_of("\",") != inner->npos;
        has_quoting_ |= must_be_quoted || Unquoted(fields.path).has_value();
      } else {
        has_bare_quote_ |= fields.label.find('"') != line.npos;
        has_bare_comma_ |= fields.label.find(',') != line.npos;
      }
      has_doubled_quote_ |= inner && inner->find('"') != inner->npos;
    });
  }

  const fs::path& base() const { return base_; }
  // A spreadsheet quotes every text that has a quote, and some do so for every
  // comma. In any other file, quotes belong to the text.
  bool quotes_labels() const {
    return has_quoting_ && !has_bare_quote_ &&
           (has_doubled_quote_ || !has_bare_comma_);
  }

 private:
  // Paths start at the file's folder, or else at the working one. The first
  // picture that is found decides for all, so that two sets are never mixed.
  void FindBase(const std::string& name) {
    if (Locate({}, name).is_absolute()) return;
    knows_base_ = Exists(Locate(base_, name));
    if (knows_base_ || !Exists(Locate({}, name))) return;
    knows_base_ = true;
    base_.clear();
  }

  fs::path base_;
  bool knows_base_ = false;
  bool has_quoting_ = false;
  bool has_doubled_quote_ = false;
  bool has_bare_quote_ = false;
  bool has_bare_comma_ = false;
};

const char* ProblemOf(std::string_view line, const Fields& fields,
                      std::string_view label) {
  if (!IsUtf8(line)) return "it is not UTF-8; save the file as UTF-8";
  if (!fields.has_tab) return "it has no tab between the path and the label";
  if (fields.path.empty()) return "it has no path before the tab";
  if (label.empty()) return "it has no label after the tab";
  if (label.find('\t') != label.npos)
    return "it has more columns than a path and a label";
  return nullptr;
}

void VisitLabelFile(const fs::path& file, FunctionRef<void(Sample)> visit) {
  Require(!Document::Recognizes(file), "'", file.string(),
          "' is a picture, and not a label file or a folder of classes");
  const Habits habits(file);
  ForEachLine(file, [&](int64_t number, std::string_view line) {
    if (Trimmed(line).empty()) return;
    const Fields fields(line);
    std::string label(fields.label);
    if (habits.quotes_labels())
      label = std::string(Trimmed(Unquoted(label).value_or(label)));
    if (const char* problem = ProblemOf(line, fields, label))
      return visit({.line = number, .problem = problem});
    for (const std::string& name : fields.Paths())
      visit({.picture = Locate(habits.base(), name),
             .label = label,
             .line = number,
             .was_quoted = label != fields.label});
  });
}

// A class may be named `train`, but not beside one named `val` or `test`.
void RequireNoSplit(const fs::path& folder,
                    const std::vector<fs::path>& children) {
  const auto find = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find_if(children, [&](const fs::path& child) {
      return std::ranges::count(names, Lowered(child.filename())) > 0 &&
             is_directory(child);
    });
  };
  const auto training = find({"train", "training"});
  const auto other = find({"val", "valid", "validation", "eval", "test"});
  if (training != children.end() && other != children.end())
    Fail(ErrorCode::kInvalidArgument, "'", folder.string(),
         "' holds the parts of a data set, and not its classes; give --data=",
         training->string(), " --validation=", other->string());
}

void VisitClassFolders(const fs::path& folder, const fs::path& left_out,
                       FunctionRef<void(Sample)> visit) {
  std::vector<fs::path> children;
  for (const fs::path& child : fs::directory_iterator(folder))
    if (!child.filename().string().starts_with('.')) children.push_back(child);
  std::ranges::sort(children);
  Require(
      std::ranges::any_of(
          children, [](const fs::path& child) { return is_directory(child); }),
      "'", folder.string(),
      "' has no folder for each class; name such a folder, or a label file");
  RequireNoSplit(folder, children);
  for (const fs::path& child : children) {
    std::error_code ignored;
    const std::string label = child.filename();
    if (!is_directory(child, ignored)) {
      if (Document::Recognizes(child))
        visit({.picture = child, .problem = "it is in no class's folder"});
    } else if (!IsUtf8(label)) {
      visit({.picture = child, .problem = "its name is not UTF-8"});
    } else if (!equivalent(child, left_out, ignored)) {
      VisitFolder(child, left_out, [&](const FolderEntry& entry) {
        visit({.picture = entry.path, .label = label, .problem = entry.error});
      });
    }
  }
}

}  // namespace

void VisitSamples(const fs::path& data, const fs::path& left_out,
                  FunctionRef<void(Sample)> visit) {
  std::error_code ignored;
  if (is_directory(data, ignored)) {
    VisitClassFolders(data, left_out, visit);
  } else {
    VisitLabelFile(data, visit);
  }
}

}  // namespace paddle_ops::vision
