#include "tools/runner/batches.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>

#include "paddle_ops/platform/hash.h"

namespace paddle_ops::runner {

ShardPlace::ShardPlace(int64_t size, Job job) {
  // The first ranks share a small batch, since rank 0's statistics are kept.
  const int64_t sharers = std::min<int64_t>(job.size, size);
  const int64_t rank = job.rank % sharers;
  first = size * rank / sharers;
  rows = size * (rank + 1) / sharers - first;
  is_stand_in = rank != job.rank;
}

// The order that std::shuffle gives differs between standard libraries.
Ints Shuffled(int64_t count, int64_t seed, int64_t epoch) {
  std::seed_seq both{seed, seed >> 32, epoch};
  std::mt19937_64 random(both);
  Ints order(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t left = order.size(); left > 1; --left)
    std::swap(order[left - 1], order[random() % left]);
  return order;
}

Batches::Batches(std::vector<Tensor> data, int64_t size, bool always_full,
                 int64_t seed, Job job)
    : data_(std::move(data)),
      size_(std::min(size, samples())),
      always_full_(always_full),
      seed_(seed),
      job_(job) {
  Require(size_ >= job.size, "a batch of ", size_, " cannot be shared by ",
          job.size, " processes");
  StableHash hash;
  for (const Tensor& whole : data_) hash.Add(whole.raw_data(), whole.bytes());
  description_ = StrCat("batches of ", size_, " from ", samples(),
                        " samples, data ", hash.value);
}

std::string Batches::Note() const {
  return samples() % size_ == 0
             ? description_
             : StrCat(description_, ", ", per_epoch(), " steps in an epoch");
}

NoteMigration Batches::Migration() const {
  return {description_,
          [full = samples() / size_, all = per_epoch()](int64_t steps) {
            return steps / full * all + steps % full;
          }};
}

Shard Batches::At(int64_t step) {
  if (step / per_epoch() != epoch_) {
    epoch_ = step / per_epoch();
    order_ = Shuffled(samples(), seed_, epoch_);
  }
  const int64_t start = step % per_epoch() * size_;
  const auto [first, rows, is_stand_in] = ShardPlace(
      always_full_ ? size_ : std::min(size_, samples() - start), job_);
  Shard shard{.is_stand_in = is_stand_in};
  for (const Tensor& whole : data_) {
    Shape shape = whole.shape();
    shape[0] = rows;
    auto* to = static_cast<char*>(
        shard.tensors.emplace_back(whole.dtype(), shape).mutable_raw_data());
    const size_t bytes = whole.bytes() / samples();
    for (int64_t i = 0; i < rows; ++i)
      std::memcpy(to + i * bytes,
                  static_cast<const char*>(whole.raw_data()) +
                      order_[(start + first + i) % samples()] * bytes,
                  bytes);
  }
  return shard;
}

}  // namespace paddle_ops::runner
