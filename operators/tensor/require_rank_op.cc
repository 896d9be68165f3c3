#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct RequireRank {
  Input x;
  int rank = 0;

  void Describe(Schema& s) {
    s.In("X", x).MetaOnly();
    s.Attr("rank", rank);
  }
  void Infer(InferContext& c) const {
    Require(c[x].rank() == rank, "the program declares rank ", rank,
            " for a tensor of rank ", c[x].rank());
  }
  void Run(KernelContext& /*c*/) const {}
};

}  // namespace

void RegisterRequireRank(OpRegistry& r) {
  r.Add(OpDef<RequireRank>("@require_rank",
                           "Fails unless X has the rank that a pass trusted.")
            .AnyDType()
            .SideEffects()
            .Internal());
}

}  // namespace paddle_ops
