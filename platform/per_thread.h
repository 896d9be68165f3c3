#ifndef PADDLE_OPS_PLATFORM_PER_THREAD_H_
#define PADDLE_OPS_PLATFORM_PER_THREAD_H_

#ifdef __MINGW32__
#include <cxxabi.h>

extern "C" void* __dso_handle;
#endif

namespace paddle_ops {

// The calling thread's own T, made on first use and destroyed with the thread.
// Each user has a type of its own. A plain thread_local must have no
// destructor, since MinGW frees its storage before it would run that.
template <class T>
T& PerThread() {
#ifdef __MINGW32__
  thread_local T* object = nullptr;
  if (object == nullptr) {
    object = new T();
    abi::__cxa_thread_atexit([](void* owned) { delete static_cast<T*>(owned); },
                             object, &__dso_handle);
  }
  return *object;
#else
  thread_local T object;
  return object;
#endif
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PER_THREAD_H_
