// How UseInt8 turns a convolution or a matrix product into one of levels.

#ifndef PADDLE_OPS_OPERATORS_PASSES_INT8_PRODUCTS_H_
#define PADDLE_OPS_OPERATORS_PASSES_INT8_PRODUCTS_H_

#include "paddle_ops/framework/graph/rewriter.h"

namespace paddle_ops {

// Whether the node multiplies `floats` by weights of a shape that suits the
// int8 kernels.
bool CanMultiplyLevels(const Node& node, const Value& floats);

// Makes such a node read the levels `in`, which times `step` are its input. It
// notes a miss instead if the weights have no levels.
void MultiplyLevels(Rewriter& rewriter, Node& product, const Value& in,
                    float step, bool has_negatives);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_PASSES_INT8_PRODUCTS_H_
