#ifndef PADDLE_OPS_TOOLS_RUNNER_BATCHES_H_
#define PADDLE_OPS_TOOLS_RUNNER_BATCHES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "paddle_ops/framework/training.h"

namespace paddle_ops::runner {

// One process's part of a batch.
struct Shard {
  std::vector<Tensor> tensors;
  // The batch has no sample for this process, which gets another's.
  bool is_stand_in = false;
};

// Where that part lies in a batch of `size` samples.
struct ShardPlace {
  ShardPlace(int64_t size, Job job);

  int64_t first = 0;
  int64_t rows = 0;
  bool is_stand_in = false;
};

// The numbers below `count`, in an order that is the same on every system.
Ints Shuffled(int64_t count, int64_t seed, int64_t epoch);

// Samples in an order that follows from the seed and the epoch alone, so that a
// resumed run, and every process of a job, sees the same one. Each epoch takes
// every sample. It owns the data, and is not thread-safe.
class Batches {
 public:
  // If `always_full`, an epoch's first samples fill up its last batch.
  Batches(std::vector<Tensor> data, int64_t size, bool always_full,
          int64_t seed, Job job);

  int64_t per_epoch() const { return (samples() + size_ - 1) / size_; }
  // What a checkpoint must agree on.
  std::string Note() const;
  // Checkpoints of 0.1 counted only the full batches of each epoch.
  NoteMigration Migration() const;

  Shard At(int64_t step);

 private:
  int64_t samples() const { return data_[0].dim(0); }

  std::vector<Tensor> data_;
  int64_t size_;
  bool always_full_;
  int64_t seed_;
  Job job_;
  std::string description_;
  int64_t epoch_ = -1;
  Ints order_;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_BATCHES_H_
