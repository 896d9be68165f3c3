#include "tests/support/stand_in/device.h"

#include <cstring>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "paddle_ops/operators/cuda/fill.h"
#include "paddle_ops/operators/cuda/gpu_stream.h"
#include "tests/support/device_memory.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(data, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(data, bytes)
#endif

namespace paddle_ops::stand_in {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kAddressSpace = size_t{64} << 30;

class Stream;

// What all streams share.
struct Machine {
  std::recursive_mutex mutex;
  char* memory = ReserveDeviceAddresses(kAddressSpace);
  size_t used = 0;
  std::map<const void*, size_t> sizes;
  std::set<Stream*> streams;
  int working = 0;
  Counts counts;
};
Machine& TheMachine() {
  static auto* const machine = new Machine();
  return *machine;
}

// A page that no one may touch follows each allocation.
size_t SpaceFor(size_t bytes) { return AlignUp(bytes, kPage) + kPage; }

void RequireAllocated(const void* data, size_t bytes) {
  if (!IsAllocated(data, bytes))
    Fail(ErrorCode::kInternal, "the stand-in got ", bytes,
         " bytes that are not its own");
}

class Stream final : public cuda::GpuStream {
 public:
  Stream(Place place, [[maybe_unused]] bool allow_tf32) : place_(place) {
    const std::lock_guard lock(machine_.mutex);
    machine_.streams.insert(this);
#ifdef PADDLE_OPS_STAND_IN_HAS_LIBRARIES
    if (place.index == 0)
      libraries_ = cuda::OpenLibraries(static_cast<Device*>(this), allow_tf32);
#endif
  }
  ~Stream() override {
    const std::lock_guard lock(machine_.mutex);
    machine_.streams.erase(this);
    FreeScratch();
    Synchronize();
  }

  Place place() const override { return place_; }
  void Copy(void* to, const void* from, size_t bytes) override {
    if (to != from) Copy2D(to, 0, from, 0, bytes, 1);
  }
  void Copy2D(void* to, size_t to_stride, const void* from, size_t from_stride,
              size_t row_bytes, size_t rows) override {
    if (row_bytes == 0 || rows == 0) return;
    RequireAllocated(to, (rows - 1) * to_stride + row_bytes);
    RequireAllocated(from, (rows - 1) * from_stride + row_bytes);
    Enqueue([=] {
      for (size_t row = 0; row < rows; ++row)
        std::memcpy(static_cast<char*>(to) + row * to_stride,
                    static_cast<const char*>(from) + row * from_stride,
                    row_bytes);
    });
  }
  void FillBytes(void* to, const void* element, size_t size,
                 size_t count) override {
    RequireAllocated(to, size * count);
    cuda::QueueFill(*this, to, element, size, count);
  }

  void* Allocate(size_t bytes) override {
    const std::lock_guard lock(machine_.mutex);
    if (machine_.sizes.empty()) machine_.used = 0;
    const size_t space = SpaceFor(bytes);
    if (space > kAddressSpace - machine_.used)
      Fail(ErrorCode::kResourceExhausted, "out of memory on the stand-in");
    char* data =
        machine_.memory + std::exchange(machine_.used, machine_.used + space);
    machine_.sizes[data] = bytes;
    ++machine_.counts.allocations;
    CommitDevicePages(data, space - kPage);
    ASAN_POISON_MEMORY_REGION(data, space);
    ASAN_UNPOISON_MEMORY_REGION(data, bytes);
    Enqueue([=] { std::memset(data, 0xFF, bytes); });
    return data;
  }
  // Freed memory reads as zeros, or on Windows faults.
  void Free(void* data) noexcept override {
    Enqueue([&machine = machine_, data] {
      const size_t space = SpaceFor(machine.sizes.extract(data).mapped());
      ASAN_POISON_MEMORY_REGION(data, space);
      DiscardDevicePages(data, space);
    });
  }
  void Upload(void* to, const void* from, size_t bytes) override {
    if (bytes == 0) return;
    RequireAllocated(to, bytes);
    Increment(&Counts::uploaded_bytes, static_cast<int64_t>(bytes));
    Enqueue([=, copy = std::string(static_cast<const char*>(from), bytes)] {
      std::memcpy(to, copy.data(), bytes);
    });
  }
  void Download(void* to, const void* from, size_t bytes) override {
    RequireAllocated(from, bytes);
    Increment(&Counts::downloads);
    Increment(&Counts::downloaded_bytes, static_cast<int64_t>(bytes));
    Enqueue([=] { std::memcpy(to, from, bytes); });
    Synchronize();
  }
  void Synchronize() override {
    queue_->RunUntil(std::numeric_limits<int64_t>::max());
  }
  void Trim() override {
    FreeScratch();
    Synchronize();
  }
  void WaitFor(StreamDevice& other) override {
    const std::lock_guard lock(machine_.mutex);
    const std::shared_ptr<Queue> queue = static_cast<Stream&>(other).queue_;
    Enqueue([queue, end = queue->done + std::ssize(queue->work)] {
      queue->RunUntil(end);
    });
  }
  void WaitForHostStream(void* stream) override {
    constexpr uintptr_t kLastDefaultStream = 2;
    if (reinterpret_cast<uintptr_t>(stream) > kLastDefaultStream)
      WaitFor(*static_cast<StreamDevice*>(stream));
  }
  void Mark(const std::string& /*role*/,
            const std::string& /*position*/) override {
    Increment(&Counts::markers);
  }

  void WithCudaStream(FunctionRef<void(void*)> launch) override {
    launch(static_cast<Device*>(this));
  }
  void Imitate(std::function<void()> work) override {
    Increment(&Counts::launches);
    Enqueue(std::move(work));
  }
  cuda::Libraries* libraries() override { return libraries_.get(); }

 private:
  struct Queue {
    void RunUntil(int64_t end) {
      Machine& machine = TheMachine();
      const std::lock_guard lock(machine.mutex);
      if (machine.working++ == 0)
        SetDeviceAddressesOpen(machine.memory, kAddressSpace, true);
      while (done < end && !work.empty()) {
        const std::function<void()> next = std::move(work.front());
        work.pop_front();
        ++done;
        next();
      }
      if (--machine.working == 0)
        SetDeviceAddressesOpen(machine.memory, kAddressSpace, false);
    }

    std::deque<std::function<void()>> work;
    int64_t done = 0;
  };

  void Enqueue(std::function<void()> work) {
    const std::lock_guard lock(machine_.mutex);
    queue_->work.push_back(std::move(work));
  }

  Place place_;
  Machine& machine_ = TheMachine();
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::unique_ptr<cuda::Libraries> libraries_;
};

class StandInBackEnd final : public BackEnd {
 public:
  explicit StandInBackEnd(PlaceKind kind) : kind_(kind) {}

  int DeviceCount() const override { return 2; }
  std::shared_ptr<StreamDevice> Open(int index,
                                     bool allow_tf32) const override {
    return std::make_shared<Stream>(Place{kind_, static_cast<int16_t>(index)},
                                    allow_tf32);
  }
  void WaitForAllStreams(int /*index*/) const override {
    const std::lock_guard lock(TheMachine().mutex);
    for (Stream* stream : TheMachine().streams) stream->Synchronize();
  }

 private:
  PlaceKind kind_;
};

}  // namespace

const BackEnd& BackEndAs(PlaceKind kind) {
  static const StandInBackEnd cuda(PlaceKind::kCuda);
  static const StandInBackEnd custom(PlaceKind::kCustom);
  return kind == PlaceKind::kCuda ? cuda : custom;
}

bool HasLibraries() { return Stream({}, false).libraries() != nullptr; }

Counts Count() {
  const std::lock_guard lock(TheMachine().mutex);
  TheMachine().counts.live_allocations = std::ssize(TheMachine().sizes);
  return TheMachine().counts;
}

void Increment(int64_t Counts::*count, int64_t amount) {
  const std::lock_guard lock(TheMachine().mutex);
  TheMachine().counts.*count += amount;
}

bool IsAllocated(const void* data, size_t bytes) {
  if (bytes == 0) return true;
  const std::lock_guard lock(TheMachine().mutex);
  const auto after = TheMachine().sizes.upper_bound(data);
  if (after == TheMachine().sizes.begin()) return false;
  const auto& [start, size] = *std::prev(after);
  return reinterpret_cast<uintptr_t>(data) + bytes <=
         reinterpret_cast<uintptr_t>(start) + size;
}

}  // namespace paddle_ops::stand_in
