#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct SequenceUnpad {
  Input x;
  Input length;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Length", length);
    s.Out("Out", out).Dynamic();
  }
  void Infer(InferContext& c) const {
    Require(
        c[x].rank() >= 2 && c[length].numel() == c[x].dim(0),
        "X must be [sequences, steps, ...], with a Length for each sequence");
  }
  void Run(KernelContext& c) const {
    const IndexList lengths = ReadIndices(c, length);
    const int64_t steps = c[x].dim(1);
    std::vector<int64_t> offsets = {0};
    for (const int64_t rows : lengths) {
      Require(rows >= 0 && rows <= steps, "a Length of ", rows,
              " does not fit in ", steps, " steps");
      offsets.push_back(offsets.back() + rows);
    }
    Shape shape = c[x].shape().Slice(1, c[x].rank());
    shape[0] = offsets.back();
    if (shape.rank() == 1) shape.push_back(1);
    TensorMeta meta(c[x].dtype(), shape);
    meta.set_lod({offsets});
    c.Resize(out, meta);
    const size_t row_bytes =
        shape.Product(1, shape.rank()) * SizeOf(c[x].dtype());
    for (size_t i = 0; i < lengths.size(); ++i)
      std::copy_n(c.ReadBytes(x) + i * steps * row_bytes,
                  lengths[i] * row_bytes,
                  c.WriteBytes(out) + offsets[i] * row_bytes);
  }
};

}  // namespace

void RegisterSequenceUnpad(OpRegistry& r) {
  r.Add(OpDef<SequenceUnpad>(
            "sequence_unpad",
            "The first Length steps of each sequence, with their LoD.")
            .AnyDType());
}

}  // namespace paddle_ops
