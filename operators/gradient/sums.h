#ifndef PADDLE_OPS_OPERATORS_GRADIENT_SUMS_H_
#define PADDLE_OPS_OPERATORS_GRADIENT_SUMS_H_

// The sums that undo a broadcast or a strided view.

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {

// out = `in` summed over the axes on which `part` is 1 and `whole` is not. It
// takes the kernel's scratch.
template <class T>
void SumTo(KernelContext& c, const T* in, const Shape& whole, const Shape& part,
           T* out) {
  const Shape kept = PadRank(part, whole.rank());
  if (kept == whole)
    return c.device().Copy(out, in, whole.NumElements() * sizeof(T));
  if (!std::is_same_v<T, float> || whole.NumElements() == 0) {
    std::fill_n(out, part.NumElements(), T{0});
    const auto walk = BroadcastLoop(whole, kept);
    return walk.ForEach(0, walk.size(),
                        [&](const auto& at) { out[at[1]] += in[at[0]]; });
  }
  if constexpr (std::is_same_v<T, float>) {
    // One run of neighbouring axes at a time, from the last.
    AlignedArray<float> partial;
    for (Shape now = whole; now != kept;) {
      int last = now.rank();
      while (now[last - 1] == kept[last - 1]) --last;
      int first = last;
      while (first > 0 && kept[first - 1] == 1) --first;
      const compute::AxisSplit split{now.Product(0, first),
                                     now.Product(first, last),
                                     now.Product(last, now.rank())};
      for (int i = first; i < last; ++i) now[i] = 1;
      AlignedArray<float> next(now == kept ? 0 : split.outer * split.inner);
      compute::DividedSum(split, in, 1, now == kept ? out : next.data(),
                          c.Scratch<float>(compute::DividedSumScratch(split)),
                          c.pool());
      partial = std::move(next);
      in = partial.data();
    }
  }
}

// Adds each element of the copy's target to the element that it came from.
template <class T, class Sum>
void AddBack(const compute::StridedCopy& copy, const T* target, Sum* source) {
  copy.loop().ForEach(0, copy.loop().size(), [&](const auto& at) {
    source[copy.from_offset() + at[1]] += target[copy.to_offset() + at[0]];
  });
}

// Zeros for the elements of an output, if it is there. A float that takes many
// terms one by one loses the later ones, so these are doubles until Store().
class LongSums {
 public:
  LongSums(KernelContext& c, Output output)
      : output_(output), sums_(output ? c[output].numel() : 0) {
    std::fill_n(sums_.data(), sums_.size(), 0);
  }

  double* data() { return output_ ? sums_.data() : nullptr; }
  template <class T>
  void Store(KernelContext& c) const {
    std::transform(sums_.data(), sums_.data() + sums_.size(),
                   c.Write<T>(output_),
                   [](double sum) { return static_cast<T>(sum); });
  }

 private:
  Output output_;
  AlignedArray<double> sums_;
};

// AddBack(), from zeros, for a copy that may repeat an element many times.
template <class T>
void SumBack(KernelContext& c, const compute::StridedCopy& copy,
             const T* target, Output source) {
  LongSums sums(c, source);
  AddBack(copy, target, sums.data());
  sums.Store<T>(c);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_GRADIENT_SUMS_H_
