// The passes that know operators, by their traits.

#ifndef PADDLE_OPS_OPERATORS_PASSES_PASSES_H_
#define PADDLE_OPS_OPERATORS_PASSES_PASSES_H_

#include <optional>
#include <string>
#include <unordered_set>

#include "paddle_ops/framework/graph/rewriter.h"

namespace paddle_ops {

using ValueSet = std::unordered_set<const Value*>;

// These two let a model run at all, so they also run unoptimised. The first
// computes in float32 what has no float16 or bfloat16 kernel, and stays in
// float32 from there. The second reads levels that are stored as int8.
void WidenHalves(Rewriter& rewriter);
void WidenStoredLevels(Rewriter& rewriter);
bool HasHalves(const Rewriter& rewriter);

// Makes a temporary of each scale that a quantiser measures on every run. Files
// store those, which would keep the weights' quantisers from being folded.
void LocalizeScales(Rewriter& rewriter);
// Replaces the quantisers that have constant scales.
void FoldQuantization(Rewriter& rewriter);
// Joins each @requantize with its neighbours, activations and sums of images.
void MergeRequantizers(Rewriter& rewriter);
void UseInt8(Rewriter& rewriter);
void UseBfloat16(Rewriter& rewriter);
// For a device, and a precision other than float32.
void NarrowFloats(Rewriter& rewriter);
// The results that can never hold a negative number.
ValueSet FindNonNegatives(Rewriter& rewriter);

// Removes copies, and merges pairs of transposes.
void Simplify(Rewriter& rewriter);
// Folds batch norm, bias, residual and activation into convolutions and
// products with constant weights. On the CPU, each convolution then writes an
// NHWC copy, which a transpose restores.
void FuseProducts(Rewriter& rewriter);
// Moves those transposes past every operator that has Image() slots.
void MoveToNhwc(Rewriter& rewriter);
void MoveNodeToNhwc(Rewriter& rewriter, Node& node);

// Takes the mean of an image before a 1x1 convolution that widens it, and not
// after. The wide image is then not needed whole, as for squeeze-and-excite.
void PoolBeforeWidening(Rewriter& rewriter);
// Lets each @attention read through the reshapes, transposes and slices that
// only it uses.
void ReadThroughViews(Rewriter& rewriter);
// The dims of a reshape, or nothing for another node or for null.
std::optional<Ints> ReshapedDims(const Node* node);
// Makes one product of those that project one input for one @attention.
void MergeProjections(Rewriter& rewriter);
void FuseResidualNorms(Rewriter& rewriter);
// Gives room to grow to the keys and values that a loop appends to.
void GrowCachesInPlace(Rewriter& rewriter);
// The values that every iteration of their loop would compute the same.
using Invariants = ValueSet;
Invariants FindLoopInvariants(Rewriter& rewriter);
inline bool IsInvariant(const Invariants& invariants, const Node& node) {
  return !node.outputs.empty() && invariants.contains(node.outputs[0]);
}
// Makes neighbours of the nodes that can run in bands and feed each other.
void GatherBandSteps(Rewriter& rewriter);

// These add the operators of operators/schedule, so they come last. A later one
// may go inside an earlier one.
void ScheduleLoopInvariants(Rewriter& rewriter);
// It takes the nodes from the first convolution of an input, for as long as
// each sample is computed apart.
void ScheduleBatchParts(Rewriter& rewriter);
void ScheduleBandSteps(Rewriter& rewriter);
// Gives each run of at least `least` neighbours that `belongs` accepts, and
// that have one owner, to a schedule of this type.
void EncloseRuns(Rewriter& rewriter, const std::string& type, size_t least,
                 FunctionRef<bool(const Node&)> belongs);

// Null unless there is a value, and it is a float32 constant.
inline const Tensor* FloatConstant(const Value* value) {
  const Tensor* tensor = value != nullptr ? value->constant() : nullptr;
  return tensor != nullptr && tensor->dtype() == DType::kFloat32 ? tensor
                                                                 : nullptr;
}

// The axes of the transposes between the two layouts.
inline Ints ToNchw() { return {0, 3, 1, 2}; }
inline Ints ToNhwc() { return {0, 2, 3, 1}; }

inline OpDesc TransposeOp(const std::string& from, const std::string& to,
                          const Ints& axes) {
  return {"transpose2", {{"X", {from}}}, {{"Out", {to}}}, {{"axis", axes}}};
}
// The name of a new variable for the NHWC copy of `original`.
std::string NewNhwcCopy(Graph& graph, const Node& user,
                        const std::string& original);
// The NHWC copy that `value` is transposed from, if `reader` may read that
// instead.
Value* FindNhwcCopy(const Value& value, const Node& reader);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_PASSES_PASSES_H_
