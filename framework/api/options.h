#ifndef PADDLE_OPS_FRAMEWORK_API_OPTIONS_H_
#define PADDLE_OPS_FRAMEWORK_API_OPTIONS_H_

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/platform/logger.h"
#include "paddle_ops/platform/place.h"
#include "paddle_ops/platform/precision.h"
#include "paddle_ops/platform/profiler.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops {

// How a program is compiled and where it runs.
struct Options {
  // For the kernels of one run, the caller included. 0 is every CPU that the
  // process may use.
  int threads = 0;
  Place place;
  // Folds constants, fuses operators and chooses layouts.
  bool optimize = true;
  // For a Predictor: variables of the main block to give as outputs, instead of
  // those that the program fetches.
  std::vector<std::string> fetch;
  Logger logger;
  // Takes convolutions and products on the CPU from the oneDNN module.
  bool use_mkldnn = false;
  // Lets a GPU round the operands of float32 products to 10 bits of mantissa.
  bool allow_tf32 = false;
  // Used instead of `threads` threads of its own, by clones too. A run that
  // finds the pool busy computes on its own thread meanwhile.
  std::shared_ptr<ThreadPool> pool;
  // The bytes of tensors, packed weights, work arrays, and slots of channels
  // and arrays in the host's memory that compiling may hold, and again that the
  // runs of each clone may hold. Past it they throw kResourceExhausted. 0 is no
  // limit.
  size_t memory_limit = 0;
  // The only folder in which `save` and `load` operators work.
  std::filesystem::path file_folder;
  // If set, this folder gets a listing of the program after each pass, in place
  // of the listings that it has.
  std::filesystem::path dump_passes;
  // kBfloat16 lets inference round the operands of convolutions and products,
  // on a CPU that is faster so. On a GPU, it and kFloat16 also store the
  // tensors between them in that type. It needs `optimize`.
  Precision precision = Precision::kFloat32;
  // Unless it is 0, the random operators that have no seed of their own give
  // the same sequence of results in every predictor, clone and process.
  uint64_t seed = 0;
};

struct RunOptions {
  // Past it, the run throws kTimeout in the middle of an operator if need be.
  std::optional<std::chrono::duration<double>> timeout;
  // Borrowed. Null turns profiling off.
  Profiler* profiler = nullptr;
  // A cudaStream_t of the host's, where null is the default stream. The run
  // starts after the work that is queued there, and is complete when it
  // returns.
  std::optional<void*> stream;
  // A Predictor on a GPU then gives its tensors in the GPU's memory. The host
  // keeps a copy of each Tensor until its own work on it is done.
  bool outputs_on_device = false;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_OPTIONS_H_
