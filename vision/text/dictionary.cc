#include "paddle_ops/vision/text/dictionary.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "paddle_ops/vision/description/text_file.h"

namespace paddle_ops::vision {
namespace {

using Path = std::filesystem::path;

Yaml SymbolsOf(const Yaml& description) {
  return description["PostProcess"]["character_dict"];
}

std::vector<std::string> ReadSymbols(const Path& file) {
  const std::string extension = Lowered(file.extension());
  if (extension != ".yml" && extension != ".yaml") return ReadLines(file);
  const Yaml symbols = SymbolsOf(Yaml::Load(file));
  if (!symbols)
    symbols.Refuse(ErrorCode::kBadFile, "PostProcess has no character_dict");
  return symbols.Texts();
}

std::vector<Path> FilesBeside(const Path& model) {
  std::error_code ignored;
  std::vector<Path> files;
  for (const Path& file :
       std::filesystem::directory_iterator(FolderOf(model), ignored)) {
    const std::string stem = Lowered(file.stem());
    if (Lowered(file.extension()) == ".txt" &&
        (stem.find("dict") != stem.npos || stem.find("keys") != stem.npos))
      files.push_back(file);
  }
  return files;
}

}  // namespace

Dictionary::Dictionary(std::string file, std::vector<std::string> lines)
    : file_(std::move(file)), lines_(std::move(lines)) {
  // Such a file is a list of labels or a table, and would be misread.
  for (size_t i = 0; i < lines_.size(); ++i)
    if (lines_[i] != " " &&
        lines_[i].find_first_of(" \t\r\n") != std::string::npos)
      Fail(ErrorCode::kBadFile, "entry ", i + 1, " of '", file_,
           "' is more than one symbol");
}

Dictionary::Dictionary(const Path& file)
    : Dictionary(file, ReadSymbols(file)) {}

Dictionary Dictionary::Of(const Path& model, const Yaml& description) {
  if (const Yaml symbols = SymbolsOf(description))
    return {FindDescription(model).value_or(model), symbols.Texts()};
  const std::vector<Path> files = FilesBeside(model);
  if (files.size() != 1)
    Fail(ErrorCode::kNotFound, "the recogniser '", model.string(), "' has ",
         files.empty() ? "no dictionary" : "several dictionaries",
         "; name the one that it was trained with, as --dict=FILE");
  return Dictionary(files[0]);
}

bool Dictionary::ComesWith(const Path& model, const Yaml& description) {
  return SymbolsOf(description) || !FilesBeside(model).empty();
}

Path Dictionary::OwnBeside(const Path& model, const Yaml& description,
                           const Path& other) {
  std::vector<Path> files = FilesBeside(model);
  std::erase_if(files, [&](const Path& file) {
    std::error_code ignored;
    return equivalent(file, other, ignored);
  });
  return files.size() == 1 && !SymbolsOf(description) ? files[0] : Path();
}

std::vector<std::string> Dictionary::NewClasses() const {
  std::vector<std::string> classes = {""};
  // Two classes for one symbol would each get half of its probability.
  std::set<std::string> seen = {"", " "};
  std::ranges::copy_if(
      lines_, std::back_inserter(classes),
      [&](const std::string& line) { return seen.insert(line).second; });
  if (classes.size() == 1)
    Fail(ErrorCode::kBadFile, "'", file_, "' has no symbols");
  classes.emplace_back(" ");
  return classes;
}

std::vector<std::string> Dictionary::Classes(int64_t count) const {
  const auto is_symbol = [](const std::string& line) { return !line.empty(); };
  const auto fits = [&](int64_t symbols) {
    return count == symbols + 1 || count == symbols + 2;
  };
  const int64_t symbols = std::ranges::count_if(lines_, is_symbol);
  // This counts the lines up to the last symbol.
  const int64_t lines =
      lines_.rend() - std::find_if(lines_.rbegin(), lines_.rend(), is_symbol);
  if (lines > symbols && fits(lines) && fits(symbols))
    Fail(ErrorCode::kBadFile, "line ",
         1 + (std::ranges::find(lines_, "") - lines_.begin()), " of '", file_,
         "' is empty, and the recogniser fits with it or without it; remove "
         "it, or put a space there");
  std::vector<std::string> classes = {""};
  if (fits(symbols)) {
    std::ranges::copy_if(lines_, std::back_inserter(classes), is_symbol);
  } else {
    Require(count > lines && count <= std::ssize(lines_) + 2,
            "the recogniser has ", count, " classes and so needs ", count - 2,
            " or ", count - 1, " symbols, but '", file_, "' has ", symbols);
    for (int64_t i = 0; i < lines; ++i)
      classes.push_back(is_symbol(lines_[i]) ? lines_[i] : " ");
  }
  classes.resize(count, " ");
  return classes;
}

}  // namespace paddle_ops::vision
