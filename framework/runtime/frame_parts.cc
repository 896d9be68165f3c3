// Runs the steps that treat each sample apart on a few samples at a time, so
// that a large batch's activations still fit the cache.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/framework/runtime/step_state.h"
#include "paddle_ops/framework/runtime/task.h"

namespace paddle_ops {

namespace {

// The least input that keeps a thread busy.
constexpr size_t kBytesPerThread = 192 << 10;
// Each part reads all the weights, which must stay small beside its
// activations.
constexpr size_t kWeightsPerInputByte = 4;

}  // namespace

int64_t Frame::CountParts() {
  const auto* batch = variables_[block_.by_sample.input]->GetIf<Tensor>();
  if (batch == nullptr || batch->rank() != 4 || batch->numel() == 0 ||
      !batch->lod().empty() || !batch->place().is_cpu())
    return 1;
  const size_t least =
      std::max(kBytesPerThread * task_.resources().pool->size(),
               block_.by_sample.weight_bytes / kWeightsPerInputByte);
  const auto samples =
      static_cast<int64_t>(1 + (least - 1) / (batch->bytes() / batch->dim(0)));
  return std::max<int64_t>(batch->dim(0) / samples, 1);
}

void Frame::RunInParts(int64_t parts) {
  const SampleSteps& steps = block_.by_sample;
  Variable& input = *variables_[steps.input];
  const Tensor batch = input.Get<Tensor>();
  const int64_t samples = batch.dim(0);
  joined_.resize(steps.outputs.size());
  try {
    for (int64_t part = 0, first = 0; part < parts; ++part) {
      // The larger parts come last, since the arena is planned from the last.
      Shape shape = batch.shape();
      shape[0] = (samples - first) / (parts - part);
      input.Mutable<Tensor>().Borrow(
          {batch.dtype(), shape},
          static_cast<const std::byte*>(batch.raw_data()) +
              batch.bytes() / samples * first);
      RunSteps(steps.first, steps.end);
      for (size_t i = 0; i < joined_.size(); ++i) {
        const auto& result = variables_[steps.outputs[i]]->Get<Tensor>();
        Shape whole = result.shape();
        whole[0] = samples;
        if (first == 0) joined_[i].Allocate({result.dtype(), whole});
        device().Copy(static_cast<std::byte*>(joined_[i].mutable_raw_data()) +
                          joined_[i].bytes() / samples * first,
                      result.raw_data(), result.bytes());
      }
      first += shape[0];
    }
  } catch (...) {
    input = batch;
    // Between steps, it is the last one's result that could not be kept.
    if (step_ == nullptr) step_ = &block_.steps[steps.end - 1];
    throw;
  }
  input = batch;
  for (size_t i = 0; i < joined_.size(); ++i)
    *variables_[steps.outputs[i]] = joined_[i];
}

}  // namespace paddle_ops
