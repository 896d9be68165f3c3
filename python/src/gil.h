// Guards for the GIL that are safe while the interpreter exits.
//
// Python ends a daemon thread that asks for the GIL by then with
// pthread_exit(), whose unwinding would abort the process in a destructor.
// These put such a thread to sleep instead, as Python 3.14 does itself.

#ifndef PADDLE_OPS_PYTHON_SRC_GIL_H_
#define PADDLE_OPS_PYTHON_SRC_GIL_H_

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace paddle_ops::python {

// Returns call(), or never returns if Python ends the thread inside it.
template <class Call>
auto SleepIfEnded(const Call& call) {
  try {
    return call();
  } catch (abi::__forced_unwind&) {
    for (;;) pause();
  }
}

// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ~ReleasedGil() {
    SleepIfEnded([this] { PyEval_RestoreThread(state_); });
  }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  PyThreadState* state_;
};

// Holds the GIL while it lives, on any thread.
class HeldGil {
 public:
  HeldGil() : state_(SleepIfEnded(PyGILState_Ensure)) {}
  ~HeldGil() { PyGILState_Release(state_); }
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

 private:
  PyGILState_STATE state_;
};

// Returns call(), which must not touch a Python object.
template <class Call>
auto WithoutGil(const Call& call) {
  const ReleasedGil released;
  return call();
}

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_GIL_H_
