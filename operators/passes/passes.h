// The rewrites that name operators.

#ifndef PADDLE_OPS_OPERATORS_PASSES_PASSES_H_
#define PADDLE_OPS_OPERATORS_PASSES_PASSES_H_

#include <optional>
#include <string>

#include "paddle_ops/framework/transform/rewriter.h"

namespace paddle_ops {

// Removes copies, identities and pairs of transposes, and factors x + x * gate.
void Simplify(Rewriter& rewriter);
// Folds batch norm, bias, residual and activation into convolutions and
// products with constant weights. Each convolution is then followed by a
// transpose from channels-last.
void FuseProducts(Rewriter& rewriter);
// Moves those transposes past every operator that works in either layout.
void SinkTransposes(Rewriter& rewriter);
void SinkTransposesPast(Rewriter& rewriter, Node& node);

// The same for the operators of training, and for convolutions whose filters
// change.
void SinkTransposesPastTraining(Rewriter& rewriter, Node& node);

// Takes the mean of an image before a 1x1 convolution that widens it, and not
// after. The wide image is then not needed whole, as for squeeze-and-excite.
void PoolBeforeWidening(Rewriter& rewriter);
// Sets Value::is_loop_invariant afresh.
void MarkLoopInvariants(Rewriter& rewriter);
// Sets Node::by_band, and makes neighbours of such nodes that feed each other.
void MarkBandSteps(Rewriter& rewriter);
// Sets Node::by_sample, from the first convolution of an input for as long as
// each sample is computed apart.
void MarkSampleSteps(Rewriter& rewriter);

// For an operator on images, the attribute that names their layout; otherwise
// "".
std::string_view LayoutAttr(const std::string& type);
// The `axis` attributes of the transposes.
inline Ints ToChannelsFirst() { return {0, 3, 1, 2}; }
inline Ints ToChannelsLast() { return {0, 2, 3, 1}; }

inline OpDesc TransposeOp(const std::string& from, const std::string& to,
                          const Ints& axes) {
  return {"transpose2", {{"X", {from}}}, {{"Out", {to}}}, {{"axis", axes}}};
}
// Null unless the node is a transpose with constant axes.
std::optional<Ints> TransposeAxes(const Node* node);
// The name of a new variable for the channels-last form of `original`.
std::string NewTwin(Graph& graph, const Node& user,
                    const std::string& original);
// The channels-last value that `value` is transposed from, if `reader` may read
// that instead. It has rank 4.
Value* ChannelsLastTwin(const Value& value, const Node& reader);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_PASSES_PASSES_H_
