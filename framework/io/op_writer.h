#ifndef PADDLE_OPS_FRAMEWORK_IO_OP_WRITER_H_
#define PADDLE_OPS_FRAMEWORK_IO_OP_WRITER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// Adds variables and operators to a program, which it borrows. It is not
// thread-safe.
class OpWriter {
 public:
  // `emit` is given each operator that a method here makes.
  OpWriter(Program& program, std::function<void(OpDesc)> emit);

  // Chooses the block that declares new variables.
  void Enter(int block) { block_ = block; }
  // Its dtype and dims are unknown if no block declares it.
  VarDesc Declared(const std::string& name) const;
  // Gives the variable a new name, and returns that.
  std::string Declare(VarDesc var);
  void Emit(OpDesc op) const { emit_(std::move(op)); }

  // These return the name of their result, which for the first is in `Out`.
  std::string Compute(OpDesc op, DType dtype, std::optional<Ints> dims);
  std::string Cast(const std::string& name, DType dtype);
  std::string Reshape(const std::string& name, const Ints& dims);

 private:
  Program& program_;
  std::function<void(OpDesc)> emit_;
  std::unordered_map<std::string, VarDesc> declared_;
  int block_ = 0;
  int64_t name_count_ = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_OP_WRITER_H_
