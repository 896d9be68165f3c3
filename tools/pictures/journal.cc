#include "tools/pictures/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <iterator>
#include <system_error>

#include "paddle_ops/platform/error.h"
#include "tools/pictures/whole_file.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

// The stem is stored in JSON, so it must be text. It leaves room in a name for
// the extensions.
std::string UsableStem(const std::string& stem) {
  constexpr size_t kLongestName = 200;
  const auto as_text = [](const std::string& bytes) {
    return Record::parse(ToLine(bytes)).get<std::string>();
  };
  const fs::path path = as_text(stem);
  return path.parent_path() /
         as_text(path.filename().string().substr(0, kLongestName));
}

bool StaysInside(const fs::path& stem) {
  return stem.is_relative() &&
         !stem.lexically_normal().string().starts_with("../");
}

}  // namespace

Journal::Journal(fs::path folder, const Record& job, bool force,
                 const std::vector<InputFile>& inputs)
    : folder_(std::move(folder)) {
  Lock();
  std::ifstream saved(folder_ / ".job");
  const bool is_same_job =
      std::string(std::istreambuf_iterator<char>(saved), {}) == ToLine(job);
  Require(force || is_same_job || !exists(path_) || is_empty(path_), "'",
          path_.string(),
          "' is from other models or settings; name another --output_dir, or "
          "start again with --force");
  Load(inputs, force);
  WholeFile::Write(folder_ / ".job", ToLine(job));
  writer_.open(path_, std::ios::binary | std::ios::app);
  reader_.open(path_, std::ios::binary);
}

Journal::~Journal() { close(lock_); }

void Journal::Lock() {
  std::error_code error;
  create_directories(folder_, error);
  if (!error)
    lock_ =
        open((folder_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0)
    Fail(ErrorCode::kUnavailable, "cannot write in '", folder_.string(), "': ",
         error ? error.message() : std::generic_category().message(errno));
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    Fail(ErrorCode::kUnavailable, "another job is writing in '",
         folder_.string(), "'");
}

void Journal::Load(const std::vector<InputFile>& inputs, bool forgets_all) {
  std::ifstream old(path_, std::ios::binary);
  if (!old) return;
  std::map<std::string_view, const InputFile*> files;
  for (const InputFile& file : inputs) files[file.key] = &file;
  WholeFile kept(path_);
  std::set<std::string> cleared;
  // A line without its end was cut short by a kill.
  for (std::string line; std::getline(old, line) && !old.eof();) {
    const Record record = Record::parse(line, nullptr, false);
    if (!record.is_object() || !record.contains("source")) continue;
    const Record& source = record.at("source");
    const std::string key = source.at("path");
    Entry& entry = entries_[key];
    entry.stem = source.at("output");
    Require(StaysInside(entry.stem), "'", path_.string(), "' is damaged");
    taken_stems_.insert(entry.stem);
    const auto file = files.find(key);
    const bool is_input = file != files.end();
    const bool is_stale =
        forgets_all ||
        (is_input && source.at("stamp") != StampOf(file->second->path));
    if (!is_stale && !(is_input && record.contains("error"))) {
      if (is_input)
        entry.offsets[record.at("page").get<int>() - 1] = kept.stream().tellp();
      kept.stream() << line << '\n';
    } else if (!entry.stem.empty() && cleared.insert(key).second) {
      NamesOf(entry, record.value("pages", 1))
          .ForEach([](const fs::path& path) { remove(path); });
    }
  }
  kept.Commit();
}

OutputNames Journal::NamesOf(const Entry& entry, int pages) const {
  return {folder_ / entry.stem, pages};
}

bool Journal::Has(const InputFile& file, int page) const {
  const auto entry = entries_.find(file.key);
  return entry != entries_.end() && entry->second.offsets.contains(page);
}

Record Journal::Read(const InputFile& file, int page) {
  std::string line;
  std::getline(reader_.seekg(entries_.at(file.key).offsets.at(page)), line);
  Record record = Record::parse(line);
  record.erase("source");
  record.erase("file");
  return record;
}

OutputNames Journal::Begin(const InputFile& file, int pages) {
  Entry& entry = entries_[file.key];
  entry.stamp = StampOf(file.path);
  // The outputs of another input, and files that no job wrote, must stay.
  const auto is_free = [&] {
    bool is_unused = !taken_stems_.contains(entry.stem);
    if (is_unused)
      NamesOf(entry, pages).ForEach([&](const fs::path& path) {
        std::error_code ignored;
        is_unused &= !exists(fs::symlink_status(path, ignored));
      });
    return is_unused;
  };
  if (entry.stem.empty() && pages > 0) {
    entry.stem = UsableStem(file.stem);
    for (int copy = 2; !is_free(); ++copy)
      entry.stem = StrCat(UsableStem(file.stem), "-", copy);
    taken_stems_.insert(entry.stem);
  }
  return NamesOf(entry, pages);
}

void Journal::Append(const InputFile& file, Record record) {
  const Entry& entry = entries_.at(file.key);
  record["source"] = {
      {"path", file.key}, {"stamp", entry.stamp}, {"output", entry.stem}};
  if (!(writer_ << ToLine(record)).flush())
    Fail(ErrorCode::kUnavailable, "cannot write '", path_.string(),
         "': ", std::generic_category().message(errno));
}

}  // namespace paddle_ops::runner
