#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>

#include <exception>
#include <new>

#include "paddle_ops/framework/api/version.h"
#include "paddle_ops/framework/op/plugin.h"
#include "paddle_ops/platform/thread_pool.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/interrupt.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

// `classes` is the dictionary of exception classes by error code.
void TranslateException(const std::exception_ptr& exception, void* classes) {
  const auto raise = [classes](ErrorCode code, const char* message) {
    const nb::object type = nb::handle(
        static_cast<PyObject*>(classes))[nb::int_(static_cast<int>(code))];
    PyErr_SetObject(type.ptr(), ToText(message).ptr());
  };
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    raise(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    raise(ErrorCode::kResourceExhausted, "out of memory");
  } catch (const std::exception& error) {
    raise(ErrorCode::kInternal, error.what());
  }
}

void BindAll(nb::module_& module) {
  // A daemon thread may hold a predictor at exit, which is no cause to print.
  nb::set_leak_warnings(false);
  nb::object classes =
      nb::module_::import_("paddle_ops._errors").attr("CLASS_BY_CODE");
  nb::register_exception_translator(TranslateException,
                                    classes.release().ptr());
  CancelOnInterrupt::SetUp();

  module.def("version", [] { return ToText(Version()); });
  module.def("available_cpus", AvailableCpus);
  module.def("load_plugin", LoadPlugin, nb::call_guard<ReleasedGil>());
  BindChannel(module);
  BindModel(module);
  BindOptions(module);
  BindProfiler(module);
  BindPredictor(module);
  BindTrainer(module);
}

}  // namespace
}  // namespace paddle_ops::python

NB_MODULE(_core, module) { paddle_ops::python::BindAll(module); }
