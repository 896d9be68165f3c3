#include "tools/pictures/training/picture_batches.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <random>
#include <vector>

namespace paddle_ops::runner {
namespace {

// The samples of so many batches are sorted by width together.
constexpr int64_t kSortedBatches = 32;

uint64_t Draw(int64_t seed, int64_t epoch, int64_t sample) {
  std::seed_seq all{seed, seed >> 32, epoch, sample};
  uint32_t halves[2];
  all.generate(halves, halves + 2);
  return uint64_t{halves[0]} << 32 | halves[1];
}

Tensor Stacked(const std::vector<Tensor>& inputs) {
  Shape shape = inputs[0].shape();
  shape[0] = std::ssize(inputs);
  Tensor batch(inputs[0].dtype(), shape);
  auto* to = static_cast<char*>(batch.mutable_raw_data());
  for (const Tensor& input : inputs) {
    Require(input.shape() == inputs[0].shape(),
            "a picture has changed its size");
    std::memcpy(to, input.raw_data(), input.bytes());
    to += input.bytes();
  }
  return batch;
}

// Short rows end in -1, as the CTC loss takes them.
Tensor Padded(std::vector<Ints> rows) {
  const size_t longest = std::ranges::max(rows, {}, &Ints::size).size();
  Ints all;
  for (Ints& row : rows) {
    row.resize(longest, -1);
    all.insert(all.end(), row.begin(), row.end());
  }
  return Tensor::Of<int64_t>({std::ssize(rows), static_cast<int64_t>(longest)},
                             all);
}

}  // namespace

PictureBatches::PictureBatches(const DataSet& data,
                               const vision::TrainingTask& task,
                               ThreadPool& pool, const Settings& settings)
    : data_(data), task_(task), pool_(pool), settings_(settings) {}

std::string PictureBatches::Note() const {
  return StrCat("batches of ", settings_.size, " from ", data_.size(),
                settings_.augments ? " augmented" : "", " pictures, data ",
                data_.fingerprint());
}

void PictureBatches::Arrange(int64_t epoch) {
  epoch_ = epoch;
  sample_order_ = Shuffled(data_.size(), settings_.seed, epoch);
  batch_order_ = Shuffled(per_epoch(), settings_.seed, ~epoch);
  // A width counts as up to a tenth more, or a small set would have the same
  // batches in every epoch.
  std::vector<std::pair<int64_t, int64_t>> keyed;
  for (int64_t batch = 0; batch < per_epoch(); batch += kSortedBatches) {
    const int64_t first = Start(batch);
    keyed.resize(std::min(Start(batch + kSortedBatches), data_.size()) - first);
    for (int64_t i = 0; i < std::ssize(keyed); ++i) {
      const int64_t sample = sample_order_[first + i];
      keyed[i] = {data_.width(sample) * (100 + i % 11), sample};
    }
    std::ranges::stable_sort(keyed, {}, &std::pair<int64_t, int64_t>::first);
    for (int64_t i = 0; i < std::ssize(keyed); ++i)
      sample_order_[first + i] = keyed[i].second;
  }
  // The largest batch comes first, so that its memory is taken once, and a lack
  // of it shows at once.
  if (epoch == 0)
    std::iter_swap(
        batch_order_.begin(),
        std::ranges::max_element(batch_order_, {}, [&](int64_t batch) {
          return WidthOf(batch) * (Start(batch + 1) - Start(batch));
        }));
}

int64_t PictureBatches::Start(int64_t batch) const {
  return settings_.always_full ? batch * settings_.size
                               : batch * data_.size() / per_epoch();
}

Ints PictureBatches::SamplesOf(int64_t batch) const {
  Ints samples;
  for (int64_t i = Start(batch); i < Start(batch + 1); ++i)
    samples.push_back(sample_order_[i % data_.size()]);
  return samples;
}

int PictureBatches::WidthOf(int64_t batch) const {
  // A model that never saw long padding would misread in other programs.
  const bool pads =
      settings_.augments && Draw(settings_.seed, epoch_, ~batch) % 4 == 0;
  int width = pads ? task_.outline().customary_width : 0;
  for (const int64_t sample : SamplesOf(batch))
    width = std::max(width, data_.width(sample));
  return width;
}

Shard PictureBatches::At(int64_t step) {
  if (step / per_epoch() != epoch_) Arrange(step / per_epoch());
  const int64_t batch = batch_order_[step % per_epoch()];
  const Ints samples = SamplesOf(batch);
  // Every process pads to the whole batch's width, as a single one would.
  const int width = WidthOf(batch);
  const ShardPlace place(std::ssize(samples), settings_.job);
  std::vector<Tensor> inputs(place.rows);
  std::vector<Ints> labels(place.rows);
  pool_.ParallelFor(place.rows, [&](int64_t row, int) {
    const int64_t sample = samples[place.first + row];
    const DataSet::Item item = data_.Load(sample);
    std::optional<uint64_t> seed;
    if (settings_.augments) seed = Draw(settings_.seed, epoch_, sample);
    inputs[row] = task_.Prepare(item.picture, width, seed);
    labels[row] = task_.Encode(item.label);
  });
  return {{Stacked(inputs), Padded(std::move(labels))}, place.is_stand_in};
}

}  // namespace paddle_ops::runner
