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

// What the journal adds to a record. It has no key if the line is not ours.
struct Source {
  explicit Source(const Record& record) {
    try {
      const Record& source = record.at("source");
      stamp = source.at("stamp");
      stem = source.at("output");
      page = record.contains("error") ? -1 : record.at("page").get<int>() - 1;
      if (StaysInside(stem)) key = source.at("path");
    } catch (const Record::exception&) {
      key.clear();
    }
  }

  std::string key;
  std::string stamp;
  std::string stem;
  // It is negative for an error.
  int page = -1;
};

}  // namespace

Journal::Journal(fs::path folder, const Record& job, bool force,
                 const std::vector<InputFile>& inputs)
    : folder_(std::move(folder)) {
  Lock();
  ledger_.emplace(folder_);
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
    const Source source(Record::parse(line, nullptr, false));
    if (source.key.empty()) continue;
    Entry& entry = entries_[source.key];
    entry.stem = source.stem;
    taken_stems_.insert(entry.stem);
    const auto file = files.find(source.key);
    if (file == files.end()) {
      if (!forgets_all) kept.stream() << line << '\n';
      continue;
    }
    // A file that is out of reach for now keeps its answers.
    std::error_code ignored;
    const std::string& path = file->second->path;
    const bool is_there = fs::exists(path, ignored);
    const bool is_stale =
        forgets_all || (is_there && source.stamp != StampOf(path));
    if (!is_stale && source.page >= 0) {
      entry.offsets[source.page] = kept.stream().tellp();
      kept.stream() << line << '\n';
    } else if (is_there && cleared.insert(source.key).second) {
      ledger_->RemoveOutputsOf(source.key);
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
  // With every page known, only files that are absent get written.
  if (std::ssize(entry.offsets) >= pages) return NamesOf(entry, pages);
  // The outputs of another input, and files that no job wrote, must stay.
  const auto replaces_nothing = [&] {
    bool is_free = true;
    NamesOf(entry, pages).ForEach([&](const fs::path& path) {
      std::error_code ignored;
      is_free &= !exists(fs::symlink_status(path, ignored)) ||
                 ledger_->OwnerOf(path) == file.key;
    });
    return is_free;
  };
  if (entry.stem.empty() || !replaces_nothing()) {
    entry.stem = UsableStem(file.stem);
    for (int copy = 2; taken_stems_.contains(entry.stem) || !replaces_nothing();
         ++copy)
      entry.stem = StrCat(UsableStem(file.stem), "-", copy);
    taken_stems_.insert(entry.stem);
  }
  // After --force, an input may have outputs and no record.
  if (entry.offsets.empty()) ledger_->RemoveOutputsOf(file.key);
  return NamesOf(entry, pages);
}

void Journal::Append(const InputFile& file, Record record) {
  const Entry& entry = entries_.at(file.key);
  // The file cannot be opened now, but was read before.
  if (!record.contains("page") && !entry.offsets.empty()) return;
  record["source"] = {
      {"path", file.key}, {"stamp", entry.stamp}, {"output", entry.stem}};
  if (!(writer_ << ToLine(record)).flush())
    Fail(ErrorCode::kUnavailable, "cannot write '", path_.string(),
         "': ", std::generic_category().message(errno));
}

}  // namespace paddle_ops::runner
