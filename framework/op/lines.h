// For a built-in operator that can compute an image a band of lines at a time.
// An image is float32 [samples, lines, pixels, channels]. The operator has
//
//   bool UseLines(const InferContext&, const Plan&, LineUse&) const;
//
// which says whether that holds for these inputs. Its kernel then gets one
// sample's bands in place of the inputs that it reads by line, and of its
// output. Infer() plans for each band, unless there is
//
//   Plan InferBand(InferContext&, const Plan& whole, LineRange lines) const;

#ifndef PADDLE_OPS_FRAMEWORK_OP_LINES_H_
#define PADDLE_OPS_FRAMEWORK_OP_LINES_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "paddle_ops/framework/op/handles.h"

namespace paddle_ops {

// Half-open.
struct LineRange {
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

struct LineUse {
  // From lines of the output to the lines of an input that they need. There is
  // always one, and neither end falls as the output's rises.
  using Reach = std::function<LineRange(LineRange)>;

  // The input is an image, with one sample or as many as the output.
  void Read(Input input, Reach reach) {
    reaches[input.index] = std::move(reach);
  }
  void ReadSameLines(Input input) {
    Read(input, [](LineRange lines) { return lines; });
  }
  // All of the sample.
  void ReadAll(Input input, int64_t lines) {
    Read(input, [lines](LineRange) { return LineRange{0, lines}; });
  }

  // By input; null for one that the kernel gets as it is.
  std::vector<Reach> reaches;
  // Bands begin at multiples of this.
  int64_t step = 1;
  // With fewer output pixels, the kernel is slow.
  int64_t least_pixels = 0;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_LINES_H_
