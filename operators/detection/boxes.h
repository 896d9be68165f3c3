// Axis-aligned boxes. In pixel coordinates both edges belong to a box, so its
// sides are one longer: `extra` is 1 there and 0 otherwise.

#ifndef PADDLE_OPS_OPERATORS_DETECTION_BOXES_H_
#define PADDLE_OPS_OPERATORS_DETECTION_BOXES_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

template <class T>
struct BoxOf {
  static BoxOf At(const T* data) {
    return {data[0], data[1], data[2], data[3]};
  }
  static BoxOf Around(T x, T y, T width, T height, T extra = 0) {
    return {x - width / 2, y - height / 2, x + width / 2 - extra,
            y + height / 2 - extra};
  }

  T width(T extra) const { return right - left + extra; }
  T height(T extra) const { return bottom - top + extra; }
  T Area(T extra) const {
    return right < left || bottom < top ? 0 : width(extra) * height(extra);
  }
  bool IsApartFrom(const BoxOf& other) const {
    return other.left > right || other.right < left || other.top > bottom ||
           other.bottom < top;
  }
  BoxOf Clipped(T max_x, T max_y) const {
    const auto clip = [](T value, T most) {
      return std::max(std::min(value, most), T{0});
    };
    return {clip(left, max_x), clip(top, max_y), clip(right, max_x),
            clip(bottom, max_y)};
  }
  // Moves the centre by (dx, dy) sides, and scales the sides by exp(dw),
  // exp(dh).
  BoxOf Decoded(const std::array<T, 4>& delta, T extra) const {
    const T w = width(extra);
    const T h = height(extra);
    return Around(delta[0] * w + (left + w / 2), delta[1] * h + (top + h / 2),
                  std::exp(delta[2]) * w, std::exp(delta[3]) * h, extra);
  }
  // Returns the address after it.
  T* Store(T* to) const {
    return std::copy_n(std::array{left, top, right, bottom}.begin(), 4, to);
  }

  T left = 0;
  T top = 0;
  T right = 0;
  T bottom = 0;
};

template <class T>
struct Candidate {
  BoxOf<T> box;
  T score = 0;
  int64_t index = 0;
  int64_t label = 0;
};
template <class T>
using Candidates = CountedVector<Candidate<T>>;

template <class T>
T IntersectionOverUnion(const BoxOf<T>& a, const BoxOf<T>& b, T extra) {
  if (a.IsApartFrom(b)) return 0;
  const BoxOf<T> common{std::max(a.left, b.left), std::max(a.top, b.top),
                        std::min(a.right, b.right),
                        std::min(a.bottom, b.bottom)};
  const T area = common.width(extra) * common.height(extra);
  return area / (a.Area(extra) + b.Area(extra) - area);
}

// Sorts stably by descending score, and keeps `limit` unless that is negative.
template <class T>
void KeepBest(Candidates<T>& candidates, int64_t limit) {
  ThrowIfStopping();
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate<T>& a, const Candidate<T>& b) {
                     return a.score > b.score ||
                            (std::isnan(b.score) && !std::isnan(a.score));
                   });
  if (limit >= 0 && limit < std::ssize(candidates)) candidates.resize(limit);
}

// Of sorted candidates, up to `limit` whose overlap(candidate, better) passes
// the threshold for no better one that is kept.
template <class T, class Overlap>
Candidates<T> Suppress(const Candidates<T>& sorted, T threshold, T eta,
                       int64_t limit, const Overlap& overlap) {
  Candidates<T> kept;
  StopPoller poller;
  for (const Candidate<T>& candidate : sorted) {
    if (std::ssize(kept) == limit) break;
    poller.Count(std::ssize(kept));
    if (!std::ranges::all_of(kept, [&](const Candidate<T>& better) {
          return overlap(candidate, better) <= threshold;
        }))
      continue;
    kept.push_back(candidate);
    if (eta < 1 && threshold > T{0.5}) threshold *= eta;
  }
  return kept;
}

// Where each image's rows start in `rois`: from `counts` if that is connected,
// and otherwise from the LoD.
PADDLE_OPS_API Ints ImageOffsets(KernelContext& c, Input rois, Input counts);
// These two write Dynamic() outputs that may not be connected.
template <class T>
void WriteBoxes(KernelContext& c, Output out, const Candidates<T>& candidates,
                const Ints& offsets) {
  if (!out) return;
  TensorMeta meta(kDTypeOf<T>, {std::ssize(candidates), 4});
  meta.set_lod({offsets});
  c.Resize(out, meta);
  T* to = c.Write<T>(out);
  for (const Candidate<T>& candidate : candidates) to = candidate.box.Store(to);
}
void WriteCounts(KernelContext& c, Output out, const Ints& offsets);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_BOXES_H_
