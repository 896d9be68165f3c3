#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op/op_info.h"
#include "tests/operators/case_files.h"
#include "tests/operators/harness.h"

namespace paddle_ops {

namespace {

bool IsFloat32(const OpCase& test) {
  bool any = false;
  for (const TensorSlots* slots : {&test.inputs, &test.outputs}) {
    for (const auto& [slot, tensors] : *slots) {
      for (const Tensor& tensor : tensors) {
        if (IsFloat(tensor.dtype()) && tensor.dtype() != DType::kFloat32)
          return false;
      }
    }
    any = std::any_of(slots->begin(), slots->end(), [](const auto& slot) {
      return IsFloat(slot.second[0].dtype());
    });
    if (!any) return false;
  }
  return true;
}

// Only their gradients are checked, so these cases have no answers.
std::vector<OpCase> UnansweredCases() {
  std::mt19937 random(3);
  std::vector<OpCase> cases = {
      {.type = "ctc_loss",
       .inputs = {{"Logits", {RandomFloats({3, 5, 4}, random)}},
                  {"Label", {Longs({3, 3}, {3, 3, 1, 2, -1, -1, 0, 0, 0})}}},
       .outputs = {{"Loss", {Floats({1}, {0})}}},
       .name = "ctc_loss_with_a_repeat_and_an_empty_label"},
      {.type = "einsum",
       .inputs = {{"Operands",
                   {RandomFloats({3, 3, 1}, random),
                    RandomFloats({2, 3}, random)}}},
       .attrs = {{"equation", "iij,ji->ji"}},
       .outputs = {{"Out", {Floats({1}, {0})}}},
       .name = "einsum_of_a_diagonal_that_broadcasts"}};
  for (const char* kind : {"upscale_in_train", "downgrade_in_infer"})
    cases.push_back(
        {.type = "dropout",
         .inputs = {{"X", {RandomFloats({4, 4}, random)}}},
         .attrs = {{"fix_seed", true}, {"dropout_implementation", kind}},
         .outputs = {{"Out", {Floats({1}, {0})}},
                     {"Mask", {Tensor(DType::kUInt8, {1})}}},
         .name = StrCat("dropout_with_a_mask_", kind)});
  return cases;
}

}  // namespace

std::vector<OpCase> GradientCases() {
  std::vector<OpCase> cases = UnansweredCases();
  for (const NamedCase& named : NamedCases()) {
    const OpCase& test = named.variants[0];
    const GradientRule rule =
        OpRegistry::Global().Resolve({test.type, {}, {}, test.attrs}).gradient;
    const bool is_small = std::all_of(
        test.inputs.begin(), test.inputs.end(),
        [](const auto& slot) { return slot.second[0].numel() <= 200; });
    // The oneDNN mark changes float32 alone, so float64 cannot check it.
    const bool is_marked =
        test.attrs.contains("use_mkldnn") || test.attrs.contains("use_onednn");
    if (rule != nullptr && rule != NoGradient && test.error.empty() &&
        !is_marked && is_small && IsFloat32(test))
      cases.push_back(test);
  }
  return cases;
}

}  // namespace paddle_ops
