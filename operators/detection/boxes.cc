#include "paddle_ops/operators/detection/boxes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace paddle_ops {

Ints ImageOffsets(KernelContext& c, Input rois, Input counts) {
  if (!counts)
    return c[rois].lod().empty() ? Ints{0, c[rois].dim(0)}
                                 : c[rois].lod().back();
  Ints offsets = {0};
  for (const int64_t count : c.Values<int64_t>(counts))
    offsets.push_back(CheckedAdd(offsets.back(), count));
  Require(std::is_sorted(offsets.begin(), offsets.end()) &&
              offsets.back() == c[rois].dim(0),
          "the counts of boxes must add up to ", c[rois].dim(0));
  return offsets;
}

void WriteCounts(KernelContext& c, Output out, const Ints& offsets) {
  c.Resize(out, {DType::kInt32, {std::ssize(offsets) - 1}});
  for (size_t i = 1; out && i < offsets.size(); ++i)
    c.Write<int32_t>(out)[i - 1] =
        static_cast<int32_t>(offsets[i] - offsets[i - 1]);
}

}  // namespace paddle_ops
