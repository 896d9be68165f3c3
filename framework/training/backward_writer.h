#ifndef PADDLE_OPS_FRAMEWORK_TRAINING_BACKWARD_WRITER_H_
#define PADDLE_OPS_FRAMEWORK_TRAINING_BACKWARD_WRITER_H_

// Writes the backward pass of one block.
//
// A loop or a branch pushes, on each run of its body, a flag and the values
// that the gradient reads. Its gradient is a loop that pops them.

#include <algorithm>
#include <map>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_ops/framework/training/gradient_flow.h"

namespace paddle_ops {

// Paddle's `op_role` attribute is a set of these bits.
inline constexpr int kBackwardRole = 1;
inline constexpr int kOptimizeRole = 2;
inline constexpr int kLossRole = 0x100;

inline bool HasRole(const OpDesc& op, int any_of) {
  return (op.Attr("op_role", 0) & any_of) != 0;
}

// An undeclared variable has only its name.
inline VarDesc Declaration(const BlockDesc& block, const std::string& name) {
  const auto found =
      std::find_if(block.vars.begin(), block.vars.end(),
                   [&](const VarDesc& var) { return var.name == name; });
  return found != block.vars.end() ? *found : VarDesc{name};
}

// With one term, a copy of a variable of any kind; with none, it clears.
inline OpDesc SumGrads(Strings terms, const std::string& total) {
  return {"sum_grads", {{"X", std::move(terms)}}, {{"Out", {total}}}};
}
inline OpDesc UnaryOp(const char* type, const std::string& from,
                      const std::string& to, AttrMap attrs = {}) {
  return {type, {{"X", {from}}}, {{"Out", {to}}}, std::move(attrs)};
}

// What the writers of one program share.
struct BackwardContext {
  BackwardContext(Program& edited, bool honours_stop_gradient);

  // `wanted`, or a name like it if that is taken. One that ends in @ gets a
  // number.
  std::string Fresh(const std::string& wanted);

  Program& program;
  GradientFlow flow;
  std::unordered_set<std::string> names;
};

// Not thread-safe.
class BackwardWriter {
 public:
  // A part of a variable's gradient.
  struct Partial {
    std::string name;
    // It is certain to hold a tensor.
    bool plain = true;
    // The backward operators that name it, if they may call it something else.
    size_t first = 0;
    size_t last = 0;
  };
  struct Result {
    // "" for a variable that nothing in `seeds` depends on.
    std::map<std::string, std::string> gradients;
    size_t forward_ops = 0;
  };

  // Appends the backward pass to `block`. `seeds` maps each result to the
  // variable that holds its gradient at the block's end, or to "" for ones.
  static Result Append(BackwardContext& context, int block,
                       const FlowBlock* outer, const Names& wrt,
                       const std::map<std::string, std::string>& seeds,
                       bool dense);

 private:
  BackwardWriter(BackwardContext& context, FlowBlock& flow,
                 BackwardWriter* outer);

  void WriteStep(size_t index);
  void WriteRule(const FlowStep& step);
  void WriteLoop(FlowStep& step);
  void WriteParallel(const FlowStep& step);
  // Puts the saves among the forward operators.
  void EditForward();

  void Emit(OpDesc op);
  // A new variable of the backward pass.
  std::string Declare(const std::string& wanted, const std::string& like,
                      bool plain);
  // A new stack, emptied before the forward pass.
  std::string DeclareStack(const std::string& hint);
  bool IsStable(const std::string& name, size_t position) const;
  // A variable that holds what `name` held before the step at `position`.
  std::string Saved(const std::string& name, size_t position);
  Strings TakePartials(const std::string& name);
  // Sums and forgets the parts of the gradient of the value at `position`.
  Partial Take(const std::string& name, size_t position, bool filled,
               bool dense);

  BackwardContext& context_;
  FlowBlock& flow_;
  BackwardWriter* outer_;  // Null unless it is a loop's or a branch's.
  size_t position_ = 0;
  std::map<std::string, std::vector<size_t>> writers_;
  std::map<std::string, std::vector<Partial>> partials_;
  // By name and next write.
  std::map<std::pair<std::string, size_t>, std::string> saved_;
  // Names that only the first value of a variable of `wrt` may take.
  Names reserved_;
  std::multimap<size_t, OpDesc> saves_;
  std::map<std::string, VarDesc> vars_;
  std::vector<OpDesc> ops_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_TRAINING_BACKWARD_WRITER_H_
