#include "paddle_ops/framework/api/options.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

// The library calls this on any thread, and does not expect it to throw.
void LogToPython(int level, const std::string& message) {
  const HeldGil held;
  SleepIfEnded([&] {
    try {
      nb::module_::import_("paddle_ops._logs")
          .attr("emit")(level, ToText(message));
    } catch (nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt)) {
        PyErr_SetInterrupt();
      } else {
        error.discard_as_unraisable("a log message of paddle_ops");
      }
    }
  });
}

}  // namespace

void BindOptions(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("threads", &Options::threads)
      .def_rw("seed", &Options::seed)
      .def_rw("optimize", &Options::optimize)
      .def_rw("fetch", &Options::fetch)
      .def_rw("use_mkldnn", &Options::use_mkldnn)
      .def_rw("allow_tf32", &Options::allow_tf32)
      .def_rw("memory_limit", &Options::memory_limit)
      .def_rw("file_folder", &Options::file_folder)
      .def_rw("dump_passes", &Options::dump_passes)
      .def("set_place",
           [](Options& options, const std::string& place) {
             options.place = ParsePlace(place);
           })
      .def("set_precision",
           [](Options& options, const std::string& precision) {
             options.precision = ParsePrecision(precision);
           })
      .def("set_verbosity", [](Options& options, int verbosity) {
        options.logger = {LogToPython, verbosity};
      });
}

}  // namespace paddle_ops::python
