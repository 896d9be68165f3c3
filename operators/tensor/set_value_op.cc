#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"
#include "paddle_ops/operators/tensor/slicing.h"

namespace paddle_ops {
namespace {

using compute::StridedCopy;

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

  StridedCopy Infer(InferContext& c) const {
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
  void Run(KernelContext& c, const StridedCopy& copy) const {
    c.device().Copy(c.WriteBytes(out), c.ReadBytes(x), c[x].bytes());
    const void* source =
        value ? c.ReadBytes(value)
              : VisitDType(c[x].dtype(), [&]<class T>(T) -> const void* {
                  T* values = c.Scratch<T>(std::ssize(Values()));
                  std::transform(
                      Values().begin(), Values().end(), values,
                      [](const Number& number) { return number.To<T>(); });
                  return values;
                });
    copy.Run(c.WriteBytes(out), source, SizeOf(c[x].dtype()), c.pool());
  }
};

// Here `x` is the gradient of the result, and `out` that of the input.
struct SetValueGrad : SetValue {
  Output value_grad;

  void Describe(Schema& s) {
    Slicing::Describe(s, "Out@GRAD");
    s.In("ValueTensor", value).Optional().MetaOnly();
    s.Out("Input@GRAD", out).Optional().MayReuse(x);
    s.Out("ValueTensor@GRAD", value_grad).Optional();
    s.Attr("steps", steps).From({"StepsTensorList"});
    s.Attr("none_axes", none_axes);
  }
  StridedCopy Infer(InferContext& c) const {
    Require(value || !value_grad, "ValueTensor is missing");
    const Window window = Select(c[x].shape());
    c.Set(out, c[x]);
    if (value) c.Set(value_grad, c[value]);
    const bool spreads = value && window.shape.NumElements() > 0;
    return {window.shape, window.strides,
            spreads ? ValueStrides(window.shape, c[value].shape())
                    : compute::Strides(),
            window.offset};
  }
  template <class T>
  void Run(KernelContext& c, const StridedCopy& copy) const {
    if (value_grad) SumBack(c, copy, c.Read<T>(x), value_grad);
    if (!out) return;
    T* to = c.Write<T>(out);
    c.device().Copy(to, c.Read<T>(x), c[x].bytes());
    copy.loop().ForEach(0, copy.loop().size(), [&](const auto& at) {
      to[copy.to_offset() + at[0]] = 0;
    });
  }
};

}  // namespace

void RegisterSetValue(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<SetValue>(
          "set_value",
          "Input with a slice replaced by a value that broadcasts to it.")
          .SharedKernel(kEveryType)
          .SharedKernel(kComplexes),
      SetValueGrad());

  r.Add(PirForm{.name = "set_value",
                .operands = {"Input", "starts", "ends", "steps"}});
  r.Add(
      PirForm{.name = "set_value_with_tensor",
              .type = "set_value",
              .operands = {"Input", "ValueTensor", "starts", "ends", "steps"}});
}

}  // namespace paddle_ops
