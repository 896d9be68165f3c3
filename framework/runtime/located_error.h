#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_LOCATED_ERROR_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_LOCATED_ERROR_H_

#include <cstddef>
#include <string>

#include "paddle_ops/framework/graph/bound_op.h"
#include "paddle_ops/platform/error.h"

namespace paddle_ops {

// An Error that names its operator, so that enclosing blocks pass it on.
// Immutable.
class LocatedError : public Error {
 public:
  // describe_input(i) says what input i of `bound` holds, or is empty.
  LocatedError(const Error& cause, int block, int index, const BoundOp& bound,
               FunctionRef<std::string(size_t)> describe_input);

  const Error& cause() const { return cause_; }
  int block() const { return block_; }
  int index() const { return index_; }
  // Whether the step still is the file's operator, on the file's variables.
  bool IsAbout(const BoundOp& bound) const { return op_ == bound.op.get(); }

 private:
  Error cause_;
  int block_;
  int index_;
  const void* op_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_LOCATED_ERROR_H_
