#include "paddle_ops/operators/sequence/lod_reset_op.h"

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
    s.In("Y", y).Optional().OnHost();
    s.Out("Out", out).Dynamic();
    s.Attr("target_lod", target_lod);
    s.Attr("append", append);
  }
  TensorMeta WithOffsets(TensorMeta meta, Ints offsets) const {
    Lod lod = append ? meta.lod() : Lod();
    lod.push_back(std::move(offsets));
    meta.set_lod(std::move(lod));
    return meta;
  }
  LodResetPlan Infer(InferContext& c) const {
    if (y && c[y].lod().empty()) return {};
    TensorMeta meta = y ? c[x] : WithOffsets(c[x], target_lod);
    if (y) meta.set_lod(c[y].lod());
    c.Set(out, meta);
    return {meta};
  }
  void Run(KernelContext& c, const LodResetPlan& plan) const {
    c.Resize(out, plan.result ? *plan.result
                              : WithOffsets(c[x], c.Values<int64_t>(y)));
    c.device().Copy(c.WriteBytes(out), c.ReadBytes(x), c[x].bytes());
  }
};

}  // namespace

void RegisterLodReset(OpRegistry& r) {
  r.Add(
      OpDef<LodReset>(
          "lod_reset",
          "X with the LoD of Y, or with offsets from Y's values or target_lod.")
          .AnyDType()
          .InCudaModule(kStoredTypes));
}

}  // namespace paddle_ops
