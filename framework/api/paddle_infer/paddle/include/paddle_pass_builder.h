#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PASS_BUILDER_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PASS_BUILDER_H_

// It is valid C++11.
#include <cstddef>
#include <string>
#include <vector>

#include "paddle_infer_declare.h"

namespace paddle {

// A list that starts empty. Our passes have other names, so editing it changes
// no predictor. A plain value; not thread-safe.
class PD_INFER_DECL PassStrategy {
 public:
  // An index past the end means the end.
  void InsertPass(size_t index, const std::string& name);
  void AppendPass(const std::string& name) { passes_.push_back(name); }
  // Both accept a pass that is not there.
  void DeletePass(const std::string& name);
  void DeletePass(size_t index);
  void ClearPasses() { passes_.clear(); }
  void SetPasses(const std::vector<std::string>& names) { passes_ = names; }
  const std::vector<std::string>& AllPasses() const { return passes_; }
  void TurnOnDebug() {}

 private:
  std::vector<std::string> passes_;
};

}  // namespace paddle

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_PASS_BUILDER_H_
