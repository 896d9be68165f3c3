#ifndef PADDLE_OPS_FRAMEWORK_CORE_VALUE_QUEUE_H_
#define PADDLE_OPS_FRAMEWORK_CORE_VALUE_QUEUE_H_

#include <cstdint>
#include <vector>

#include "paddle_ops/framework/core/variable.h"

namespace paddle_ops {

// A channel's buffer. Scalars are packed, since what a transfer between two
// cores costs is the cache lines that it touches. Not thread-safe.
class ValueQueue {
 public:
  // It must be given values of this kind only.
  explicit ValueQueue(VarKind kind) : kind_(kind) {}

  int64_t size() const { return size_; }
  // Moves from `value`, unless it throws.
  void Push(Variable& value);
  void Pop(Variable& value);
  // In no order, among variables with no value. Scalars are not there.
  const std::vector<Variable>& variables() const { return variables_; }

 private:
  template <class T>
  T& Back(std::vector<T>& ring);
  template <class T>
  T& Front(std::vector<T>& ring);

  uint32_t head_ = 0;
  uint32_t size_ = 0;
  VarKind kind_;
  // One of these rings is used. Its size is zero or a power of two.
  std::vector<uint64_t> scalars_;
  std::vector<Variable> variables_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_VALUE_QUEUE_H_
