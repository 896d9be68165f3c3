// A tensor that a loop appends to, as two variables. Storage has room to spare
// along one axis. Used has no elements and describes the tensor, which is the
// leading corner of Storage. Only MetaOnly() inputs may read Used.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/concat_ops.h"

namespace paddle_ops {
namespace {

Tensor DescriptionOf(const TensorMeta& meta) {
  Tensor description;
  description.Borrow(meta, nullptr);
  return description;
}

// Copies the leading corner of `from` into `to`, from `first` on along `axis`.
void CopyCorner(Device& device, const Shape& corner, const Tensor& from,
                int axis, int64_t first, const TensorMeta& to, void* elements) {
  const size_t slice_bytes =
      SizeOf(from.dtype()) * corner.Product(axis + 1, corner.rank());
  device.Copy2D(static_cast<std::byte*>(elements) + first * slice_bytes,
                to.dim(axis) * slice_bytes, from.raw_data(),
                from.dim(axis) * slice_bytes, corner[axis] * slice_bytes,
                corner.Product(0, axis));
}

void CopyUsed(Device& device, const Tensor& storage, const TensorMeta& used,
              void* elements) {
  const auto* differs =
      std::ranges::mismatch(used.shape(), storage.shape()).in1;
  if (differs == used.shape().end()) {
    device.Copy(elements, storage.raw_data(), used.bytes());
  } else if (used.numel() > 0) {
    CopyCorner(device, used.shape(), storage,
               static_cast<int>(differs - used.shape().begin()), 0, used,
               elements);
  }
}

struct OpenCache {
  Input x;
  Output storage;
  Output used;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Storage", storage);
    s.Out("Used", used);
  }
  // Another kind of value is an error only if the loop's body runs.
  void Run(ScopeContext& c) const {
    const Variable first = c.Read(x);
    const auto* tensor = first.GetIf<Tensor>();
    c.Update(storage, [&](Variable& variable) { variable = first; });
    c.Update(used, [&](Variable& variable) {
      variable = tensor != nullptr ? Variable(DescriptionOf(*tensor)) : first;
    });
  }
};

struct AppendToCache {
  Input used;
  Inputs parts;
  Output storage;
  Output used_out;
  int axis = 0;

  void Describe(Schema& s) {
    s.In("Used", used).MetaOnly();
    s.In("X", parts);
    s.Out("Storage", storage);
    s.Out("UsedOut", used_out);
    s.Attr("axis", axis);
  }
  // Asking concat gives its rules for empty parts and LoD, and its refusals.
  TensorMeta Joined(const std::vector<const Tensor*>& all) const {
    Concat concat{.out = {0}, .axis = axis};
    for (int i = 0; i < std::ssize(all); ++i) concat.x.push_back({i});
    TensorMeta joined;
    InferContext context(all.data(), &joined, 1);
    concat.Infer(context);
    return joined;
  }
  // Growing by a half copies each element a few times in all.
  static void MakeRoom(Device& device, const TensorMeta& old,
                       const TensorMeta& joined, int along, Tensor& elements) {
    const bool has_old = old.numel() > 0;
    if (has_old && elements.dim(along) >= joined.dim(along)) return;
    Shape shape = joined.shape();
    if (joined.numel() > 0) shape[along] += shape[along] / 2;
    Tensor larger;
    larger.Allocate({joined.dtype(), shape});
    if (has_old)
      CopyCorner(device, old.shape(), elements, along, 0, larger,
                 larger.mutable_raw_data());
    elements = std::move(larger);
  }
  void Run(ScopeContext& c) const {
    std::vector<const Tensor*> all = {&c.Get<Tensor>(used)};
    for (const Input part : parts) all.push_back(&c.Get<Tensor>(part));
    const TensorMeta joined = Joined(all);
    const int along = NormalizeAxis(axis, joined.rank());
    Device& device = c.device();
    c.Update(storage, [&](Variable& variable) {
      auto& elements = variable.Mutable<Tensor>();
      MakeRoom(device, *all[0], joined, along, elements);
      int64_t first = 0;
      for (const Tensor* part : all) {
        if (part->numel() == 0) continue;
        if (part != all[0])
          CopyCorner(device, part->shape(), *part, along, first, elements,
                     elements.mutable_raw_data());
        first += part->dim(along);
      }
    });
    c.Set(used_out, DescriptionOf(joined));
  }
};

struct ReadCache {
  Input storage;
  Input used;
  Output out;

  void Describe(Schema& s) {
    s.In("Storage", storage);
    s.In("Used", used).MetaOnly();
    s.Out("Out", out);
  }
  void Infer(InferContext& c) const { c.Set(out, c[used]); }
  void Run(KernelContext& c) const {
    CopyUsed(c.device(), c.tensor(storage), c[used], c.WriteBytes(out));
  }
};

struct CloseCache {
  Input storage;
  Input used;
  Output out;
  Outputs cleared;

  void Describe(Schema& s) {
    s.In("Storage", storage);
    s.In("Used", used).MetaOnly();
    s.Out("Out", out);
    s.Out("Cleared", cleared);
  }
  void Run(ScopeContext& c) const {
    if (const auto* meta = c.Read(used).GetIf<Tensor>()) {
      Tensor whole;
      whole.Allocate(*meta);
      CopyUsed(c.device(), c.Get<Tensor>(storage), *meta,
               whole.mutable_raw_data());
      c.Set(out, std::move(whole));
    }
    for (const Output output : cleared)
      c.Update(output, [](Variable& variable) { variable = Variable(); });
  }
};

}  // namespace

void RegisterCache(OpRegistry& r) {
  r.Add(OpDef<OpenCache>("@open_cache", "Starts a cache that holds X.")
            .Internal());
  r.Add(OpDef<AppendToCache>("@append_to_cache",
                             "Joins X to a cache along an axis, in place.")
            .Internal());
  r.Add(OpDef<ReadCache>("@read_cache", "A dense copy of a cache.")
            .AnyDType()
            .Internal());
  r.Add(OpDef<CloseCache>("@close_cache",
                          "A dense copy of a cache, which it then frees.")
            .Internal());
}

}  // namespace paddle_ops
