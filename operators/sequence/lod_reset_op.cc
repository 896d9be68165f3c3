#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct LodReset {
  Input x;
  Input y;
  Output out;
  Ints target_lod;
  bool append = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y).Optional();
    s.Out("Out", out);
    s.Attr("target_lod", target_lod);
    s.Attr("append", append);
  }
  // The result shares the elements of X, on whichever place they are.
  void Run(ScopeContext& c) const {
    Tensor result = c.Read(x).Get<Tensor>();
    Lod lod = append ? result.lod() : Lod();
    if (!y) {
      lod.push_back(target_lod);
    } else if (const auto& given = c.Read(y).Get<Tensor>();
               given.lod().empty()) {
      lod.push_back(given.ToHost().ToVector<int64_t>());
    } else {
      lod = given.lod();
    }
    result.set_lod(std::move(lod));
    c.Update(out, [&](Variable& variable) { variable = std::move(result); });
  }
};

}  // namespace

void RegisterLodReset(OpRegistry& r) {
  r.Add(OpDef<LodReset>(
      "lod_reset",
      "X with the LoD of Y, or with offsets from Y's values or target_lod."));
}

}  // namespace paddle_ops
