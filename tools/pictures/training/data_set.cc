#include "tools/pictures/training/data_set.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "paddle_ops/vision/document.h"
#include "tools/runner/flags.h"
#include "tools/runner/progress_bar.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

// So many samples are checked side by side.
constexpr size_t kRound = 256;

void RequireTemporaryFile(bool works) {
  if (!works)
    Fail(ErrorCode::kUnavailable,
         "cannot keep the list of samples in a temporary file: ",
         std::generic_category().message(errno));
}

vision::Picture Decode(const fs::path& file) {
  const auto document =
      vision::Document::Open(file, {FLAGS_max_pixels, FLAGS_dpi});
  Require(document.pages() == 1, "it has ", document.pages(),
          " pages, and a label is for one");
  return document.Decode(0);
}

struct Finding {
  Strings problems;
  int width = 0;
  StableHash hash;
};

// A sample's label and its picture may both be at fault.
Finding Examine(const vision::Sample& sample,
                const vision::TrainingTask& task) {
  const std::string picture_name =
      sample.picture.empty() ? "" : StrCat("'", sample.picture, "': ");
  if (!sample.problem.empty()) return {{picture_name + sample.problem}};
  Finding finding;
  Ints classes;
  try {
    classes = task.Encode(sample.label);
  } catch (const Error& error) {
    finding.problems.push_back((sample.line > 0 ? "" : picture_name) +
                               error.what());
  }
  try {
    const vision::Picture picture = Decode(sample.picture);
    finding.width = task.Measure(picture, classes);
    finding.hash.Add(classes.data(), classes.size() * sizeof(int64_t));
    // One row tells pictures apart, in far less time than decoding takes.
    finding.hash.Add(picture.row(picture.height / 2),
                     size_t{3} * picture.width);
  } catch (const Error& error) {
    finding.problems.push_back(picture_name + error.what());
  }
  return finding;
}

}  // namespace

DataSet::DataSet(const fs::path& data, const fs::path& left_out,
                 const vision::TrainingTask& task, ThreadPool& pool,
                 Strings& problems) {
  RequireTemporaryFile(file_ != nullptr);
  StatusLine status;
  std::vector<vision::Sample> round;
  const auto examine_round = [&] {
    std::vector<Finding> findings(round.size());
    pool.ParallelFor(std::ssize(round), [&](int64_t i, int) {
      findings[i] = Examine(round[i], task);
    });
    for (size_t i = 0; i < round.size(); ++i) {
      for (const std::string& problem : findings[i].problems)
        problems.push_back(
            round[i].line > 0
                ? StrCat("'", data, "', line ", round[i].line, ": ", problem)
                : problem);
      hash_.Add(&findings[i].hash.value, sizeof(uint64_t));
      Keep(round[i], findings[i].width);
    }
    round.clear();
    status.Show(StrCat("checked ", size(), " pictures"));
  };
  vision::VisitSamples(data, left_out, [&](vision::Sample sample) {
    round.push_back(std::move(sample));
    if (round.size() == kRound) examine_round();
  });
  examine_round();
  Require(size() > 0, "'", data, "' has no samples");
  RequireTemporaryFile(std::fflush(file_.get()) == 0);
}

void DataSet::Keep(const vision::Sample& sample, int width) {
  const std::string record = StrCat(sample.picture, '\0', sample.label);
  RequireTemporaryFile(
      std::fwrite(record.data(), record.size(), 1, file_.get()) == 1);
  offsets_.push_back(offsets_.back() + std::ssize(record));
  widths_.push_back(static_cast<uint16_t>(width));
  if (sample.was_quoted) ++quoted_labels_;
}

DataSet::Item DataSet::Load(int64_t index) const {
  std::string record(offsets_[index + 1] - offsets_[index], '\0');
  RequireTemporaryFile(pread(fileno(file_.get()), record.data(), record.size(),
                             offsets_[index]) == std::ssize(record));
  const size_t end = record.find('\0');
  const fs::path picture = record.substr(0, end);
  try {
    return {Decode(picture), record.substr(end + 1)};
  } catch (const Error& error) {
    Fail(error.code(), "'", picture, "': ", error.what());
  }
}

}  // namespace paddle_ops::runner
