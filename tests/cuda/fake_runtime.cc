#include "tests/cuda/fake_runtime.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "paddle_ops/operators/cuda/kernels.h"

namespace paddle_ops::cuda {
namespace {

FakeRuntime& State() { return FakeRuntime::Get(); }

cudaError_t Use() {
  if (State().current < 0) cudaSetDevice(0);
  State().used.insert(State().current);
  return cudaSuccess;
}

template <class Handle>
cudaError_t Create(Handle* handle, size_t bytes = 1) {
  if (State().is_out_of_memory) return cudaErrorMemoryAllocation;
  *handle = static_cast<Handle>(std::malloc(bytes));
  ++State().live_objects;
  return Use();
}

cudaError_t Destroy(void* handle) {
  std::free(handle);
  --State().live_objects;
  return Use();
}

CUresult GetContext(CUcontext* context) {
  *context = reinterpret_cast<CUcontext>(intptr_t{State().current} + 1);
  return CUDA_SUCCESS;
}

CUresult SetContext(CUcontext context) {
  State().current = static_cast<int>(reinterpret_cast<intptr_t>(context)) - 1;
  return CUDA_SUCCESS;
}

}  // namespace

FakeRuntime& FakeRuntime::Get() {
  static FakeRuntime runtime;
  return runtime;
}

// Only nvcc compiles the real ones.
void LaunchFill(Device& device, void* /*to*/, const void* /*element*/,
                size_t /*element_size*/, size_t /*count*/) {
  LaunchMarker(device);
}
void LaunchMarker(Device& device) {
  device.WithCudaStream([](void* /*stream*/) { Use(); });
}

extern "C" {

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
  *function = name == std::string_view("cuCtxGetCurrent")
                  ? reinterpret_cast<void*>(&GetContext)
              : name == std::string_view("cuCtxSetCurrent")
                  ? reinterpret_cast<void*>(&SetContext)
                  : nullptr;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int index) {
  if (index < 0 || index > 1) return cudaErrorInvalidDevice;
  State().started.insert(State().current = index);
  return cudaSuccess;
}
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "a fake error"; }
cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return Create(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return Destroy(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return Use(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) {
  return Use();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return Create(event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return Destroy(event); }
cudaError_t cudaEventQuery(cudaEvent_t) { return Use(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return Use(); }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t stream) {
  State().last_recorded = stream;
  return Use();
}

cudaError_t cudaMallocHost(void** data, size_t bytes) {
  return Create(data, bytes);
}
cudaError_t cudaFreeHost(void* data) { return Destroy(data); }
cudaError_t cudaMallocFromPoolAsync(void** data, size_t bytes, cudaMemPool_t,
                                    cudaStream_t) {
  return Create(data, bytes);
}
cudaError_t cudaFreeAsync(void* data, cudaStream_t) { return Destroy(data); }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return Use(); }

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                            cudaMemcpyKind, cudaStream_t) {
  std::memcpy(to, from, bytes);
  return Use();
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                              size_t from_pitch, size_t width, size_t height,
                              cudaMemcpyKind, cudaStream_t) {
  if (width > to_pitch || width > from_pitch) return cudaErrorInvalidPitchValue;
  for (size_t row = 0; row < height; ++row)
    std::memcpy(static_cast<char*>(to) + row * to_pitch,
                static_cast<const char*>(from) + row * from_pitch, width);
  return Use();
}

}  // extern "C"

}  // namespace paddle_ops::cuda
