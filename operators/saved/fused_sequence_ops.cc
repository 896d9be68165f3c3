// The operators on sequences that Paddle saves after its passes.

#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/saved/plain_steps.h"

namespace paddle_ops {
namespace {

std::vector<OpDesc> ExpandRecurrence(const OpDesc& fused) {
  PlainSteps steps(fused, fused.type == "fusion_gru" ? "gru" : "lstm",
                   "Hidden");
  steps.MoveInput("X", "Input");
  steps.MoveInput("WeightH", "Weight");
  steps.Prepare("Input", {"mul", {{"Y", steps.TakeInput("WeightX")}}});
  return steps.Finish();
}

std::vector<OpDesc> ExpandSequenceConv(const OpDesc& fused) {
  PlainSteps steps(fused, "sequence_conv", "Out");
  steps.Add("Bias", -1);
  steps.Apply("relu");
  return steps.Finish();
}

}  // namespace

void RegisterFusedSequence(OpRegistry& r) {
  for (const char* plain : {"gru", "lstm"})
    r.Add(
        OpDef<Fused>(StrCat("fusion_", plain),
                     StrCat("Runs as ", plain, " of X WeightX, with WeightH."))
            .Expands(ExpandRecurrence));
  r.Add(OpDef<Fused>("fusion_seqconv_eltadd_relu",
                     "Runs as sequence_conv, then adds Bias and applies relu.")
            .Expands(ExpandSequenceConv));
}

}  // namespace paddle_ops
