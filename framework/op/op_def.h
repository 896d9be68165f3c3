// Turns an operator struct into what the registry keeps; see
// docs/adding-an-operator.md.

#ifndef PADDLE_OPS_FRAMEWORK_OP_OP_DEF_H_
#define PADDLE_OPS_FRAMEWORK_OP_OP_DEF_H_

#include <any>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op/kernel_def.h"
#include "paddle_ops/framework/op/schema.h"
#include "paddle_ops/framework/op/scope_context.h"
#include "paddle_ops/framework/op/traits.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

struct OpInfo;
class ScheduleContext;

// Returns the operators that compute a forward operator's input gradients.
using GradientRule = std::vector<OpDesc> (*)(const OpDesc& forward);
// Returns the plain operators that a fused one stands for, or none if it is
// plain as it is.
using ExpansionRule = std::vector<OpDesc> (*)(const OpDesc& fused);

inline std::string GradName(std::string_view name) {
  return StrCat(name, "@GRAD");
}

// The rule of most operators: one `<type>_grad` with the same attributes, whose
// slots are connected by their names. `X` and `Out` are the operator's own, and
// `X@GRAD` and `Out@GRAD` their gradients.
PADDLE_OPS_API std::vector<OpDesc> ByGradOperator(const OpDesc& forward);
// The rule of an operator whose results are integers or bools, or are random.
PADDLE_OPS_API std::vector<OpDesc> NoGradient(const OpDesc& forward);

namespace internal {

// The functions of an operator struct, with its type erased.
struct OpFunctions {
  const std::type_info* op_type = nullptr;
  const std::type_info* plan_type = nullptr;
  std::shared_ptr<const void> prototype;
  std::shared_ptr<void> (*clone)(const void* op) = nullptr;
  void (*describe)(void* op, Schema&) = nullptr;
  // Each of these is null if the struct lacks the function.
  void (*bind)(void* op, BindContext&) = nullptr;
  void (*prepare)(void* op, PrepareContext&) = nullptr;
  bool (*takes)(const void* op, const InferContext&) = nullptr;
  void (*infer)(const void* op, InferContext&, std::any& plan) = nullptr;
  void (*run_on_variables)(const void* op, ScopeContext&) = nullptr;
  void (*run_schedule)(const void* op, ScheduleContext&) = nullptr;
};

// The part of OpDef that does not depend on the struct. Copies are independent.
class PADDLE_OPS_API OpBuilder {
 public:
  enum class Flag { kSideEffects, kPrefersDevice, kGradient, kInternal };
  // `result` points at a std::optional of the trait.
  using TraitReader = void (*)(const void* op, void* result);

  // Registration runs once, and this has its callers compiled for size.
  [[gnu::cold]] OpBuilder(std::string_view type, std::string_view summary,
                          OpFunctions functions);
  OpBuilder(const OpBuilder& other);
  OpBuilder& operator=(const OpBuilder&) = delete;
  ~OpBuilder();

  const std::string& type() const;
  const OpInfo& info() const { return *info_; }

  void AddKernel(DType dtype, KernelFunction run);
  void ShareWithDevices(DType dtype);
  void DeclareCudaKernel(DType dtype);
  void AddTrait(const std::type_info& type, TraitReader read);
  void Set(Flag flag);
  void SetGradient(GradientRule rule);
  void SetExpansion(ExpansionRule rule);
  void SetRunsAs(std::string_view type, bool (*condition)(const OpDesc&));

 private:
  OpInfo* info_;  // It is owned, and its layout is the library's secret.
};

}  // namespace internal

template <class Op>
class OpDef {
 public:
  OpDef(std::string_view type, std::string_view summary, Op prototype = {})
      : builder_(type, summary, Functions(std::move(prototype))) {}

  // Run<T>() is the CPU kernel for each of these element types.
  template <class... T>
  OpDef& Kernels(Types<T...> /*types*/) {
    (builder_.AddKernel(kDTypeOf<T>, RunTyped<T>), ...);
    return *this;
  }
  // One Run() that is not a template is the CPU kernel for all of these.
  template <class... T>
  OpDef& SharedKernel(Types<T...> /*types*/) {
    for (const DType dtype : {kDTypeOf<T>...}) SharedKernel(dtype);
    return *this;
  }
  OpDef& SharedKernel(DType dtype) {
    builder_.AddKernel(dtype, RunUntyped);
    return *this;
  }
  OpDef& AnyDType() {
    return SharedKernel(kStoredTypes).SharedKernel(kComplexes);
  }
  // The CPU kernels of these types touch elements only through c.device(), so
  // they serve every device too.
  template <class... T>
  OpDef& AlsoOnDevice(Types<T...> /*types*/) {
    for (const DType dtype : {kDTypeOf<T>...}) builder_.ShareWithDevices(dtype);
    return *this;
  }
  OpDef& AnyDTypeAndPlace() { return AnyDType().AlsoOnDevice(kStoredTypes); }
  // The CUDA module has kernels for these types. That lets a program be placed
  // without the module.
  template <class... T>
  OpDef& InCudaModule(Types<T...> /*types*/) {
    for (const DType dtype : {kDTypeOf<T>...})
      builder_.DeclareCudaKernel(dtype);
    return *this;
  }
  // It goes to a device even if that takes more copies.
  OpDef& PrefersDevice() { return Set(Flag::kPrefersDevice); }

  OpDef& Gradient(GradientRule rule) {
    builder_.SetGradient(rule);
    return *this;
  }
  // It is part of a backward pass.
  OpDef& IsGradient() { return Set(Flag::kGradient); }
  // The function, which captures nothing, takes the bound struct and returns a
  // std::optional of a trait; see traits.h.
  template <class Function>
  OpDef& Trait(Function /*function*/) {
    using Result = std::invoke_result_t<Function, const Op&>;
    builder_.AddTrait(typeid(typename Result::value_type),
                      [](const void* op, void* result) {
                        *static_cast<Result*>(result) = Function()(Self(op));
                      });
    return *this;
  }
  OpDef& Expands(ExpansionRule rule) {
    builder_.SetExpansion(rule);
    return *this;
  }
  // No pass removes it, or moves work across it.
  OpDef& SideEffects() { return Set(Flag::kSideEffects); }
  // A file's operator becomes one of that type, if the condition holds.
  OpDef& RunsAs(std::string_view type,
                bool (*condition)(const OpDesc&) = nullptr) {
    builder_.SetRunsAs(type, condition);
    return *this;
  }
  // Only passes make it. Its type starts with '@', which no file may use.
  OpDef& Internal() { return Set(Flag::kInternal); }

  const std::string& type() const { return builder_.type(); }
  const OpInfo& info() const { return builder_.info(); }

 private:
  using Flag = internal::OpBuilder::Flag;

  static const Op& Self(const void* op) { return *static_cast<const Op*>(op); }

  [[gnu::cold]] static internal::OpFunctions Functions(Op prototype) {
    internal::OpFunctions f;
    f.op_type = &typeid(Op);
    f.prototype = std::make_shared<const Op>(std::move(prototype));
    f.clone = [](const void* op) -> std::shared_ptr<void> {
      return std::make_shared<Op>(Self(op));
    };
    f.describe = [](void* op, Schema& s) { static_cast<Op*>(op)->Describe(s); };
    if constexpr (requires { &Op::Bind; })
      f.bind = [](void* op, BindContext& c) { static_cast<Op*>(op)->Bind(c); };
    if constexpr (requires { &Op::Prepare; }) {
      f.prepare = [](void* op, PrepareContext& c) {
        static_cast<Op*>(op)->Prepare(c);
      };
    }
    if constexpr (requires { &Op::Takes; }) {
      f.takes = [](const void* op, const InferContext& c) {
        return Self(op).Takes(c);
      };
    }
    if constexpr (requires { &Op::Infer; }) {
      f.infer = Infer;
      f.plan_type = &typeid(PlanOf<Op>);
    }
    if constexpr (requires(const Op& op, ScopeContext& c) { op.Run(c); }) {
      f.run_on_variables = [](const void* op, ScopeContext& c) {
        Self(op).Run(c);
      };
    }
    if constexpr (requires { &Op::Schedule; }) {
      f.run_schedule = [](const void* op, ScheduleContext& c) {
        Self(op).Schedule(c);
      };
    }
    return f;
  }

  OpDef& Set(Flag flag) {
    builder_.Set(flag);
    return *this;
  }

  static void Infer(const void* op, InferContext& c,
                    [[maybe_unused]] std::any& plan) {
    using Plan = PlanOf<Op>;
    if constexpr (std::is_void_v<Plan>) {
      Self(op).Infer(c);
    } else if (Plan* old = std::any_cast<Plan>(&plan)) {
      *old = Self(op).Infer(c);
    } else {
      plan = Self(op).Infer(c);
    }
  }
  template <class T>
  static void RunTyped(const void* /*kernel*/, const void* op,
                       [[maybe_unused]] const std::any& plan,
                       KernelContext& c) {
    if constexpr (std::is_void_v<PlanOf<Op>>) {
      Self(op).template Run<T>(c);
    } else {
      Self(op).template Run<T>(c, *std::any_cast<PlanOf<Op>>(&plan));
    }
  }
  static void RunUntyped(const void* /*kernel*/, const void* op,
                         [[maybe_unused]] const std::any& plan,
                         KernelContext& c) {
    if constexpr (std::is_void_v<PlanOf<Op>>) {
      Self(op).Run(c);
    } else {
      Self(op).Run(c, *std::any_cast<PlanOf<Op>>(&plan));
    }
  }

  internal::OpBuilder builder_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_OP_DEF_H_
