// The parts of paddle_ops._core. The package's Python files check the arguments
// and hold the documentation; _core.pyi lists what these functions define.

#ifndef PADDLE_OPS_PYTHON_SRC_BINDINGS_H_
#define PADDLE_OPS_PYTHON_SRC_BINDINGS_H_

#include <nanobind/nanobind.h>

namespace paddle_ops::python {

void BindChannel(nanobind::module_& module);
void BindModel(nanobind::module_& module);
void BindOptions(nanobind::module_& module);
void BindPredictor(nanobind::module_& module);
void BindProfiler(nanobind::module_& module);
void BindTrainer(nanobind::module_& module);

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_BINDINGS_H_
