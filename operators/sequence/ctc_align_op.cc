#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct CtcAlign {
  Input x;
  Input lengths;
  Output out;
  Output out_lengths;
  int blank = 0;
  bool merge_repeated = true;
  int padding_value = 0;

  void Describe(Schema& s) {
    s.In("Input", x);
    s.In("InputLength", lengths).Optional();
    s.Out("Output", out).Dynamic();
    s.Out("OutputLength", out_lengths).Optional().Dynamic();
    s.Attr("blank", blank);
    s.Attr("merge_repeated", merge_repeated);
    s.Attr("padding_value", padding_value);
  }
  void Infer(InferContext& c) const {
    Require(c[x].lod().empty() ? c[x].rank() == 2 && lengths &&
                                     c[lengths].numel() == c[x].dim(0)
                               : c[x].numel() == c[x].dim(0),
            "Input must be a column with a LoD, or [sequences, steps] with an "
            "InputLength for each");
  }
  // Appends what is left of one sequence, and returns its length.
  template <class T>
  int64_t Collapse(const T* tokens, int64_t count,
                   CountedVector<T>& kept) const {
    const int64_t before = std::ssize(kept);
    for (int64_t i = 0; i < count; ++i) {
      if (tokens[i] != blank &&
          !(merge_repeated && i > 0 && tokens[i] == tokens[i - 1]))
        kept.push_back(tokens[i]);
    }
    return std::ssize(kept) - before;
  }
  template <class T>
  void Run(KernelContext& c) const {
    CountedVector<T> kept;
    CountedVector<T> counts;
    TensorMeta meta(c[x].dtype(), c[x].shape());
    if (c[x].lod().empty()) {
      const int64_t steps = c[x].dim(1);
      for (const int64_t count : ReadIndices(c, lengths)) {
        counts.push_back(static_cast<T>(Collapse(
            c.Read<T>(x) + kept.size(), CheckId(count, steps + 1), kept)));
        kept.resize(counts.size() * steps, padding_value);
      }
    } else {
      const std::vector<int64_t>& offsets = SequenceOffsets(c[x], "Input");
      std::vector<int64_t> ends = {0};
      for (size_t i = 1; i < offsets.size(); ++i) {
        counts.push_back(static_cast<T>(Collapse(
            c.Read<T>(x) + offsets[i - 1], offsets[i] - offsets[i - 1], kept)));
        ends.push_back(std::ssize(kept));
      }
      // Paddle's mark for no text at all is a single -1.
      const bool is_blank = kept.empty();
      if (is_blank) kept.push_back(-1);
      meta = {c[x].dtype(), {std::ssize(kept), 1}};
      if (!is_blank) meta.set_lod({ends});
    }
    c.Resize(out, meta);
    std::ranges::copy(kept, c.Write<T>(out));
    c.Resize(out_lengths, {c[x].dtype(), {std::ssize(counts), 1}});
    if (out_lengths) std::ranges::copy(counts, c.Write<T>(out_lengths));
  }
};

}  // namespace

void RegisterCtcAlign(OpRegistry& r) {
  r.Add(OpDef<CtcAlign>("ctc_align",
                        "Merges repeated tokens and drops blanks. Padded "
                        "sequences stay padded.")
            .Kernels(Types<int32_t, int64_t>()));

  r.Add(PirForm{.name = "ctc_align",
                .operands = {"Input", "InputLength"},
                .results = {"Output", "OutputLength"}});
}

}  // namespace paddle_ops
