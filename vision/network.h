#ifndef PADDLE_OPS_VISION_NETWORK_H_
#define PADDLE_OPS_VISION_NETWORK_H_

#include <filesystem>
#include <mutex>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/predictor.h"

namespace paddle_ops::vision {

// A model that any number of threads run at once, each on a clone.
class Network {
 public:
  Network(const std::filesystem::path& model, const Options& options)
      : first_(Predictor::Load(model, options)) {}
  explicit Network(Predictor predictor) : first_(std::move(predictor)) {}

  const std::vector<VarDesc>& inputs() const { return first_.inputs(); }
  const std::vector<VarDesc>& outputs() const { return first_.outputs(); }
  // What the file declares for an axis of an input of rank 4, or 0.
  int DeclaredSize(size_t input, size_t axis) const;

  // Both are in the model's order.
  std::vector<Tensor> Run(std::vector<Tensor> inputs) const;
  // For a model with one input. It gives the first output.
  Tensor RunOne(Tensor input) const { return Run({std::move(input)}).at(0); }

 private:
  // It is only cloned.
  Predictor first_;
  mutable std::mutex mutex_;
  mutable std::vector<Predictor> idle_;
};

// `options` with a pool, which every model and page of one task then shares.
Options WithPool(Options options);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_NETWORK_H_
