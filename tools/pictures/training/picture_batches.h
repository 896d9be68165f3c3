#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_PICTURE_BATCHES_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_PICTURE_BATCHES_H_

#include <cstdint>
#include <string>

#include "tools/pictures/training/data_set.h"
#include "tools/runner/batches.h"

namespace paddle_ops::runner {

// Batches of pictures of about one width, which are read when they are asked
// for. The order and the variations follow from the seed and the epoch alone,
// and each epoch takes every sample. It borrows the data, the task and the
// pool. Not thread-safe.
class PictureBatches {
 public:
  struct Settings {
    int64_t size = 0;
    // Otherwise the batches of an epoch share its samples evenly.
    bool always_full = false;
    bool augments = false;
    int64_t seed = 0;
    Job job;
  };

  PictureBatches(const DataSet& data, const vision::TrainingTask& task,
                 ThreadPool& pool, const Settings& settings);

  int64_t per_epoch() const {
    return (data_.size() + settings_.size - 1) / settings_.size;
  }
  // What a checkpoint must agree on.
  std::string Note() const;

  // Its tensors are the pictures and the labels.
  Shard At(int64_t step);

 private:
  void Arrange(int64_t epoch);
  // The place of a batch's first sample in `sample_order_`.
  int64_t Start(int64_t batch) const;
  Ints SamplesOf(int64_t batch) const;
  int WidthOf(int64_t batch) const;

  const DataSet& data_;
  const vision::TrainingTask& task_;
  ThreadPool& pool_;
  Settings settings_;
  int64_t epoch_ = -1;
  Ints sample_order_;
  Ints batch_order_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_PICTURE_BATCHES_H_
