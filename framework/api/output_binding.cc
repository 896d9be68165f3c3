#include "paddle_ops/framework/api/output_binding.h"

#include <algorithm>
#include <cstdint>

namespace paddle_ops {

bool OutputBinding::Overlaps(const void* data, size_t bytes) const {
  const auto own = reinterpret_cast<uintptr_t>(data_);
  const auto other = reinterpret_cast<uintptr_t>(data);
  return data_ != nullptr && own < other + bytes && other < own + bytes_;
}

void OutputBinding::Lend(Variable& output,
                         std::span<const Variable> inputs) const {
  const auto is_in_the_way = [this](const Variable& input) {
    const auto* tensor = input.GetIf<Tensor>();
    return tensor != nullptr && Overlaps(tensor->raw_data(), tensor->bytes());
  };
  if (data_ == nullptr || is_on_device_ ||
      reinterpret_cast<uintptr_t>(data_) % kAlignment != 0 ||
      std::ranges::any_of(inputs, is_in_the_way))
    return;
  output.Mutable<Tensor>().TakeLoan(data_, bytes_);
}

void OutputBinding::EndLoan(Variable& output) const {
  if (data_ == nullptr || is_on_device_ ||
      (output.has_value() && output.kind() != VarKind::kTensor))
    return;
  auto& tensor = output.Mutable<Tensor>();
  if (tensor.raw_data() != data_) return;
  const TensorMeta meta = tensor;
  tensor.Borrow(meta, meta.has_value() ? data_ : nullptr);
}

void OutputBinding::Fill(const Variable& output, const std::string& name,
                         StreamDevice* stream) const {
  if (data_ == nullptr) return;
  const auto* tensor = output.GetIf<Tensor>();
  Require(tensor != nullptr, "output '", name, "' is bound, but holds ",
          output);
  Require(tensor->bytes() <= bytes_, "output '", name, "' is ", output,
          ", which takes ", tensor->bytes(), " bytes, but it is bound to ",
          bytes_);
  if (tensor->raw_data() != data_)
    tensor->TransferTo(data_, is_on_device_ ? stream : nullptr);
}

}  // namespace paddle_ops
