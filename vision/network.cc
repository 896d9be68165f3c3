#include "paddle_ops/vision/network.h"

#include <optional>

namespace paddle_ops::vision {

int Network::DeclaredSize(size_t input, size_t axis) const {
  constexpr int64_t kLongestSide = 16384;
  if (input >= inputs().size()) return 0;
  const auto& dims = inputs()[input].dims;
  const int64_t size = dims && dims->size() == 4 ? (*dims)[axis] : 0;
  return size > 0 && size <= kLongestSide ? static_cast<int>(size) : 0;
}

std::vector<Tensor> Network::Run(std::vector<Tensor> inputs) const {
  Require(inputs.size() == this->inputs().size() && !outputs().empty(),
          "the model has ", this->inputs().size(), " inputs and ",
          outputs().size(), " outputs, which do not suit this task");
  std::optional<Predictor> clone;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    clone = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!clone) clone = first_.Clone();
  for (size_t i = 0; i < inputs.size(); ++i)
    clone->SetInput(this->inputs()[i].name, std::move(inputs[i]));
  clone->Run();
  clone->ClearInputs();
  std::vector<Tensor> results;
  for (size_t i = 0; i < outputs().size(); ++i)
    results.push_back(clone->Output(i));
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(*clone));
  return results;
}

Options WithPool(Options options) {
  if (options.pool == nullptr)
    options.pool = std::make_shared<ThreadPool>(options.threads);
  return options;
}

}  // namespace paddle_ops::vision
