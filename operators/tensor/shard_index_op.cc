#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct ShardIndex : ElementMap<ShardIndex> {
  int index_num = 0;
  int nshards = 1;
  int shard_id = 0;
  int ignore_value = -1;

  void Describe(Schema& s) {
    ElementMap::Describe(s);
    s.Attr("index_num", index_num);
    s.Attr("nshards", nshards);
    s.Attr("shard_id", shard_id);
    s.Attr("ignore_value", ignore_value);
  }
  void Bind(BindContext& /*c*/) const {
    Require(index_num > 0 && shard_id >= 0 && shard_id < nshards,
            "index_num must be positive, and shard_id below nshards");
  }
  int64_t Value(int64_t id) const {
    const int64_t size = (int64_t{index_num} + nshards - 1) / nshards;
    return CheckId(id, index_num) / size == shard_id ? id % size : ignore_value;
  }
};

}  // namespace

void RegisterShardIndex(OpRegistry& r) {
  r.Add(OpDef<ShardIndex>("shard_index",
                          "Each id's place in shard shard_id, or ignore_value "
                          "if it is in another.")
            .Kernels(Types<int32_t, int64_t>())
            .Gradient(NoGradient));

  r.Add(PirForm{.name = "shard_index"});
}

}  // namespace paddle_ops
