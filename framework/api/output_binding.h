#ifndef PADDLE_OPS_FRAMEWORK_API_OUTPUT_BINDING_H_
#define PADDLE_OPS_FRAMEWORK_API_OUTPUT_BINDING_H_

#include <cstddef>
#include <span>
#include <string>

#include "paddle_ops/framework/core/variable.h"

namespace paddle_ops {

// The host's memory for one output, which it borrows. Not thread-safe.
class OutputBinding {
 public:
  OutputBinding() = default;
  OutputBinding(void* data, size_t bytes, bool is_on_device)
      : data_(static_cast<std::byte*>(data)),
        bytes_(bytes),
        is_on_device_(is_on_device) {}

  bool is_on_device() const { return is_on_device_; }
  bool Overlaps(const OutputBinding& other) const {
    return Overlaps(other.data_, other.bytes_);
  }
  // Before a run, lets the kernel that writes `output` use the memory, unless
  // it would overwrite an input. Nothing else may keep that tensor.
  void Lend(Variable& output, std::span<const Variable> inputs) const;
  // After the run, whether it failed or not, makes sure that no later run
  // writes the memory through `output`.
  void EndLoan(Variable& output) const;
  // Copies the elements unless they are there already. A copy to the device is
  // only queued on `stream`.
  void Fill(const Variable& output, const std::string& name,
            StreamDevice* stream) const;

 private:
  bool Overlaps(const void* data, size_t bytes) const;

  std::byte* data_ = nullptr;
  size_t bytes_ = 0;
  bool is_on_device_ = false;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_OUTPUT_BINDING_H_
