#include "python/src/interrupt.h"

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

namespace paddle_ops::python {
namespace {

namespace nb = nanobind;

// A thread that sleeps until a signal comes, since a handler may not take the
// locks that Cancel() does. It is never destroyed.
class Canceller {
 public:
  Canceller() {
    sem_init(&signals_, 0, 0);
    std::thread([this] { Serve(); }).detach();
  }

  void Watch(Predictor* predictor) {
    const std::lock_guard lock(mutex_);
    predictor_ = predictor;
    is_interrupted_ = false;
  }
  // This is safe in a signal handler.
  void Interrupt() {
    is_interrupted_ = true;
    sem_post(&signals_);
  }

 private:
  void Serve() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    for (;;) {
      sem_wait(&signals_);
      // Cancel() does nothing to a run that has not quite started.
      while (CancelIfInterrupted())
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
  bool CancelIfInterrupted() {
    const std::lock_guard lock(mutex_);
    if (predictor_ == nullptr || !is_interrupted_) return false;
    predictor_->Cancel();
    return true;
  }

  sem_t signals_;
  std::atomic<bool> is_interrupted_{false};
  std::mutex mutex_;
  Predictor* predictor_ = nullptr;
};

// Only the main thread writes these, and it holds the GIL.
nb::handle get_signal;
nb::handle default_handler;
pthread_t main_thread;
Canceller* canceller = nullptr;
struct sigaction outer_action;
bool is_installed = false;

void OnInterrupt(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  if ((outer_action.sa_flags & SA_SIGINFO) != 0) {
    outer_action.sa_sigaction(number, info, context);
  } else if (outer_action.sa_handler == SIG_DFL) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  } else if (outer_action.sa_handler != SIG_IGN) {
    outer_action.sa_handler(number);
  }
  canceller->Interrupt();
  errno = saved_errno;
}

void Uninstall() {
  if (is_installed) sigaction(SIGINT, &outer_action, nullptr);
  is_installed = false;
}

// The thread that forked is the child's main thread, and its only one.
void ResetInChild() {
  Uninstall();
  canceller = nullptr;
  main_thread = pthread_self();
}

}  // namespace

void CancelOnInterrupt::SetUp() {
  // The getsignal() of `signal` wraps this one, and takes ten times as long.
  const nb::module_ module = nb::module_::import_("_signal");
  get_signal = nb::object(module.attr("getsignal")).release();
  default_handler = nb::object(module.attr("default_int_handler")).release();
  main_thread = nb::cast<pthread_t>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, ResetInChild);
}

CancelOnInterrupt::CancelOnInterrupt(Predictor& predictor) {
  if (pthread_equal(pthread_self(), main_thread) == 0 || is_installed ||
      !get_signal(SIGINT).is(default_handler))
    return;
  if (canceller == nullptr) canceller = new Canceller;
  canceller->Watch(&predictor);
  struct sigaction action {};
  action.sa_sigaction = OnInterrupt;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(SIGINT, &action, &outer_action);
  is_installed = is_active_ = true;
}

CancelOnInterrupt::~CancelOnInterrupt() {
  if (!is_active_ || !is_installed) return;
  Uninstall();
  canceller->Watch(nullptr);
}

}  // namespace paddle_ops::python
