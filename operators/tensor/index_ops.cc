// Operators that pick or place elements by indices or masks that are data.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/device/dispatch.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct Indexing {
  Input x;
  Input index;
  Output out;

  void Describe(Schema& s, const char* x_slot = "X",
                const char* index_slot = "Index",
                const char* out_slot = "Out") {
    s.In(x_slot, x);
    s.In(index_slot, index).OnHost();
    s.Out(out_slot, out);
  }
  Ints Indices(KernelContext& c) const { return ReadIndices(c, index); }
  // The indices are checked; a negative one gives zeros.
  void GatherOnDevice(KernelContext& c, const compute::AxisSplit& split,
                      const Ints& indices) const {
    const device::Array<int64_t> uploaded(c, indices);
    device::Of(c).Launch(
        c[out].numel(),
        device::GatherJob{split, uploaded.data(), std::ssize(indices),
                          c.WriteBytes(out), c.ReadBytes(x),
                          SizeOf(c[x].dtype())});
  }

  // Copies run `from` of X to run `to` of Out.
  void CopyRun(KernelContext& c, int64_t to, int64_t from,
               int64_t length) const {
    const size_t bytes = length * SizeOf(c[x].dtype());
    std::memcpy(c.WriteBytes(out) + to * bytes, c.ReadBytes(x) + from * bytes,
                bytes);
  }

  // For indices whose last dim addresses the leading dims of X: the shape of
  // what they select, and the run of X that each selects.
  Shape SelectedShape(const TensorMeta& whole,
                      const TensorMeta& indices) const {
    Require(indices.dim(-1) <= whole.rank(),
            "the last dim of the indices is past the rank of X");
    Shape shape = indices.shape().Slice(0, indices.rank() - 1);
    for (int i = static_cast<int>(indices.dim(-1)); i < whole.rank(); ++i)
      shape.push_back(whole.dim(i));
    return shape;
  }
  Ints SelectedRuns(KernelContext& c, int depth, int64_t count) const {
    const Ints indices = Indices(c);
    Ints runs(count, 0);
    for (int64_t i = 0; i < count * depth; ++i) {
      const int64_t extent = c[x].dim(static_cast<int>(i % depth));
      runs[i / depth] =
          runs[i / depth] * extent + CheckIndex(indices[i], extent);
    }
    return runs;
  }
};

struct Gather : Indexing {
  const char* axis_name = "axis";
  int axis = 0;

  void Describe(Schema& s) {
    Indexing::Describe(s);
    s.Attr(axis_name, axis).From({"Axis"});
  }
  compute::AxisSplit Infer(InferContext& c) const {
    Require(
        c[index].rank() <= 1 || (c[index].rank() == 2 && c[index].dim(1) == 1),
        "Index must be a vector, a column or a scalar");
    Shape shape = c[x].shape();
    const int along = NormalizeAxis(axis, shape.rank());
    shape[along] = c[index].numel();
    if (c[index].rank() == 0) shape.Erase(along);
    c.Set(out, c[x].dtype(), shape);
    return SplitAtAxis(c[x].shape(), along);
  }
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    Ints indices = Indices(c);
    for (int64_t& i : indices) i = CheckIndex(i, split.extent);
    if (c.on_device()) return GatherOnDevice(c, split, indices);
    for (int64_t outer = 0, to = 0; outer < split.outer; ++outer) {
      for (const int64_t i : indices)
        CopyRun(c, to++, outer * split.extent + i, split.inner);
    }
  }
};

struct RepeatInterleave : Indexing {
  int64_t repeats = 0;
  int axis = 0;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("RepeatsTensor", index).Optional();
    s.Out("Out", out).Dynamic();
    s.Attr("Repeats", repeats);
    s.Attr("dim", axis);
  }
  void Infer(InferContext& c) const {
    Require(!index || c[index].numel() == c[x].dim(axis),
            "there must be a count for each slice");
  }
  void Run(KernelContext& c) const {
    const Ints counts = index ? Indices(c) : Ints(c[x].dim(axis), repeats);
    Require(std::all_of(counts.begin(), counts.end(),
                        [](int64_t count) { return count >= 0; }),
            "a repeat count is negative");
    Shape shape = c[x].shape();
    shape[NormalizeAxis(axis, shape.rank())] =
        std::accumulate(counts.begin(), counts.end(), int64_t{0}, CheckedAdd);
    c.Resize(out, {c[x].dtype(), shape});
    const compute::AxisSplit split = SplitAtAxis(c[x].shape(), axis);
    for (int64_t from = 0, to = 0;
         split.inner > 0 && from < split.outer * split.extent; ++from) {
      for (int64_t i = 0; i < counts[from % split.extent]; ++i)
        CopyRun(c, to++, from, split.inner);
    }
  }
};

struct GatherNd : Indexing {
  void Infer(InferContext& c) const {
    c.Set(out, c[x].dtype(), SelectedShape(c[x], c[index]));
  }
  void Run(KernelContext& c) const {
    const int depth = static_cast<int>(c[index].dim(-1));
    int64_t to = 0;
    for (const int64_t run : SelectedRuns(
             c, depth, c[index].shape().Product(0, c[index].rank() - 1))) {
      CopyRun(c, to++, run, c[x].shape().Product(depth, c[x].rank()));
    }
  }
};

struct TakeAlongAxis : Indexing {
  bool is_sample = false;
  int axis = 1;

  void Describe(Schema& s) {
    if (is_sample) return Indexing::Describe(s);
    Indexing::Describe(s, "Input", "Index", "Result");
    s.Attr("Axis", axis).Required();
  }
  compute::StridedLoop<2> Infer(InferContext& c) const {
    const Shape& shape = c[index].shape();
    c.RequireRank(index, c[x].rank(), "Index");
    const int along = NormalizeAxis(axis, shape.rank());
    compute::Strides strides = compute::BroadcastStrides(c[x].shape());
    strides[along] = 0;
    for (int i = 0; i < shape.rank(); ++i)
      Require(i == along || shape[i] <= c[x].dim(i) || c[x].dim(i) == 1,
              "Index is larger than the input on axis ", i);
    c.Set(out, c[x].dtype(), shape);
    return {shape, {compute::DenseStrides(shape), strides}};
  }
  void Run(KernelContext& c, const compute::StridedLoop<2>& walk) const {
    const Ints indices = Indices(c);
    const compute::AxisSplit split = SplitAtAxis(c[x].shape(), axis);
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      CopyRun(c, at[0],
              at[1] + CheckIndex(indices[at[0]], split.extent) * split.inner,
              1);
    });
  }
};

struct Scatter : Indexing {
  bool is_nd_add = false;
  Input updates;
  bool overwrite = true;

  void Describe(Schema& s) {
    Indexing::Describe(s, "X", is_nd_add ? "Index" : "Ids");
    s.In("Updates", updates);
    if (!is_nd_add) s.Attr("overwrite", overwrite);
  }
  void Infer(InferContext& c) const {
    const Shape wanted = SelectedShape(
        c[x], is_nd_add ? c[index]
                        : TensorMeta(DType::kInt64, {c[index].numel(), 1}));
    Require(c[updates].numel() == wanted.NumElements() ||
                (!is_nd_add && c[updates].numel() > wanted.NumElements()),
            "Updates must have shape ", wanted);
    c.Set(out, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int depth = is_nd_add ? static_cast<int>(c[index].dim(-1)) : 1;
    const Ints runs = SelectedRuns(
        c, depth,
        is_nd_add ? c[index].shape().Product(0, c[index].rank() - 1)
                  : c[index].numel());
    const int64_t length = c[x].shape().Product(depth, c[x].rank());
    T* result = c.Write<T>(out);
    std::copy_n(c.Read<T>(x), c[x].numel(), result);
    for (size_t i = 0; !overwrite && i < runs.size(); ++i)
      std::fill_n(result + runs[i] * length, length, T{0});
    const T* from = c.Read<T>(updates);
    for (const int64_t run : runs) {
      for (T& value : std::span(result + run * length, length))
        value = is_nd_add || !overwrite ? Add(value, *from++) : *from++;
    }
  }
};

struct LookupTable : Indexing {
  bool drops_last_dim = false;
  int64_t padding_idx = -1;

  void Describe(Schema& s) {
    Indexing::Describe(s, "W", "Ids");
    s.Attr("padding_idx", padding_idx);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 2, "W");
    Shape shape = c[index].shape();
    if (drops_last_dim) {
      Require(c[index].dim(-1) == 1, "the last dim of Ids must be 1");
      shape.Erase(shape.rank() - 1);
    }
    shape.push_back(c[x].dim(1));
    c.Set(out, c[x].dtype(), shape, index);
  }
  void Run(KernelContext& c) const {
    const int64_t width = c[x].dim(1);
    const size_t bytes = width * SizeOf(c[x].dtype());
    Ints ids = Indices(c);
    for (int64_t& id : ids) {
      const bool pads = id == padding_idx && id != -1;
      Require(pads || (id >= 0 && id < c[x].dim(0)), "id ", id,
              " is out of range for a table of ", c[x].dim(0), " rows");
      if (pads) id = -1;
    }
    if (c.on_device()) return GatherOnDevice(c, {1, c[x].dim(0), width}, ids);
    for (int64_t to = 0; to < std::ssize(ids); ++to) {
      if (ids[to] < 0) {
        std::memset(c.WriteBytes(out) + to * bytes, 0, bytes);
      } else {
        CopyRun(c, to, ids[to], width);
      }
    }
  }
};

struct Where {
  Input condition;
  Input x;
  Input y;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.In("Condition", condition);
    s.Out("Out", out);
  }
  compute::StridedLoop<4> Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    const Shape shape = BroadcastShapes(
        c[condition].shape(), BroadcastShapes(c[x].shape(), c[y].shape()));
    c.Set(out, c[x].dtype(), shape, x);
    return BroadcastLoop(shape, c[condition].shape(), c[x].shape(),
                         c[y].shape());
  }
  void Run(KernelContext& c, const compute::StridedLoop<4>& walk) const {
    VisitElementSize(SizeOf(c[x].dtype()),
                     [&, mask = c.Read<bool>(condition), a = c.ReadBytes(x),
                      b = c.ReadBytes(y), to = c.WriteBytes(out)]<class T>(T) {
                       walk.ParallelForEach(c.pool(), [=](const auto& at) {
                         std::memcpy(to + at[0] * sizeof(T),
                                     mask[at[1]] ? a + at[2] * sizeof(T)
                                                 : b + at[3] * sizeof(T),
                                     sizeof(T));
                       });
                     });
  }
};

struct WhereIndex {
  Input condition;
  Output out;

  void Describe(Schema& s) {
    s.In("Condition", condition);
    s.Out("Out", out).Dynamic();
  }
  void Infer(InferContext& /*c*/) const {}
  void Run(KernelContext& c) const {
    const auto mask = c.Values<bool>(condition);
    const Shape& shape = c[condition].shape();
    const compute::Strides strides = compute::DenseStrides(shape);
    c.Resize(out, {DType::kInt64,
                   {std::count(mask.begin(), mask.end(), true), shape.rank()}});
    auto* to = c.Write<int64_t>(out);
    for (int64_t i = 0; i < std::ssize(mask); ++i) {
      for (int axis = 0; mask[i] && axis < shape.rank(); ++axis)
        *to++ = i / strides[axis] % shape[axis];
    }
  }
};

struct MaskedSelect : Indexing {
  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Mask", index);
    s.Out("Y", out).Dynamic();
  }
  compute::StridedLoop<3> Infer(InferContext& c) const {
    return BroadcastLoop(BroadcastShapes(c[x].shape(), c[index].shape()),
                         c[x].shape(), c[index].shape());
  }
  void Run(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    Ints picked;
    walk.ForEach(0, walk.size(),
                 [&, mask = c.Read<bool>(index)](const auto& at) {
                   if (mask[at[2]]) picked.push_back(at[1]);
                 });
    c.Resize(out, {c[x].dtype(), {std::ssize(picked)}});
    for (int64_t i = 0; i < std::ssize(picked); ++i)
      CopyRun(c, i, picked[i], 1);
  }
};

}  // namespace

void RegisterIndex(OpRegistry& r) {
  r.Add(OpDef<Gather>("gather", "The slices of X at Index along an axis.")
            .AnyDTypeAndPlace());
  r.Add(OpDef<Gather>("index_select", "The slices of X at Index along an axis.",
                      {{}, "dim"})
            .AnyDTypeAndPlace());
  r.Add(OpDef<RepeatInterleave>("repeat_interleave",
                                "Repeats each slice along an axis.")
            .AnyDType());
  r.Add(OpDef<GatherNd>("gather_nd",
                        "The slices of X that the last dim of Index addresses.")
            .AnyDType());
  r.Add(OpDef<TakeAlongAxis>(
            "take_along_axis",
            "For each element of Index, that element along the axis.")
            .AnyDType());
  r.Add(OpDef<TakeAlongAxis>("index_sample", "Out[i, j] is X[i, Index[i, j]].",
                             {{}, true})
            .AnyDType());
  r.Add(OpDef<Scatter>(
            "scatter",
            "X with the rows at Ids replaced by Updates, or by their sums.")
            .Kernels(kEveryType));
  r.Add(
      OpDef<Scatter>("scatter_nd_add",
                     "X with Updates added to the slices that Index addresses.",
                     {{}, true})
          .Kernels(kEveryType));
  r.Add(
      OpDef<LookupTable>(
          "lookup_table",
          "The rows of W at Ids, whose last dim is 1. padding_idx gives zeros.",
          {{}, true})
          .AnyDTypeAndPlace());
  r.Add(OpDef<LookupTable>("lookup_table_v2",
                           "The rows of W at Ids. padding_idx gives zeros.")
            .AnyDTypeAndPlace());
  r.Add(OpDef<Where>("where", "X where Condition holds, and Y elsewhere.")
            .AnyDType());
  r.Add(OpDef<WhereIndex>("where_index",
                          "The coordinates of the elements that are not 0.")
            .AnyDType());
  r.Add(OpDef<MaskedSelect>("masked_select",
                            "The elements of X where Mask holds.")
            .AnyDType());
}

}  // namespace paddle_ops
