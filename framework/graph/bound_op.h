#ifndef PADDLE_OPS_FRAMEWORK_GRAPH_BOUND_OP_H_
#define PADDLE_OPS_FRAMEWORK_GRAPH_BOUND_OP_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops {

struct ReplacedOps;

// An operator struct filled in from an OpDesc, and what its handles refer to.
struct BoundOp {
  struct In {
    std::string name;
    std::string_view slot;
    bool meta_only = false;
    bool on_host = false;
  };
  struct Out {
    std::string name;
    std::string_view slot;
    std::vector<int> reusable_inputs;
    bool dynamic = false;
  };
  // An attribute that takes the elements of `inputs` at run time.
  struct TensorAttr {
    std::string_view name;
    size_t field_offset = 0;
    decltype(Schema::AttrField::read) read = nullptr;
    std::vector<int> inputs;
  };
  struct Block {
    int index = 0;
    bool concurrent = false;
    Strings private_names;
  };

  // Whether that input gives its elements to one of `tensor_attrs`.
  bool IsAttrInput(size_t index) const;
  // Whether the host reads that input's elements, wherever the operator runs.
  bool IsReadOnHost(size_t index) const {
    return inputs[index].on_host || IsAttrInput(index);
  }

  const OpInfo* info = nullptr;
  std::shared_ptr<void> op;
  // Those of tensor_attrs come last.
  std::vector<In> inputs;
  std::vector<Out> outputs;
  std::vector<TensorAttr> tensor_attrs;
  std::vector<Block> blocks;
  bool has_kernels = false;
  // What runs in its place for inputs that it does not take, or null.
  std::shared_ptr<const ReplacedOps> fallback;
};

// The operators that a fused one stands for. They name their tensors by index.
// The first of those are the fused operator's inputs.
struct ReplacedOps {
  struct Op {
    BoundOp bound;
    std::vector<int> inputs;
    std::vector<int> outputs;
  };

  std::vector<Op> ops;
  // By index. Only constants have a value here.
  std::vector<Tensor> tensors;
  // By output of the fused operator.
  std::vector<int> results;
};

// What binding needs to know of the program.
struct BindEnvironment {
  int64_t program_version;
  // Null if no block declares it.
  FunctionRef<const VarDesc*(const std::string&)> declared;
  FunctionRef<bool(const std::string&)> is_read;
  // By block. If it is not given, no block writes anything.
  std::function<bool(int, const std::string&)> is_written_in;
};

// Binds `desc`, whose type must be registered, and rewrites it to the one form
// that passes see: no aliases, no slots or attributes that the schema ignores,
// and every tensor-valued attribute as Attribute::FromVariables.
BoundOp BindOp(OpDesc& desc, const BindEnvironment& environment);

// Appends the tensor's elements to the numbers of `attribute`.
void AppendElements(const Tensor& tensor, Attribute& attribute);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_GRAPH_BOUND_OP_H_
