#ifndef PADDLE_OPS_OPERATORS_NN_ONEDNN_MARK_H_
#define PADDLE_OPS_OPERATORS_NN_ONEDNN_MARK_H_

#include <optional>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// The attributes by which a file sends an operator to Paddle's oneDNN kernel.
// An operator has them if that kernel's result differs from the plain one's.
struct OneDnnMark {
  void Describe(Schema& s) {
    s.Attr("use_mkldnn", use_mkldnn);
    s.Attr("use_onednn", use_onednn);
  }
  bool Applies(DType dtype) const {
    return (use_mkldnn || use_onednn) && dtype == DType::kFloat32;
  }

  // A narrower dtype would lose the mark's meaning.
  std::optional<traits::KeepsRange> KeepsRange() const {
    return When(!Applies(DType::kFloat32), traits::KeepsRange());
  }

  bool use_mkldnn = false;
  bool use_onednn = false;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_NN_ONEDNN_MARK_H_
