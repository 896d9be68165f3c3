#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>

#include "paddle_ops/platform/collectives.h"
#include "paddle_ops/platform/module_entry.h"

namespace paddle_ops::mpi {

namespace {

// MPI counts in an int.
constexpr int64_t kMostPerCall = 1 << 30;

void Check(int status, const char* what) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  Fail(ErrorCode::kUnavailable, "MPI failed to ", what, ": ",
       std::string_view(text, length));
}

class World final : public Collectives {
 public:
  World() {
    int provided = 0;
    MPI_Initialized(&host_started_);
    if (host_started_ == 0)
      Check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided),
            "start");
    // Its own, so that the host's messages and error handler stay apart.
    Check(MPI_Comm_dup(MPI_COMM_WORLD, &world_), "start");
    MPI_Comm_set_errhandler(world_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(world_, &job_.rank);
    MPI_Comm_size(world_, &job_.size);
  }

  Job job() const override { return job_; }
  void SumInPlace(DType dtype, void* data, int64_t count) const override {
    MPI_Datatype type = dtype == DType::kInt32     ? MPI_INT32_T
                        : dtype == DType::kInt64   ? MPI_INT64_T
                        : dtype == DType::kFloat32 ? MPI_FLOAT
                                                   : MPI_DOUBLE;
    InParts(data, count, SizeOf(dtype), [&](void* part, int size) {
      Check(MPI_Allreduce(MPI_IN_PLACE, part, size, type, MPI_SUM, world_),
            "sum");
    });
  }
  void Broadcast(void* data, int64_t bytes, int root) const override {
    InParts(data, bytes, 1, [&](void* part, int size) {
      Check(MPI_Bcast(part, size, MPI_BYTE, root, world_), "broadcast");
    });
  }
  void Leave() const override {
    const std::lock_guard lock(mutex_);
    if (host_started_ == 0 && !HasEnded()) Check(MPI_Finalize(), "end");
  }

 private:
  static bool HasEnded() {
    int ended = 0;
    MPI_Finalized(&ended);
    return ended != 0;
  }
  template <class Call>
  void InParts(void* data, int64_t count, size_t size, const Call& call) const {
    const std::lock_guard lock(mutex_);
    if (HasEnded())
      Fail(ErrorCode::kUnavailable, "this process has left its job");
    for (int64_t first = 0; first < count; first += kMostPerCall)
      call(static_cast<std::byte*>(data) + first * size,
           static_cast<int>(std::min(count - first, kMostPerCall)));
  }

  int host_started_ = 0;
  MPI_Comm world_ = MPI_COMM_NULL;
  Job job_;
  mutable std::mutex mutex_;
};

}  // namespace

extern "C" PADDLE_OPS_API ModuleEntry PaddleOpsModule() {
  static const Collectives* const world = new World();
  return {PADDLE_OPS_VERSION, world};
}

}  // namespace paddle_ops::mpi
