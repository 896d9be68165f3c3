#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/graph/messages.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct SegmentPool {
  Input x;
  Input ids;
  Output out;
  Aggregation aggregation;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("SegmentIds", ids);
    s.Out("Out", out).Dynamic();
    aggregation.Describe(s, "pooltype");
  }
  void Infer(InferContext& c) const {
    Require(c[x].rank() > 0 && c[ids].numel() == c[x].dim(0),
            "SegmentIds must have one value for each row");
  }
  template <class T>
  void Run(KernelContext& c) const {
    const IndexList segments = ReadIndices(c, ids);
    Require(std::ranges::is_sorted(segments), "SegmentIds must be sorted");
    Shape shape = c[x].shape();
    shape[0] = segments.empty()
                   ? 0
                   : CheckId(segments.back(), Shape::kMaxElements) + 1;
    c.Resize(out, {c[x].dtype(), shape});
    const T* in = c.Read<T>(x);
    const int64_t width = shape.Product(1, shape.rank());
    aggregation.Run<T>(c, segments, out, [&](int64_t row, int64_t column) {
      return in[row * width + column];
    });
  }
};

}  // namespace

void RegisterSegmentPool(OpRegistry& r) {
  r.Add(OpDef<SegmentPool>(
            "segment_pool",
            "The sum, mean, minimum or maximum of the rows of each segment.")
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "segment_pool",
                .operands = {"X", "SegmentIds"},
                .results = {"Out", ""}});
}

}  // namespace paddle_ops
