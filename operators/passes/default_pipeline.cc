#include "paddle_ops/framework/graph/pass_manager.h"
#include "paddle_ops/framework/transform/passes.h"
#include "paddle_ops/operators/passes/passes.h"

namespace paddle_ops {
namespace {

void RunDefaultPasses(PassManager& passes) {
  // Placement adds copies, which know nothing of the schedules.
  const bool on_cpu = !passes.rewriter().for_device();
  const bool infers = !passes.rewriter().has_gradients();
  const bool infers_on_cpu = on_cpu && infers;
  const bool optimizes = passes.rewriter().target().optimize;
  const Precision precision = passes.rewriter().target().precision;
  // Where halves are rounded must not depend on the option.
  if (optimizes || HasHalves(passes.rewriter()))
    passes.Run("split_overwrites", SplitOverwrites);
  if (infers) passes.Run("widen_halves", WidenHalves);
  if (infers) passes.Run("widen_stored_levels", WidenStoredLevels);
  if (!optimizes) return;

  if (infers) passes.Run("localize_scales", LocalizeScales);
  passes.Run("fold_constants", FoldConstants);
  if (infers) passes.Run("fold_quantization", FoldQuantization);
  passes.Run("remove_dead_code", RemoveDeadCode);
  passes.Run("simplify", Simplify);
  passes.RunFusions();

  passes.Run("fuse_products", FuseProducts);
  passes.Run("layout", MoveToNhwc);
  passes.Run("remove_dead_code", RemoveDeadCode);
  passes.Run("simplify", Simplify);
  passes.RunFusions();
  if (infers_on_cpu) {
    passes.Run("remove_dead_code", RemoveDeadCode);
    passes.Run("merge_requantizers", MergeRequantizers);
    passes.Run("use_int8", UseInt8);
    passes.Run("read_through_views", ReadThroughViews);
    passes.Run("merge_projections", MergeProjections);
    passes.Run("fuse_residual_norms", FuseResidualNorms);
    passes.Run("grow_caches_in_place", GrowCachesInPlace);
    passes.Run("pool_before_widening", PoolBeforeWidening);
    if (precision == Precision::kBfloat16)
      passes.Run("use_bfloat16", UseBfloat16);
  } else if (infers && precision != Precision::kFloat32) {
    passes.Run("narrow_floats", NarrowFloats);
  }
  passes.Run("remove_dead_code", RemoveDeadCode);
  if (infers_on_cpu) passes.Run("gather_bands", GatherBandSteps);
  if (on_cpu) passes.Run("schedule_invariants", ScheduleLoopInvariants);
  if (!infers_on_cpu) return;
  passes.Run("schedule_batch_parts", ScheduleBatchParts);
  passes.Run("schedule_bands", ScheduleBandSteps);
}

}  // namespace

void RegisterDefault(OpRegistry& r) { r.SetPipeline(RunDefaultPasses); }

}  // namespace paddle_ops
