#ifndef PADDLE_OPS_PYTHON_SRC_GPU_ARRAYS_H_
#define PADDLE_OPS_PYTHON_SRC_GPU_ARRAYS_H_

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops::python {

namespace nb = nanobind;

// Makes tensors that point into Python's arrays on a GPU, and keeps those
// arrays alive, as BorrowedArrays does on the CPU. Every function needs the
// GIL.
class GpuArrays {
 public:
  // `stream` is the cudaStream_t that the run will follow, if the caller has
  // named one.
  GpuArrays(Place place, std::optional<uintptr_t> stream);

  // Gives nothing for a value that is not on a GPU, or if the place is the CPU.
  // An array's owner makes stream() wait for the elements.
  std::optional<Tensor> Borrow(nb::handle value, const VarDesc& port);

  bool empty() const { return arrays_.empty(); }
  void* stream() const { return reinterpret_cast<void*>(stream_); }

 private:
  Place place_;
  uintptr_t stream_;
  std::vector<nb::ndarray<nb::ro, nb::c_contig, nb::device::cuda>> arrays_;
};

}  // namespace paddle_ops::python

#endif  // PADDLE_OPS_PYTHON_SRC_GPU_ARRAYS_H_
