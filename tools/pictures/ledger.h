#ifndef PADDLE_OPS_TOOLS_PICTURES_LEDGER_H_
#define PADDLE_OPS_TOOLS_PICTURES_LEDGER_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/pictures/inputs.h"
#include "tools/pictures/whole_file.h"

namespace paddle_ops::runner {

// The files that jobs have written in an output folder, as its `.outputs` lists
// them. One that has changed since is the user's. Not thread-safe.
class Ledger {
 public:
  explicit Ledger(std::filesystem::path folder);

  // The key of the input whose output this is, or nothing.
  std::string OwnerOf(const std::filesystem::path& file) const;
  // The file is listed first, so that a kill cannot leave it unlisted.
  void Commit(WholeFile& file, const std::string& owner);
  void RemoveOutputsOf(const std::string& owner);

 private:
  struct Entry {
    std::string owner;
    std::string stamp;
  };

  std::filesystem::path folder_;
  // By the path in the folder.
  std::map<std::string, Entry> entries_;
  std::multimap<std::string, std::string> paths_by_owner_;
};

// Drops the outputs of earlier jobs, unless there is nothing else.
void DropOutputs(std::vector<InputFile>& inputs);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_LEDGER_H_
