#include "tests/support/test_device.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/operators/cuda/device_kernels.h"
#include "paddle_ops/operators/cuda/libraries.h"
#include "paddle_ops/platform/back_end.h"
#include "tests/support/device_memory.h"
#include "tests/support/reference_kernels.h"

namespace paddle_ops {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kAddressSpace = size_t{16} << 30;

// What all streams share.
struct Machine {
  std::recursive_mutex mutex;
  char* memory = ReserveDeviceAddresses(kAddressSpace);
  size_t used = 0;
  std::map<void*, size_t> sizes;
  int working = 0;
  TestDeviceCounts counts;
};
Machine& TheMachine() {
  static auto* const machine = new Machine();
  return *machine;
}

class TestDevice final : public StreamDevice {
 public:
  ~TestDevice() override { Synchronize(); }

  Place place() const override { return {PlaceKind::kCustom}; }
  void Copy(void* to, const void* from, size_t bytes) override {
    Copy2D(to, 0, from, 0, bytes, 1);
  }
  void Copy2D(void* to, size_t to_stride, const void* from, size_t from_stride,
              size_t row_bytes, size_t rows) override {
    if (row_bytes == 0) return;
    Enqueue({to, from}, [=] {
      for (size_t row = 0; row < rows; ++row)
        std::memmove(static_cast<char*>(to) + row * to_stride,
                     static_cast<const char*>(from) + row * from_stride,
                     row_bytes);
    });
  }
  void FillBytes(void* to, const void* element, size_t size,
                 size_t count) override {
    Enqueue({to}, [=, value = std::string(static_cast<const char*>(element),
                                          size)] {
      for (size_t i = 0; i < count; ++i)
        std::memcpy(static_cast<char*>(to) + i * size, value.data(), size);
    });
  }

  void* Allocate(size_t bytes) override {
    const std::lock_guard lock(machine_.mutex);
    if (machine_.sizes.empty()) machine_.used = 0;
    const size_t size = AlignUp(bytes, kPage);
    if (size > kAddressSpace - machine_.used)
      Fail(ErrorCode::kResourceExhausted, "out of memory on the test device");
    void* data =
        machine_.memory + std::exchange(machine_.used, machine_.used + size);
    machine_.sizes[data] = size;
    CommitDevicePages(data, size);
    Enqueue({}, [=] { std::memset(data, 0xFF, bytes); });
    return data;
  }
  // Freed memory reads as zeros, or on Windows faults.
  void Free(void* data) noexcept override {
    Enqueue({}, [&machine = machine_, data] {
      DiscardDevicePages(data, machine.sizes.extract(data).mapped());
    });
  }
  void Upload(void* to, const void* from, size_t bytes) override {
    const std::lock_guard lock(machine_.mutex);
    machine_.counts.uploaded_bytes += static_cast<int64_t>(bytes);
    if (bytes > 0)
      Enqueue({to},
              [=, copy = std::string(static_cast<const char*>(from), bytes)] {
                std::memcpy(to, copy.data(), bytes);
              });
  }
  void Download(void* to, const void* from, size_t bytes) override {
    const std::lock_guard lock(machine_.mutex);
    ++machine_.counts.downloads;
    Enqueue({from}, [=] { std::memcpy(to, from, bytes); });
    Synchronize();
  }
  void Synchronize() override {
    queue_->RunUntil(std::numeric_limits<int64_t>::max());
  }
  void WaitFor(StreamDevice& other) override {
    const std::lock_guard lock(machine_.mutex);
    const std::shared_ptr<Queue> queue = static_cast<TestDevice&>(other).queue_;
    Enqueue({}, [queue, end = queue->done + std::ssize(queue->work)] {
      queue->RunUntil(end);
    });
  }
  void Mark(const std::string& /*role*/,
            const std::string& /*position*/) override {
    const std::lock_guard lock(machine_.mutex);
    ++machine_.counts.markers;
  }

  void Imitate(std::function<void()> work) override {
    Compute({}, std::move(work));
  }

  void Convolve(const cuda::ConvCall& call) {
    RequireSymmetric(call.shape, call.transposed);
    Compute({call.in, call.filter, call.out}, [=] {
      const Reals sums =
          compute::NaiveConv2d(call.shape, call.transposed, call.in,
                               !call.in_channels_last, call.filter, {});
      for (int64_t i = 0; i < std::ssize(sums); ++i)
        call.out[Offset(i / call.shape.out_channels,
                        i % call.shape.out_channels, call.shape.out_pixels(),
                        call.shape.out_channels, call.out_channels_last)] =
            static_cast<float>(sums[i]);
    });
  }
  void Pool(const cuda::PoolCall& call) {
    RequireSymmetric(call.shape, false);
    Compute({call.in, call.out}, [=] {
      const compute::ConvShape& s = call.shape;
      for (int64_t i = 0; i < s.batch * s.out_pixels() * s.in_channels; ++i) {
        const int64_t pixel = i / s.in_channels;
        Reals window;
        for (int64_t tap = 0; tap < s.taps(); ++tap) {
          const int64_t y =
              pixel / s.width.out % s.height.out * s.height.stride -
              s.height.pad + tap / s.width.kernel;
          const int64_t x = pixel % s.width.out * s.width.stride - s.width.pad +
                            tap % s.width.kernel;
          if (y < 0 || y >= s.height.in || x < 0 || x >= s.width.in) continue;
          window.push_back(call.in[Offset(
              (pixel / s.out_pixels() * s.height.in + y) * s.width.in + x,
              i % s.in_channels, s.in_pixels(), s.in_channels,
              call.channels_last)]);
        }
        call.out[Offset(pixel, i % s.in_channels, s.out_pixels(), s.in_channels,
                        call.channels_last)] =
            static_cast<float>(
                call.is_max
                    ? *std::max_element(window.begin(), window.end())
                    : std::accumulate(window.begin(), window.end(), 0.0) /
                          static_cast<double>(window.size()));
      }
    });
  }
  void MatMul(const cuda::MatMulCall& call) {
    Compute({call.a, call.b, call.out}, [=] {
      const compute::MatMulSize& s = call.size;
      for (int64_t i = 0; i < call.count * s.rows * s.columns; ++i) {
        const int64_t row = i / s.columns % s.rows;
        const float* a = call.a + i / s.columns / s.rows * call.a_step;
        const float* b = call.b + i / s.columns / s.rows * call.b_step;
        double sum = 0;
        for (int64_t k = 0; k < s.depth; ++k)
          sum +=
              double{a[s.transpose_a ? k * s.rows + row : row * s.depth + k]} *
              b[s.transpose_b ? i % s.columns * s.depth + k
                              : k * s.columns + i % s.columns];
        call.out[i] = static_cast<float>(sum * call.alpha);
      }
    });
  }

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

  // `pixel` counts through the whole batch.
  static int64_t Offset(int64_t pixel, int64_t channel, int64_t pixels,
                        int64_t channels, bool channels_last) {
    return channels_last ? pixel * channels + channel
                         : (pixel / pixels * channels + channel) * pixels +
                               pixel % pixels;
  }
  // cuDNN's rule for the extents.
  static void RequireSymmetric(const compute::ConvShape& shape,
                               bool transposed) {
    for (const compute::ConvAxis& a : {shape.height, shape.width})
      EXPECT_EQ(
          ((transposed ? a.out : a.in) + 2 * a.pad - a.span()) / a.stride + 1,
          transposed ? a.in : a.out);
  }
  void Enqueue(std::initializer_list<const void*> addresses,
               std::function<void()> work) {
    const std::lock_guard lock(machine_.mutex);
    for (const void* address : addresses)
      EXPECT_TRUE(address >= machine_.memory &&
                  address < machine_.memory + kAddressSpace)
          << "a host address reached the device";
    queue_->work.push_back(std::move(work));
  }
  void Compute(std::initializer_list<const void*> addresses,
               std::function<void()> work) {
    const std::lock_guard lock(machine_.mutex);
    ++machine_.counts.launches;
    Enqueue(addresses, std::move(work));
  }

  Machine& machine_ = TheMachine();
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

class TestBackEnd final : public BackEnd {
 public:
  int DeviceCount() const override { return 1; }
  std::shared_ptr<StreamDevice> Open(int /*index*/,
                                     bool /*allow_tf32*/) const override {
    return std::make_shared<TestDevice>();
  }
};

}  // namespace

void cuda::CallConvolve(Device& device, const ConvCall& call) {
  static_cast<TestDevice&>(device).Convolve(call);
}

void cuda::CallPool(Device& device, const PoolCall& call) {
  static_cast<TestDevice&>(device).Pool(call);
}

void cuda::CallMatMul(Device& device, const MatMulCall& call) {
  static_cast<TestDevice&>(device).MatMul(call);
}

Place TestPlace() {
  static const TestBackEnd back_end;
  static std::once_flag installed;
  std::call_once(installed, [] {
    SetCustomBackEnd(back_end);
    cuda::RegisterDeviceKernels(OpRegistry::Global());
  });
  return {PlaceKind::kCustom};
}

TestDeviceCounts CountTestDevice() {
  const std::lock_guard lock(TheMachine().mutex);
  TheMachine().counts.live_allocations = std::ssize(TheMachine().sizes);
  return TheMachine().counts;
}

std::vector<OtherBackEnd> OtherBackEnds() {
  return {{"test_device", {.threads = 1, .place = TestPlace()}},
          {"cuda", {.threads = 1, .place = {PlaceKind::kCuda}}},
          {"onednn", {.threads = 2, .use_mkldnn = true}}};
}

std::string WhyAbsent(const OtherBackEnd& back_end) {
  try {
    const Executor probe(Program(), back_end.options);
    return "";
  } catch (const Error& error) {
    const char* required = std::getenv("PADDLE_OPS_REQUIRE_BACK_END");
    EXPECT_FALSE(required != nullptr && back_end.name == required)
        << error.what();
    // A module that was built may lack a GPU or a library, but never a symbol.
    EXPECT_EQ(std::string(error.what()).find("undefined symbol"),
              std::string::npos)
        << error.what();
    std::cout << "Skipped on " << back_end.name << ": " << error.what() << '\n';
    return error.what();
  }
}

}  // namespace paddle_ops
