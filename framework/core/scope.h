#ifndef PADDLE_OPS_FRAMEWORK_CORE_SCOPE_H_
#define PADDLE_OPS_FRAMEWORK_CORE_SCOPE_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/core/variable.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Named variables. Lookup climbs to the root; creation is local. A variable
// keeps its address for as long as its scope lives. Not thread-safe.
class PADDLE_OPS_API Scope {
 public:
  Scope() = default;
  // A child that the caller owns. `parent` must outlive it.
  explicit Scope(Scope* parent) : parent_(parent) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  Scope* parent() const { return parent_; }
  Scope& root();

  // A child that lives until DropChildren() or this scope's end.
  Scope& NewChild();
  void DropChildren() { children_.clear(); }
  size_t child_count() const { return children_.size(); }

  // This scope's variable of that name, made if need be.
  Variable& Var(std::string_view name);
  // Null if there is none.
  Variable* FindLocalVar(std::string_view name);
  Variable* FindVar(std::string_view name);
  // Throws kNotFound unless a variable of that name has a value.
  const Variable& Get(std::string_view name);
  // In ascending order.
  std::vector<std::string> LocalNames() const;

 private:
  Scope* parent_ = nullptr;
  std::map<std::string, Variable, std::less<>> variables_;
  std::vector<std::unique_ptr<Scope>> children_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_SCOPE_H_
