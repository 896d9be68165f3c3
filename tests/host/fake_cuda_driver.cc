// Stands in for libcuda.so.1. A stream is the work that is queued on it.
#include <functional>

extern "C" __attribute__((visibility("default"))) int cuStreamSynchronize(
    void* stream) {
  return (*static_cast<std::function<int()>*>(stream))();
}
