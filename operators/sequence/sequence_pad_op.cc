#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"

namespace paddle_ops {
namespace {

struct SequencePad {
  Input x;
  Input pad_value;
  Output out;
  Output length;
  int64_t padded_length = -1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("PadValue", pad_value);
    s.Out("Out", out);
    s.Out("Length", length).Optional();
    s.Attr("padded_length", padded_length);
  }
  void Infer(InferContext& c) const {
    const std::vector<int64_t>& offsets = SequenceOffsets(c[x], "X");
    int64_t longest = 0;
    for (size_t i = 1; i < offsets.size(); ++i)
      longest = std::max(longest, offsets[i] - offsets[i - 1]);
    Require(padded_length == -1 || padded_length >= longest,
            "padded_length is less than a sequence of ", longest);
    Shape shape = c[x].shape();
    c.RequireSameDType(x, pad_value);
    Require(c[pad_value].numel() == 1 ||
                c[pad_value].numel() == shape.Product(1, shape.rank()),
            "PadValue must be one value or one row");
    shape[0] = std::max(longest, padded_length);
    shape.Insert(0, std::ssize(offsets) - 1);
    c.Set(out, c[x].dtype(), shape);
    c.Set(length, DType::kInt64, {shape[0]});
  }
  template <class T>
  void Run(KernelContext& c) const {
    const std::vector<int64_t>& offsets = SequenceOffsets(c[x], "X");
    const int64_t width = c[x].shape().Product(1, c[x].rank());
    const T* padding = c.Read<T>(pad_value);
    T* to = c.Write<T>(out);
    for (int64_t i = 0; i < c[out].dim(0); ++i) {
      const int64_t rows = offsets[i + 1] - offsets[i];
      if (length) c.Write<int64_t>(length)[i] = rows;
      to = std::copy_n(c.Read<T>(x) + offsets[i] * width, rows * width, to);
      for (int64_t j = rows * width; j < c[out].dim(1) * width; ++j)
        *to++ = padding[j % c[pad_value].numel()];
    }
  }
};

}  // namespace

void RegisterSequencePad(OpRegistry& r) {
  r.Add(OpDef<SequencePad>(
            "sequence_pad",
            "Pads the sequences of X to one length, and gives their own.")
            .Kernels(kNumbers));
}

}  // namespace paddle_ops
