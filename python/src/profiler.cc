#include "python/src/profiler.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>

#include <array>
#include <filesystem>

#include "paddle_ops/framework/io/chrome_trace.h"
#include "python/src/bindings.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

nb::list SummaryRows(const GuardedProfiler& guarded) {
  static constexpr std::array kCategories = {"operator", "marker", "span",
                                             "blocked"};
  nb::list rows;
  for (const Profiler::Row& row : guarded.ForReading().Summary()) {
    rows.append(nb::make_tuple(
        ToText(row.name), kCategories[static_cast<int>(row.category)],
        row.calls, static_cast<double>(row.nanoseconds) * 1e-9, row.flops));
  }
  return rows;
}

}  // namespace

const Profiler& GuardedProfiler::ForReading() const {
  if (runs > 0)
    Fail(ErrorCode::kUnavailable, "a run is still writing to the profiler");
  return profiler;
}

ActiveRun::ActiveRun(std::optional<double> timeout, GuardedProfiler* profiler)
    : profiler_(profiler) {
  if (timeout) options_.timeout.emplace(*timeout);
  if (profiler == nullptr) return;
  options_.profiler = &profiler->profiler;
  ++profiler->runs;
}

ActiveRun::~ActiveRun() {
  if (profiler_ != nullptr) --profiler_->runs;
}

// Readers keep the GIL, so that no run can start meanwhile.
void BindProfiler(nb::module_& module) {
  nb::class_<GuardedProfiler>(module, "Profiler")
      .def(nb::init<>())
      .def("rows", SummaryRows)
      .def("table",
           [](const GuardedProfiler& guarded) {
             return ToText(guarded.ForReading().SummaryTable());
           })
      .def("save_trace", [](const GuardedProfiler& guarded,
                            const std::filesystem::path& path) {
        SaveChromeTrace(guarded.ForReading(), path);
      });
}

}  // namespace paddle_ops::python
