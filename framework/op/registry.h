#ifndef PADDLE_OPS_FRAMEWORK_OP_REGISTRY_H_
#define PADDLE_OPS_FRAMEWORK_OP_REGISTRY_H_

#include <memory>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/op/op_def.h"
#include "paddle_ops/framework/op/pir_form.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

struct Kernel;
class PassManager;
class Rewriter;

// A rewrite that runs before products are fused, and again after the layout
// pass; see docs/adding-a-fusion.md. The name is borrowed.
struct Fusion {
  std::string_view name;
  void (*run)(Rewriter&) = nullptr;
};

// Operator types by name, with their kernels and PIR forms, and the passes.
// Thread-safe. What it returns lives as long as it does.
class PADDLE_OPS_API OpRegistry {
 public:
  // The registry that programs use. It starts with every built-in operator.
  static OpRegistry& Global();

  OpRegistry();
  ~OpRegistry();

  // The operators that are added next are from this file. It is borrowed.
  void BeginSource(std::string_view source);
  // Throws if the type is taken.
  void Add(const OpInfo& info);
  template <class Op>
  void Add(const OpDef<Op>& def) {
    Add(def.info());
  }

  // Throws if the type is not here yet, if it has another struct, or if it has
  // one of these kernels already. Compiled programs keep the kernels they have.
  void Add(const KernelSet& kernels);
  // Throws if the name is taken, or if the type is not here yet.
  void Add(PirForm form);
  void Add(const Fusion& fusion);
  // The function runs the passes that optimise a program, in their order.
  using Pipeline = void (*)(PassManager&);
  void SetPipeline(Pipeline pipeline);

  // Null if there is no such type.
  const OpInfo* Find(std::string_view type) const;
  // Those of every back end, in the order in which they were added.
  std::vector<const Kernel*> KernelsOf(const OpInfo& op) const;
  const PirForm* FindPirForm(std::string_view name) const;
  std::vector<const PirForm*> ListPirForms() const;
  std::vector<Fusion> fusions() const;
  Pipeline pipeline() const;
  // What the operator runs as. Throws kUnsupported if its type is not here.
  const OpInfo& Resolve(const OpDesc& op) const;
  // The plain operators that `op` stands for, which is usually itself alone.
  std::vector<OpDesc> Expand(OpDesc op) const;
  // Replaces each of the program's operators in that way.
  void Expand(Program& program) const;
  // By ascending type.
  std::vector<const OpInfo*> List() const;
  // The program's operator types that are not here, in ascending order.
  Strings Unsupported(const Program& program) const;

 private:
  struct Tables;

  std::unique_ptr<Tables> tables_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_REGISTRY_H_
