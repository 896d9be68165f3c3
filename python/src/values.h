// Python's values as the library's, and back. Every function needs the GIL.

#ifndef PADDLE_OPS_PYTHON_SRC_VALUES_H_
#define PADDLE_OPS_PYTHON_SRC_VALUES_H_

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string_view>
#include <vector>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops::python {

namespace nb = nanobind;

// Makes tensors that point into Python's arrays, and keeps those arrays alive.
// The library thus never owns a Python object, which it could drop on a thread
// that must not wait for the GIL.
class BorrowedArrays {
 public:
  // It copies only what has another layout or dtype than `port` declares.
  Tensor ToTensor(nb::handle value, const VarDesc& port);
  // The same for a tensor. A value of any other kind owns its elements.
  Variable ToVariable(nb::handle value, const VarDesc& port);

 private:
  std::vector<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>> arrays_;
};

// The result owns all its elements.
Variable CopyToVariable(nb::handle value, const VarDesc& port);

// A tensor becomes a writable array, with a copy only if it is shared.
nb::object ToPython(Variable value);

// Texts from a model's file need not be UTF-8.
nb::str ToText(std::string_view text);

// A list of (name, dtype, shape, lod_level).
nb::list DescribePorts(const std::vector<VarDesc>& ports);

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_VALUES_H_
