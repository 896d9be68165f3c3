#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "paddle_ops/framework/core/channel_polling.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

// Returns wait(keeps_waiting) without the GIL. The wait ends at the timeout, or
// when one of Python's signal handlers raises.
template <class Wait>
auto WaitInterruptibly(std::optional<double> timeout, const Wait& wait) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::optional<nb::python_error> raised;
  const auto keeps_waiting = [&] {
    const std::chrono::duration<double> waited = Clock::now() - start;
    if (timeout && waited.count() >= *timeout) return false;
    const HeldGil held;
    if (PyErr_CheckSignals() != 0) raised.emplace();
    return !raised;
  };
  try {
    const auto result = WithoutGil([&] { return wait(keeps_waiting); });
    if (!raised) return result;
  } catch (const Error& error) {
    if (!raised && error.code() == ErrorCode::kCancelled)
      Fail(ErrorCode::kTimeout, "the channel was not ready within ", *timeout,
           " s");
    if (!raised) throw;
  }
  throw std::move(*raised);
}

void Send(const Channel& channel, nb::handle object,
          std::optional<double> timeout) {
  Variable value =
      CopyToVariable(object, {.name = "value", .kind = channel.element_kind()});
  WaitInterruptibly(timeout, [&](FunctionRef<bool()> keeps_waiting) {
    SendWhile(channel, std::move(value), keeps_waiting);
    return true;
  });
}

// Returns None once the channel is closed and drained.
nb::object Receive(const Channel& channel, std::optional<double> timeout) {
  Variable value;
  const bool is_open =
      WaitInterruptibly(timeout, [&](FunctionRef<bool()> keeps_waiting) {
        return ReceiveWhile(channel, value, keeps_waiting);
      });
  return is_open ? ToPython(std::move(value)) : nb::none();
}

}  // namespace

void BindChannel(nb::module_& module) {
  nb::class_<Channel>(module, "Channel")
      .def("capacity", &Channel::capacity)
      .def("size", &Channel::size)
      .def("closed", &Channel::closed)
      .def("close", &Channel::Close)
      .def("send", Send, nb::arg().none(), nb::arg().none())
      .def("receive", Receive, nb::arg().none());
  module.def("make_channel", [](int kind, int64_t capacity) {
    return Channel(static_cast<VarKind>(kind), capacity);
  });
}

}  // namespace paddle_ops::python
