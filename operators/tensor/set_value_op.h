#ifndef PADDLE_OPS_OPERATORS_TENSOR_SET_VALUE_OP_H_
#define PADDLE_OPS_OPERATORS_TENSOR_SET_VALUE_OP_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/tensor/slicing.h"

namespace paddle_ops {

struct SetValue : Slicing {
  Input value;
  Ints none_axes;
  Ints value_shape;
  std::array<std::vector<Number>, 7> lists;

  void Describe(Schema& s) {
    static constexpr std::array kNames = {
        "values",      "bool_values", "int32_values", "int64_values",
        "fp16_values", "fp32_values", "fp64_values"};
    Slicing::Describe(s);
    s.In("ValueTensor", value).Optional();
    s.Out("Out", out).MayReuse(x);
    s.Attr("steps", steps).From({"StepsTensorList"});
    s.Attr("none_axes", none_axes);
    s.Attr("shape", value_shape);
    for (size_t i = 0; i < lists.size(); ++i) s.Attr(kNames[i], lists[i]);
  }
  const std::vector<Number>& Values() const {
    return *std::max_element(
        lists.begin(), lists.end(),
        [](const auto& a, const auto& b) { return a.size() < b.size(); });
  }

  // The value broadcasts against the window without its decreased axes, and
  // with the axes of 1 that indexing with None adds.
  compute::Strides ValueStrides(const Shape& window, const Shape& given) const {
    compute::Strides strides{};
    int next = given.rank() - 1;
    int64_t stride = 1;
    for (int axis = window.rank() - 1; axis >= 0; --axis) {
      // Each entry of none_axes is the axis of the input that it comes before.
      for (auto added =
               std::count(none_axes.begin(), none_axes.end(), axis + 1);
           added > 0 && next >= 0 && given[next] == 1; --added)
        --next;
      if (next < 0 || IsDecreased(axis, window.rank())) continue;
      Require(given[next] == 1 || given[next] == window[axis],
              "a value of shape ", given, " does not fit a slice of shape ",
              window);
      strides[axis] = given[next] == 1 ? 0 : stride;
      stride *= given[next--];
    }
    Require(given.Product(0, next + 1) == 1, "a value of shape ", given,
            " does not fit a slice of shape ", window);
    return strides;
  }

  compute::StridedCopy Infer(InferContext& c) const {
    c.RequireSameDType(x, value);
    const Shape given = value ? c[value].shape() : Shape(value_shape);
    Require(value || given.NumElements() == std::ssize(Values()), "shape ",
            given, " does not hold ", Values().size(), " values");
    const Window window = Select(c[x].shape());
    c.Set(out, c[x]);
    if (window.shape.NumElements() == 0) return {window.shape, {}, {}};
    return {window.shape, window.strides, ValueStrides(window.shape, given),
            window.offset};
  }
  // The attribute's values in the dtype of the input, in the host's scratch.
  const std::byte* ListedValues(KernelContext& c) const {
    return VisitDType(c[x].dtype(), [&]<class T>(T) {
      T* values = c.Scratch<T>(std::ssize(Values()));
      std::transform(Values().begin(), Values().end(), values,
                     [](const Number& number) { return number.To<T>(); });
      return reinterpret_cast<const std::byte*>(values);
    });
  }
  void Run(KernelContext& c, const compute::StridedCopy& copy) const {
    c.device().Copy(c.WriteBytes(out), c.ReadBytes(x), c[x].bytes());
    copy.Run(c.WriteBytes(out), value ? c.ReadBytes(value) : ListedValues(c),
             SizeOf(c[x].dtype()), c.pool());
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_SET_VALUE_OP_H_
