#ifndef PADDLE_OPS_TOOLS_PICTURES_JOURNAL_H_
#define PADDLE_OPS_TOOLS_PICTURES_JOURNAL_H_

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/pictures/inputs.h"
#include "tools/pictures/ledger.h"
#include "tools/pictures/output_names.h"
#include "tools/pictures/record.h"

namespace paddle_ops::runner {

// results.jsonl in --output_dir, from which a job resumes. A page's record is
// written before its other outputs, and is removed after them, so an output
// that exists is always up to date. Not thread-safe.
class Journal {
 public:
  // It locks the folder. Of these inputs, it forgets the errors and the files
  // that have changed. `job` is all else that decides the answers: if that has
  // changed it throws or, with `force`, forgets everything.
  Journal(std::filesystem::path folder, const Record& job, bool force,
          const std::vector<InputFile>& inputs);
  ~Journal();
  Journal(const Journal&) = delete;

  bool Has(const InputFile& file, int page) const;
  // The record of a page that it has.
  Record Read(const InputFile& file, int page);

  // Gives the names that the file has had, or else ones that are free. Call it
  // before the file is read, and before Append().
  OutputNames Begin(const InputFile& file, int pages);
  void Append(const InputFile& file, Record record);

  Ledger& ledger() { return *ledger_; }

 private:
  struct Entry {
    std::string stamp;
    // The path of its outputs in the folder, before their extensions.
    std::string stem;
    // Where in the journal each page is.
    std::map<int, int64_t> offsets;
  };

  void Lock();
  void Load(const std::vector<InputFile>& inputs, bool forgets_all);
  OutputNames NamesOf(const Entry& entry, int pages) const;

  std::filesystem::path folder_;
  std::filesystem::path path_ = folder_ / "results.jsonl";
  int lock_ = -1;
  std::optional<Ledger> ledger_;
  std::ifstream reader_;
  std::ofstream writer_;
  // By the key of the input.
  std::map<std::string, Entry> entries_;
  std::set<std::string> taken_stems_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_JOURNAL_H_
