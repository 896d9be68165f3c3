#include "paddle_ops/platform/device.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "paddle_ops/platform/back_end.h"
#include "paddle_ops/platform/dtype.h"
#include "paddle_ops/platform/error.h"

namespace paddle_ops {
namespace {

// Below this, handing work to another thread costs more than it saves.
constexpr int64_t kGrainBytes = 64 << 10;

template <class T>
void FillElements(T* to, T value, size_t count) {
#if defined(__x86_64__)
  // A string store, which memset also uses, does not read the lines that it
  // overwrites. That makes it faster than vector stores past the cache.
  if constexpr (sizeof(T) <= sizeof(uint64_t)) {
    if (count * sizeof(T) >= 2048) {
      uint64_t pattern = 0;
      for (size_t i = 0; i < sizeof(pattern); i += sizeof(T)) {
        pattern |= uint64_t{value} << (8 * i);
      }
      size_t words = count * sizeof(T) / sizeof(pattern);
      count -= words * sizeof(pattern) / sizeof(T);
      asm volatile("rep stosq"
                   : "+D"(to), "+c"(words)
                   : "a"(pattern)
                   : "memory");
    }
  }
#endif
  std::fill_n(to, count, value);
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(ThreadPool& pool) : pool_(pool) {}

  size_t block_bytes() const override { return 16 << 10; }
  Place place() const override { return {}; }

  void Copy(void* to, const void* from, size_t bytes) override {
    if (to == from) return;
    pool_.ParallelRanges(static_cast<int64_t>(bytes), kGrainBytes,
                         [&](int64_t begin, int64_t end) {
                           std::memcpy(static_cast<char*>(to) + begin,
                                       static_cast<const char*>(from) + begin,
                                       end - begin);
                         });
  }

  void Copy2D(void* to, size_t to_stride, const void* from, size_t from_stride,
              size_t row_bytes, size_t rows) override {
    if (row_bytes == 0) return;
    if (rows == 1 || (to_stride == row_bytes && from_stride == row_bytes)) {
      Copy(to, from, row_bytes * rows);
      return;
    }
    const int64_t grain = 1 + kGrainBytes / static_cast<int64_t>(row_bytes);
    pool_.ParallelRanges(
        static_cast<int64_t>(rows), grain, [&](int64_t begin, int64_t end) {
          const auto copy = [=](auto bytes) {
            for (int64_t row = begin; row < end; ++row)
              std::memcpy(static_cast<char*>(to) + row * to_stride,
                          static_cast<const char*>(from) + row * from_stride,
                          bytes);
          };
          // Stacking along the last axis has rows of one element, which are not
          // worth a call.
          if (row_bytes == sizeof(float))
            return copy(std::integral_constant<size_t, sizeof(float)>());
          copy(row_bytes);
        });
  }

  void FillBytes(void* to, const void* element, size_t element_size,
                 size_t count) override {
    VisitElementSize(element_size, [&]<class T>(T value) {
      std::memcpy(&value, element, sizeof(T));
      pool_.ParallelRanges(static_cast<int64_t>(count), kGrainBytes / sizeof(T),
                           [&](int64_t begin, int64_t end) {
                             FillElements(static_cast<T*>(to) + begin, value,
                                          end - begin);
                           });
    });
  }

 private:
  ThreadPool& pool_;
};

}  // namespace

void Device::WithCudaStream(FunctionRef<void(void*)> /*launch*/) {
  Fail(ErrorCode::kUnsupported, "place ", place(), " cannot run a CUDA kernel");
}

void Device::Imitate(std::function<void()> /*work*/) {
  Fail(ErrorCode::kUnsupported, "place ", place(),
       " cannot run a kernel that nvcc did not compile");
}

int DeviceCount(PlaceKind kind) {
  return kind == PlaceKind::kCpu ? AvailableCpus()
                                 : BackEndFor(kind).DeviceCount();
}

std::unique_ptr<Device> CreateCpuDevice(ThreadPool& pool) {
  return std::make_unique<CpuDevice>(pool);
}

}  // namespace paddle_ops
