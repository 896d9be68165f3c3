#ifndef PADDLE_OPS_VISION_TEXT_DETAIL_H_
#define PADDLE_OPS_VISION_TEXT_DETAIL_H_

#include <cstdint>
#include <vector>

#include "paddle_ops/vision/image/geometry.h"
#include "paddle_ops/vision/image/resize.h"

namespace paddle_ops::vision {

// Where a picture may hold text that has not been found, by square cells. The
// detector looks only there. Not thread-safe.
class Detail {
 public:
  static constexpr int kCell = 16;

  // It has every cell that is not blank, or only crossed by a straight rule.
  explicit Detail(const Picture& picture);

  // Drops the cells that are faint beside the strongest, and like the noise.
  void KeepStrong();
  void Clear();
  // These take the cells that a rectangle of the picture touches.
  void Add(const RotatedRect& rect) { Fill(rect, 255); }
  void Remove(const RotatedRect& rect) { Fill(rect, 0); }

  // Rectangles that do not overlap, and that hold every cell with some margin,
  // in the picture as it would be at this size. Their sides are multiples of
  // `grain`, so they may pass its right and bottom edges.
  std::vector<Rect> Regions(int width, int height, int grain) const;

 private:
  void Fill(const RotatedRect& rect, uint8_t contrast);

  int width_;
  int height_;
  int columns_;
  int rows_;
  // It is 0 for a cell that is left out.
  std::vector<uint8_t> contrast_;
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_TEXT_DETAIL_H_
