#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/control_flow/variables.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"
#include "paddle_ops/operators/tensor/slicing.h"
#include "paddle_ops/operators/tensor/view_steps.h"

namespace paddle_ops {
namespace {

using compute::DenseStrides;
using compute::StridedCopy;

struct Slice : Slicing {
  bool is_strided = false;
  bool keeps_one_dim = false;
  // On an array the bounds are read as variables.
  Input start_variable;
  Input end_variable;

  void Describe(Schema& s) {
    Slicing::Describe(s);
    s.Out("Out", out);
    if (is_strided)
      s.Attr("strides", steps).From({"StridesTensor", "StridesTensorList"});
  }
  void Bind(BindContext& c) {
    Slicing::Bind(c);
    const VarDesc* result = c.Declared(c.desc().Output("Out"));
    keeps_one_dim = result != nullptr && result->dims ? !result->dims->empty()
                                                      : c.IsOlderThan(2, 6);
    const VarDesc* source = c.Declared(c.desc().Input("Input"));
    if (source == nullptr || source->kind != VarKind::kTensorArray) return;
    c.RunOnVariables();
    start_variable = c.TakeTensorAttr("starts");
    end_variable = c.TakeTensorAttr("ends");
  }
  // Bounds that count from the end have special cases, so they are left out.
  std::optional<traits::Views> AsViews() const {
    if (axes.size() != 1 || starts.size() != 1 || ends.size() != 1 ||
        starts[0] < 0 || ends[0] < 0 ||
        (!decrease_axes.empty() && decrease_axes != axes))
      return std::nullopt;
    std::vector<ViewStep> view = {
        {ViewStep::Kind::kSlice, {axes[0], starts[0], ends[0]}}};
    if (!decrease_axes.empty()) view.push_back({ViewStep::Kind::kDrop, axes});
    return traits::Views{{view}};
  }
  StridedCopy Infer(InferContext& c) const {
    const Window window = Select(c[x].shape());
    const Shape shape = Decrease(window.shape);
    c.Set(out, c[x].dtype(),
          shape.rank() == 0 && keeps_one_dim ? Shape{1} : shape, x);
    return {window.shape, DenseStrides(window.shape), window.strides, 0,
            window.offset};
  }
  void Run(KernelContext& c, const StridedCopy& copy) const {
    copy.Run(c.WriteBytes(out), c.ReadBytes(x), SizeOf(c[x].dtype()), c.pool());
  }
  Window SelectFromArray(ScopeContext& c) const {
    Slicing now = *this;
    if (start_variable)
      now.starts = c.Get<Tensor>(start_variable).ToVector<int64_t>();
    if (end_variable)
      now.ends = c.Get<Tensor>(end_variable).ToVector<int64_t>();
    return now.Select({std::ssize(ReadArray(c, x))});
  }
  void Run(ScopeContext& c) const {
    const Window window = SelectFromArray(c);
    const TensorArray& array = ReadArray(c, x);
    TensorArray selected;
    for (int64_t i = 0; i < window.shape[0]; ++i)
      selected.push_back(array[window.offset + i * window.strides[0]]);
    c.Set(out, Decrease(window.shape).rank() == 0 ? Variable(selected[0])
                                                  : Variable(selected));
  }
};

struct SliceGrad : GradOf<Slice> {
  explicit SliceGrad(bool strided)
      : GradOf(Slice{.is_strided = strided}, {"Out@GRAD", "Input@GRAD"}) {}

  template <class T>
  void Run(KernelContext& c, const StridedCopy& copy) const {
    AddBack(copy, c.Read<T>(out_grad), Zeroed<T>(c, x_grad));
  }
  void Run(ScopeContext& c) const {
    const Variable given = c.Read(out_grad);
    if (!given.has_value()) return;
    const TensorArray grads = given.kind() == VarKind::kTensor
                                  ? TensorArray{c.Get<Tensor>(out_grad)}
                                  : given.Get<TensorArray>();
    const Window window = SelectFromArray(c);
    TensorArray whole(ReadArray(c, x).size());
    for (int64_t i = 0; i < std::min(window.shape[0], std::ssize(grads)); ++i)
      whole[window.offset + i * window.strides[0]] = grads[i];
    c.Set(x_grad, std::move(whole));
  }
};

}  // namespace

void RegisterSlice(OpRegistry& r) {
  AddWithGradient(r,
                  OpDef<Slice>("slice",
                               "Python's slicing of a tensor or an array. It "
                               "removes the axes in decrease_axis.")
                      .AnyDType()
                      .Trait([](const Slice& op) { return op.AsViews(); })
                      .InCudaModule(kStoredTypes)
                      .Trait(kKeepsRange),
                  SliceGrad(/*strided=*/false));
  AddWithGradient(r,
                  OpDef<Slice>("strided_slice", "Python's slicing with steps.",
                               {.is_strided = true})
                      .AnyDType()
                      .InCudaModule(kStoredTypes)
                      .Trait(kKeepsRange),
                  SliceGrad(/*strided=*/true));

  r.Add(PirForm{.name = "slice", .operands = {"Input", "starts", "ends"}});
  r.Add(PirForm{.name = "strided_slice",
                .operands = {"Input", "starts", "ends", "strides"}});
  r.Add(PirForm{.name = "slice_array",
                .type = "slice",
                .operands = {"Input", "starts", "ends"},
                .implied = {{"axes", 0}}});
}

}  // namespace paddle_ops
