// The CUDA module's own code on the host, against a fake runtime.

#include <dlfcn.h>

#include <filesystem>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "paddle_ops/operators/cuda/cuda_device.h"
#include "paddle_ops/operators/cuda/cudnn_parts.h"
#include "tests/cuda/fake_runtime.h"
#include "tests/support/support.h"

namespace paddle_ops::cuda {
namespace {

using testing::ElementsAre;

class CudaModule : public testing::Test {
 protected:
  static std::shared_ptr<CudaDevice> Open(int index) {
    const Context context(index);
    const Context::Use current(context);
    return std::make_shared<CudaDevice>(context, nullptr, false);
  }
  // It copies more than one pinned buffer holds.
  static void UseEveryCall(CudaDevice& device) {
    std::vector<int> sent(1'500'000);
    std::iota(sent.begin(), sent.end(), 0);
    const size_t bytes = sent.size() * sizeof(int);
    void* first = device.Allocate(bytes);
    void* second = device.PushScratch(bytes);
    device.FillBytes(first, sent.data(), sizeof(int), 1);
    device.Upload(first, sent.data(), bytes);
    device.Copy2D(second, bytes / 2, first, bytes / 2, bytes / 2, 2);
    device.Copy(first, second, bytes);
    device.WaitFor(device);
    device.Mark("forward", "B");
    std::vector<int> received(sent.size());
    device.Download(received.data(), first, bytes);
    EXPECT_TRUE(received == sent);
    device.PopScratch();
    device.Free(first);
    device.Synchronize();
  }

  FakeRuntime& runtime_ = FakeRuntime::Get() = {};
};

TEST_F(CudaModule, UsingGpuOneStartsNoContextOnGpuZero) {
  UseEveryCall(*Open(1));
  EXPECT_THAT(runtime_.started, ElementsAre(1));
  EXPECT_EQ(runtime_.current, -1);
  EXPECT_EQ(runtime_.live_objects, 0);
}

TEST_F(CudaModule, TheHostsOwnContextStaysCurrent) {
  cudaSetDevice(0);
  const auto device = Open(1);
  UseEveryCall(*device);
  device->Trim();
  EXPECT_TRUE(Throws([] { Open(2); }, {"CUDA"}, ErrorCode::kUnavailable));
  EXPECT_EQ(runtime_.current, 0);
  EXPECT_THAT(runtime_.used, ElementsAre(1));
}

TEST_F(CudaModule, AHostsStreamIsFollowedThroughAnEvent) {
  Open(0)->WaitForHostStream(cudaStreamPerThread);
  EXPECT_EQ(runtime_.last_recorded, cudaStreamPerThread);
}

TEST_F(CudaModule, EachLibrarysLackOfMemoryIsResourceExhausted) {
  const auto device = Open(0);
  runtime_.is_out_of_memory = true;
  constexpr ErrorCode kExhausted = ErrorCode::kResourceExhausted;
  EXPECT_TRUE(
      Throws([&] { device->Allocate(1); }, {"out of memory"}, kExhausted));
  EXPECT_TRUE(Throws([] { IsSupported(CUBLAS_STATUS_ALLOC_FAILED); },
                     {"cuBLAS"}, kExhausted));
  for (const cudnnStatus_t status :
       {CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
        CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED})
    EXPECT_TRUE(Throws([&] { IsSupported(status); }, {"cuDNN"}, kExhausted));
  EXPECT_TRUE(Throws([] { IsSupported(CUDNN_STATUS_EXECUTION_FAILED); },
                     {"cuDNN"}, ErrorCode::kUnavailable));
}

TEST_F(CudaModule, AMissingPartOfCudnnIsNamed) {
  EXPECT_NO_THROW(RequireWholeCudnn());
  Dl_info library{};
  ASSERT_NE(dladdr(reinterpret_cast<void*>(&cudnnCnnVersionCheck), &library),
            0);
  // No folder of the system has parts of version 999.
  const TempFolder folder;
  for (const std::string part : {"graph", "ops", "cnn"})
    std::filesystem::create_symlink(
        std::filesystem::absolute(library.dli_fname),
        folder / ("libcudnn_" + part + ".so.999"));
  EXPECT_TRUE(Throws([&] { LoadCudnnParts(folder.path(), 999); },
                     {"incomplete", "libcudnn_heuristic.so.999"},
                     ErrorCode::kUnavailable));
}

}  // namespace
}  // namespace paddle_ops::cuda
