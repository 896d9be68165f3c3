#include <algorithm>
#include <string>
#include <vector>

#include "paddle_pass_builder.h"

namespace paddle {

void PassStrategy::InsertPass(size_t index, const std::string& name) {
  passes_.insert(passes_.begin() + std::min(index, passes_.size()), name);
}

void PassStrategy::DeletePass(const std::string& name) {
  // The name may be one of the list's own strings.
  std::erase(passes_, std::string(name));
}

void PassStrategy::DeletePass(size_t index) {
  if (index < passes_.size()) passes_.erase(passes_.begin() + index);
}

}  // namespace paddle
