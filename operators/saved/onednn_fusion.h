// The expansion rules of plain operators into which Paddle's oneDNN passes fuse
// others. They are thread-safe.

#ifndef PADDLE_OPS_OPERATORS_SAVED_ONEDNN_FUSION_H_
#define PADDLE_OPS_OPERATORS_SAVED_ONEDNN_FUSION_H_

#include <vector>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

std::vector<OpDesc> ExpandTransposedConv(const OpDesc& op);
std::vector<OpDesc> ExpandBatchNorm(const OpDesc& op);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_SAVED_ONEDNN_FUSION_H_
