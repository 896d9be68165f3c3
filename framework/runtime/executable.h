// A compiled program: immutable, and shared by every thread that runs it.

#ifndef PADDLE_OPS_FRAMEWORK_RUNTIME_EXECUTABLE_H_
#define PADDLE_OPS_FRAMEWORK_RUNTIME_EXECUTABLE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/framework/graph/bound_op.h"
#include "paddle_ops/framework/graph/graph.h"
#include "paddle_ops/framework/graph/target.h"
#include "paddle_ops/framework/runtime/kernel_choice.h"

namespace paddle_ops {

// A variable as one block sees it. Steps name variables by slot index.
struct Slot {
  enum class Source : uint8_t { kLocal, kPersistable, kParent, kConstant };

  std::string name;
  Source source = Source::kLocal;
  int parent_slot = -1;
  // The value of a kConstant, or the first value of a kPersistable.
  std::shared_ptr<Variable> initial;
  int temporary = -1;   // Its index in CompiledBlock::temporaries, if any.
  bool shared = false;  // See Value::is_shared().
  bool kept = false;    // See Value::kept.
  // A local that keeps its value for the loop's next iteration.
  bool carried = false;
};

// A tensor that one kernel writes and only kernels of the same block read. It
// lives in the block's arena.
struct Temporary {
  int slot = 0;
  int first_step = 0;
  int last_step = 0;
  // Temporaries that die at first_step, and that the kernel may overwrite.
  std::vector<int> reusable;
  // Its room is in the device's arena.
  bool on_device = false;
};

struct CompiledBlock;

struct Step {
  struct Out {
    int slot = 0;
    int temporary = -1;
    // The kernel cannot write straight into the variable, because it is shared
    // or is also an input.
    bool detached = false;
    // It is an input that the kernel may overwrite.
    bool in_place = false;
    bool dynamic = false;
  };

  BoundOp bound;
  int index = 0;  // See Node::index.
  std::vector<int> inputs;
  std::vector<Out> outputs;
  bool has_shared_input = false;
  bool has_detached_output = false;
  bool on_device = false;
  bool frees_device_memory = false;
  // For a schedule: how many of the steps after it are its inline block.
  size_t inline_steps = 0;
  // In the order in which they are tried.
  std::vector<StepKernel> kernels;

  std::vector<int> dying;  // Temporaries whose last step this is.
  std::vector<CompiledBlock> blocks;
};

struct CompiledBlock {
  int index = 0;
  std::vector<Slot> slots;
  std::vector<Temporary> temporaries;
  std::vector<Step> steps;
};

// Packs or uploads weights, and turns names into slots. It empties the graph.
std::shared_ptr<const CompiledBlock> Compile(Graph& graph,
                                             const Target& target);

// The step of one pure node on its own: its inputs, then its outputs, are the
// block's slots. Every input that is not meta-only must be a constant.
CompiledBlock CompileAlone(const Node& node);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_RUNTIME_EXECUTABLE_H_
