#include "paddle_ops/framework/core/scope.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace paddle_ops {

Scope& Scope::root() {
  Scope* scope = this;
  while (scope->parent_ != nullptr) scope = scope->parent_;
  return *scope;
}

Scope& Scope::NewChild() {
  return *children_.emplace_back(std::make_unique<Scope>(this));
}

Variable& Scope::Var(std::string_view name) {
  Variable* variable = FindLocalVar(name);
  return variable != nullptr ? *variable : variables_[std::string(name)];
}

Variable* Scope::FindLocalVar(std::string_view name) {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : &found->second;
}

Variable* Scope::FindVar(std::string_view name) {
  for (Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (Variable* variable = scope->FindLocalVar(name)) return variable;
  }
  return nullptr;
}

const Variable& Scope::Get(std::string_view name) {
  const Variable* variable = FindVar(name);
  if (variable == nullptr || !variable->has_value())
    Fail(ErrorCode::kNotFound, "variable '", name, "' has no value");
  return *variable;
}

std::vector<std::string> Scope::LocalNames() const {
  std::vector<std::string> names;
  names.reserve(variables_.size());
  for (const auto& [name, variable] : variables_) names.push_back(name);
  return names;
}

}  // namespace paddle_ops
