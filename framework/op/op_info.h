// What the registry keeps. This header is not installed, so it may change
// freely.

#ifndef PADDLE_OPS_FRAMEWORK_OP_OP_INFO_H_
#define PADDLE_OPS_FRAMEWORK_OP_OP_INFO_H_

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "paddle_ops/framework/op/registry.h"

namespace paddle_ops {

// Notes that something has run, so that the tests can find what never does.
// Thread-safe.
class RunMark {
 public:
  RunMark() = default;
  RunMark(const RunMark& /*other*/) {}

  void Set() const {
    if (!is_set()) is_set_.store(true, std::memory_order_relaxed);
  }
  bool is_set() const { return is_set_.load(std::memory_order_relaxed); }

 private:
  mutable std::atomic<bool> is_set_ = false;
};

// One entry of the kernel registry. Immutable once registered.
struct Kernel {
  bool is_on_host() const {
    return back_end == BackEndKind::kCpu || back_end == BackEndKind::kOneDnn;
  }

  BackEndKind back_end = BackEndKind::kCpu;
  DType dtype = DType::kUndefined;
  KernelFunction run = nullptr;
  KernelHooks hooks;
  RunMark has_run;
};

// One operator type, with its struct's type erased. Immutable once registered.
// OpDef says what the fields mean.
struct OpInfo : internal::OpFunctions {
  struct TraitEntry {
    const std::type_info* type;
    internal::OpBuilder::TraitReader read;
  };

  // Nothing if the operator, bound as `op`, lacks the trait.
  template <class Trait>
  std::optional<Trait> As(const void* op) const {
    std::optional<Trait> result;
    for (const TraitEntry& trait : traits) {
      if (*trait.type == typeid(Trait)) trait.read(op, &result);
    }
    return result;
  }

  // Whether the global registry has that kernel, or the CUDA module would add
  // it.
  bool HasKernel(BackEndKind back_end, DType dtype) const;

  std::string type;
  std::string summary;
  // A built-in operator's file, from operators/ on, and empty for others.
  std::string_view source;
  std::string runs_as;
  bool (*runs_as_if)(const OpDesc&) = nullptr;
  // These come from its own Run(); OpRegistry::KernelsOf() lists all.
  std::vector<Kernel> own_kernels;
  std::vector<DType> cuda_module_dtypes;
  std::vector<TraitEntry> traits;
  GradientRule gradient = nullptr;
  ExpansionRule expansion = nullptr;
  bool has_side_effects = false;
  bool prefers_device = false;
  bool is_gradient = false;
  bool internal = false;
  // It is set where it runs with no kernel, or is expanded or renamed.
  RunMark has_run;
};

PADDLE_OPS_API std::string_view BackEndName(BackEndKind back_end);
// The back end whose kernels a place runs by default.
BackEndKind BackEndOf(PlaceKind kind);
// Adds the kernels of the back end's module, if it has one, to the global
// registry, once. Throws kUnavailable with the cause. Thread-safe.
void LoadKernelModule(BackEndKind back_end);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_OP_INFO_H_
