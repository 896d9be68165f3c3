#include <cstdint>
#include <numeric>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/graph/messages.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

// Each edge has a message: the row of X at its source, perhaps combined with a
// row of Y.
struct GraphSend {
  enum class Other { kNone, kEdge, kTarget };

  Other other = Other::kNone;
  Input x;
  Input y;
  Input sources;
  Input targets;
  Output out;
  bool multiplies = false;
  Aggregation aggregation;
  Ints out_size;

  void Describe(Schema& s) {
    s.In("X", x).Alias("x");
    if (other != Other::kNone) s.In("Y", y).Alias("y");
    s.In("Src_index", sources).Alias("src_index");
    s.In("Dst_index", targets).Alias("dst_index");
    s.Out("Out", out).Alias("out");
    if (other != Other::kNone)
      s.Choice("message_op", multiplies, {"ADD", "MUL"});
    if (other == Other::kTarget) return;
    aggregation.Describe(s, "reduce_op");
    s.Attr("out_size", out_size).From({"Out_size"});
  }
  // The plan walks one row of the result, of X and of Y.
  compute::StridedLoop<3> Infer(InferContext& c) const {
    const TensorMeta& second = c[y ? y : x];
    const int64_t edges = c[sources].numel();
    Require(c[x].rank() > 0 && second.rank() > 0 &&
                c[targets].numel() == edges &&
                (other != Other::kEdge || second.dim(0) == edges),
            "the inputs must have rows, and agree on the number of edges");
    const Shape left = c[x].shape().Slice(1, c[x].rank());
    const Shape right = second.shape().Slice(1, second.rank());
    const Shape row = BroadcastShapes(left, right);
    Shape shape = row;
    shape.Insert(0, other == Other::kTarget                ? edges
                    : !out_size.empty() && out_size[0] > 0 ? out_size[0]
                                                           : c[x].dim(0));
    c.Set(out, c[x].dtype(), shape);
    return BroadcastLoop(row, left, right);
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    const auto row_of = [&](Input input, int64_t row) {
      return c.Read<T>(input) +
             CheckId(row, c[input].dim(0)) *
                 c[input].shape().Product(1, c[input].rank());
    };
    CountedVector<std::pair<int64_t, int64_t>> columns;
    walk.ForEach(0, walk.size(),
                 [&](const auto& at) { columns.emplace_back(at[1], at[2]); });
    const IndexList from = ReadIndices(c, sources);
    const IndexList to = ReadIndices(c, targets);
    IndexList rows = to;
    if (other == Other::kTarget) std::iota(rows.begin(), rows.end(), 0);
    const T* left = nullptr;
    const T* right = nullptr;
    aggregation.Run<T>(c, rows, out, [&](int64_t edge, int64_t column) {
      if (column == 0) {
        left = row_of(x, from[edge]);
        if (y) right = row_of(y, other == Other::kEdge ? edge : to[edge]);
      }
      const auto [i, j] = columns[column];
      return !y           ? left[i]
             : multiplies ? Multiply(left[i], right[j])
                          : Add(left[i], right[j]);
    });
  }
};

}  // namespace

void RegisterSend(OpRegistry& r) {
  using enum GraphSend::Other;
  r.Add(
      OpDef<GraphSend>(
          "graph_send_recv",
          "For each node, combines the rows of X at the sources of its edges.")
          .Kernels(kNumbers));
  r.Add(OpDef<GraphSend>(
            "graph_send_ue_recv",
            "The same, after adding or multiplying by the edge's row of Y.",
            {.other = kEdge})
            .Kernels(kNumbers));
  r.Add(OpDef<GraphSend>("graph_send_uv",
                         "For each edge, the row of X at its source plus or "
                         "times that of Y at its target.",
                         {.other = kTarget})
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "send_u_recv",
                .type = "graph_send_recv",
                .operands = {"X", "Src_index", "Dst_index", "out_size"},
                .results = {"Out", ""}});
  r.Add(PirForm{.name = "send_ue_recv",
                .type = "graph_send_ue_recv",
                .operands = {"X", "Y", "Src_index", "Dst_index", "out_size"},
                .results = {"Out", ""}});
  r.Add(PirForm{.name = "send_uv",
                .type = "graph_send_uv",
                .operands = {"X", "Y", "Src_index", "Dst_index"}});
}

}  // namespace paddle_ops
