#include "paddle_ops/platform/job.h"

#include <cstdlib>
#include <string_view>

#include "paddle_ops/platform/collectives.h"
#include "paddle_ops/platform/module.h"

namespace paddle_ops {

namespace {

bool IsLaunchedWithOthers() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name))
      return std::string_view(size) != "1";
  }
  return false;
}

}  // namespace

const Collectives* JobCollectives() {
  static const auto* const collectives =
      IsLaunchedWithOthers()
          ? static_cast<const Collectives*>(LoadModule("mpi"))
          : nullptr;
  return collectives;
}

Job JoinJob() {
  return JobCollectives() != nullptr ? JobCollectives()->job() : Job();
}

void LeaveJob() {
  if (JobCollectives() != nullptr) JobCollectives()->Leave();
}

}  // namespace paddle_ops
