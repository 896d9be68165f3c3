#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_DATA_SET_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_DATA_SET_H_

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/platform/hash.h"
#include "paddle_ops/vision/training/samples.h"
#include "paddle_ops/vision/training/task.h"

namespace paddle_ops::runner {

// The samples of --data or --validation. Their paths and labels are copied to a
// nameless temporary file, so that they take no memory and an edit of the label
// file cannot disturb a run. Thread-safe.
class DataSet {
 public:
  // Decodes every picture, and adds a line to `problems` for each sample that
  // the task cannot take.
  DataSet(const std::filesystem::path& data,
          const std::filesystem::path& left_out,
          const vision::TrainingTask& task, ThreadPool& pool,
          std::vector<std::string>& problems);

  struct Item {
    vision::Picture picture;
    std::string label;
  };

  int64_t size() const { return std::ssize(widths_); }
  // The width of a sample's input.
  int width(int64_t index) const { return widths_[index]; }
  // See Sample::was_quoted.
  int64_t quoted_labels() const { return quoted_labels_; }
  // It follows from the labels and the pictures, wherever they are kept.
  uint64_t fingerprint() const { return hash_.value; }
  Item Load(int64_t index) const;

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void Keep(const vision::Sample& sample, int width);

  std::unique_ptr<std::FILE, Closer> file_{std::tmpfile()};
  // Sample i lies from entry i to entry i + 1.
  std::vector<int64_t> offsets_ = {0};
  std::vector<uint16_t> widths_;
  int64_t quoted_labels_ = 0;
  StableHash hash_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_DATA_SET_H_
