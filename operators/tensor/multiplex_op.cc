#include <algorithm>
#include <cstddef>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct Multiplex {
  Inputs x;
  Input ids;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Ids", ids);
    s.Out("Out", out);
  }
  void Infer(InferContext& c) const {
    for (const Input choice : x) {
      c.RequireSameDType(x[0], choice);
      Require(c[choice].shape() == c[x[0]].shape() && c[choice].rank() > 0,
              "every X must have one shape, with rows");
    }
    Require(c[ids].numel() == c[x[0]].dim(0),
            "Ids must have one value for each row");
    c.Set(out, c[x[0]]);
  }
  void Run(KernelContext& c) const {
    const IndexList chosen = ReadIndices(c, ids);
    for (size_t row = 0; row < chosen.size(); ++row) {
      const size_t bytes = c[out].bytes() / chosen.size();
      std::copy_n(
          c.ReadBytes(x[CheckId(chosen[row], std::ssize(x))]) + row * bytes,
          bytes, c.WriteBytes(out) + row * bytes);
    }
  }
};

}  // namespace

void RegisterMultiplex(OpRegistry& r) {
  r.Add(
      OpDef<Multiplex>("multiplex", "Takes each row from the X that Ids names.")
          .AnyDType());

  r.Add(PirForm{.name = "multiplex", .operands = {"X", "Ids"}});
}

}  // namespace paddle_ops
