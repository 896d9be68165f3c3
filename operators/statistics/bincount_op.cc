#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct Bincount {
  Input x;
  Input weights;
  Output out;
  int64_t minlength = 0;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Weights", weights).Optional();
    s.Out("Out", out).Dynamic();
    s.Attr("minlength", minlength);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 1, "X");
    Require(!weights || c[weights].shape() == c[x].shape(),
            "Weights must have the shape of X");
    Require(minlength >= 0, "minlength cannot be negative");
  }
  template <class Sum>
  void Tally(KernelContext& c, const IndexList& ids, int64_t length) const {
    c.Resize(out, {kDTypeOf<Sum>, {length}});
    Sum* to = c.Write<Sum>(out);
    std::fill_n(to, length, 0);
    const auto amounts =
        weights ? c.Values<Sum>(weights) : CountedVector<Sum>(ids.size(), 1);
    for (size_t i = 0; i < ids.size(); ++i) to[ids[i]] += amounts[i];
  }
  void Run(KernelContext& c) const {
    const IndexList ids = ReadIndices(c, x);
    int64_t length = minlength;
    for (const int64_t id : ids)
      length = std::max(length, CheckId(id, Shape::kMaxElements) + 1);
    if (!weights) return Tally<int64_t>(c, ids, length);
    if (c[weights].dtype() == DType::kFloat32)
      return Tally<float>(c, ids, length);
    Tally<double>(c, ids, length);
  }
};

}  // namespace

void RegisterBincount(OpRegistry& r) {
  r.Add(OpDef<Bincount>(
            "bincount",
            "How often each whole number occurs, or the sum of its Weights.")
            .SharedKernel(Types<int32_t, int64_t>()));

  r.Add(PirForm{.name = "bincount", .operands = {"X", "Weights", "minlength"}});
}

}  // namespace paddle_ops
