// Matrix products on a device, with their epilogues.

#ifndef PADDLE_OPS_OPERATORS_CUDA_PRODUCTS_H_
#define PADDLE_OPS_OPERATORS_CUDA_PRODUCTS_H_

#include <bit>
#include <cstdint>

#include "paddle_ops/operators/cuda/epilogue.h"
#include "paddle_ops/operators/cuda/library_step.h"

namespace paddle_ops::cuda {

// It serves the products that cuBLAS does not.
struct ProductBody {
  ProductSpec spec;
  FloatReader a;
  FloatReader b;
  Epilogue epilogue;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const compute::MatMulSize& s = spec.size;
    const int64_t matrix = i / s.columns / s.rows;
    const int64_t row = i / s.columns % s.rows;
    const int64_t column = i % s.columns;
    float sum = 0;
    for (int64_t k = 0; k < s.depth; ++k)
      sum += a[matrix * spec.a_step +
               (s.transpose_a ? k * s.rows + row : row * s.depth + k)] *
             b[matrix * spec.b_step +
               (s.transpose_b ? column * s.depth + k : k * s.columns + column)];
    out.Set(i, epilogue(sum * spec.alpha, i));
  }
};

// Products of one size, as a part of a kernel's plan. Not thread-safe.
class Product {
 public:
  Product() = default;
  // The dtype and the alignment are taken from the operands of each run.
  explicit Product(const ProductSpec& spec) : spec_(spec) {
    spec_.alignment = kAlignment;
    if (spec.size.depth == 0) library_.Refuse();
  }

  // The operands and the result have one dtype.
  void Run(const KernelContext& c, FloatReader a, FloatReader b,
           FloatWriter out, const Epilogue& epilogue = {}) const {
    const int64_t cells = spec_.size.rows * spec_.size.columns;
    if (cells * spec_.count == 0) return;
    Require(a.dtype == out.dtype && b.dtype == out.dtype,
            "the inputs must have the same dtype");
    spec_.dtype = out.dtype;
    uintptr_t offsets = spec_.alignment;
    for (const void* start : {a.data, b.data, out.reader().data,
                              epilogue.bias.data, epilogue.addend.data})
      offsets |= reinterpret_cast<uintptr_t>(start);
    if (spec_.count > 1)
      offsets |= (spec_.a_step | spec_.b_step | cells) * SizeOf(out.dtype);
    // An algorithm holds only for operands that are as well aligned.
    if (const uint32_t alignment = 1U << std::countr_zero(offsets);
        alignment < spec_.alignment) {
      spec_.alignment = alignment;
      library_.Forget();
    }
    if (!library_.Run(c, spec_, a.data, b.data, epilogue, out,
                      cells * spec_.count))
      LaunchEach(c.device(), cells * spec_.count,
                 ProductBody{spec_, a, b, epilogue, out});
  }

 private:
  mutable ProductSpec spec_;
  mutable LibraryStep library_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_PRODUCTS_H_
