#ifndef PADDLE_OPS_FRAMEWORK_GRAPH_TARGET_H_
#define PADDLE_OPS_FRAMEWORK_GRAPH_TARGET_H_

#include <cstdint>
#include <filesystem>

#include "paddle_ops/framework/op/kernel_def.h"
#include "paddle_ops/platform/place.h"
#include "paddle_ops/platform/precision.h"

namespace paddle_ops {

// What a program is compiled for.
struct Target {
  Place place;
  bool allow_tf32 = false;
  // Its kernels come before our own for the steps on the CPU.
  BackEndKind host_back_end = BackEndKind::kCpu;
  // As in Options.
  size_t memory_limit = 0;
  std::filesystem::path file_folder;
  bool optimize = true;
  Precision precision = Precision::kFloat32;
  uint64_t seed = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_GRAPH_TARGET_H_
