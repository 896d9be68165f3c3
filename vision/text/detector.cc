#include "paddle_ops/vision/text/detector.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "paddle_ops/vision/codecs/decoder.h"
#include "paddle_ops/vision/description/steps.h"
#include "paddle_ops/vision/text/reading_order.h"

namespace paddle_ops::vision {
namespace {

// The network takes sides that are multiples of this.
constexpr int kGrain = 32;
// The shorter side of a picture at the first look.
constexpr double kFirstSide = 900;
// A picture whose shorter side is less gets a closer look at all its detail.
constexpr int kSmallSide = 640;
// The shorter side at the look for letters that are too large for the first.
constexpr double kFarSide = 160;
// A line is too large from this height, in pixels at the first look.
constexpr float kLargeLine = 128;
constexpr int kTileSide = 1024;
constexpr int kTileOverlap = 32;
// A core that is thinner, in pixels of the map, is worth a closer look.
constexpr float kClearCore = 4.5F;
constexpr float kClearScore = 0.75F;
constexpr float kThinnestCore = 2;
// A picture with a shorter side is likely to be cropped close to its text.
constexpr int kCloseCrop = 128;
constexpr int kBorder = 16;
constexpr double kMostMapPixels = 256e6;
// This EXIF orientation asks for a quarter of a turn clockwise.
constexpr int kQuarterTurn = 6;

// A part of a side, and the part of that which is far enough from a cut.
struct Span {
  int begin;
  int end;
  int kept_begin;
  int kept_end;
};

std::vector<Span> Split(int begin, int length, int longest) {
  const int grains = length / kGrain;
  const int count = (length + longest - 1) / longest;
  std::vector<Span> spans;
  for (int i = 0; i < count; ++i) {
    const int from = begin + grains * i / count * kGrain;
    const int to = begin + grains * (i + 1) / count * kGrain;
    spans.push_back({i == 0 ? from : from - kTileOverlap,
                     i + 1 == count ? to : to + kTileOverlap, from, to});
  }
  return spans;
}

// The border has the median colour of the picture's edge.
Picture WithBorder(const Picture& picture) {
  Picture framed(picture.width + 2 * kBorder, picture.height + 2 * kBorder);
  for (int c = 0; c < 3; ++c) {
    std::vector<uint8_t> edge;
    for (const int y : {0, picture.height - 1})
      for (int x = 0; x < picture.width; ++x)
        edge.push_back(picture.row(y)[3 * x + c]);
    for (const int x : {0, picture.width - 1})
      for (int y = 0; y < picture.height; ++y)
        edge.push_back(picture.row(y)[3 * x + c]);
    const auto median = edge.begin() + std::ssize(edge) / 2;
    std::ranges::nth_element(edge, median);
    for (size_t i = c; i < framed.rgb.size(); i += 3) framed.rgb[i] = *median;
  }
  for (int y = 0; y < picture.height; ++y)
    std::memcpy(framed.row(y + kBorder) + 3 * kBorder, picture.row(y),
                size_t{3} * picture.width);
  return framed;
}

// The share of the middle line of `rect` that lies in `other`.
float ShareInside(const RotatedRect& rect, const RotatedRect& other) {
  constexpr int kSamples = 16;
  if (!other.Contains(rect.centre, rect.length / 2)) return 0;
  int inside = 0;
  for (int i = 0; i < kSamples; ++i) {
    const float along = ((i + 0.5F) / kSamples - 0.5F) * rect.length;
    inside += other.Contains(rect.centre + along * rect.direction) ? 1 : 0;
  }
  return static_cast<float>(inside) / kSamples;
}

// Where a detector is unsure, it finds a symbol and also the line that has it.
std::vector<RotatedRect> WithoutPieces(const std::vector<RotatedRect>& lines) {
  std::vector<RotatedRect> kept;
  for (const RotatedRect& line : lines) {
    const auto holds_it = [&](const RotatedRect& other) {
      return other.length > 2 * line.length && other.height < 3 * line.length &&
             ShareInside(line, other) > 0.5F;
    };
    if (std::ranges::none_of(lines, holds_it)) kept.push_back(line);
  }
  return kept;
}

// It falls as lines break into pieces.
float Wholeness(const std::vector<RotatedRect>& lines) {
  float sum = 0;
  for (const RotatedRect& line : lines) sum += line.length - 2 * line.height;
  return sum;
}

}  // namespace

struct Detector::Line {
  RotatedRect rect;
  // Whether it passes the thresholds.
  bool is_text = false;
  // Whether its core is too thin to be measured well.
  bool is_thin = false;
  // Whether a closer look would add nothing.
  bool is_clear = false;
};

Detector::Detector(const std::filesystem::path& model, const Options& options)
    : network_(model, options) {
  Describe(LoadDescription(model));
  const auto& outputs = network_.outputs();
  Require(
      !outputs.empty() && (!outputs[0].dims || outputs[0].dims->size() == 4),
      "'", model.string(), "' is not a text detector");
}

void Detector::Describe(const Yaml& description) {
  const Yaml result = description["PostProcess"];
  if (result["name"] && result["name"].Text() != "DBPostProcess")
    result["name"].Refuse(ErrorCode::kUnsupported,
                          "a text detector needs DBPostProcess, not '",
                          result["name"].Text(), "'");
  if (result["box_type"] && result["box_type"].Text() != "quad")
    result["box_type"].Refuse(ErrorCode::kUnsupported, "the box_type '",
                              result["box_type"].Text(), "' is not supported");
  const auto number = [&](const char* key, float absent, float most) {
    const double value = result[key].Number(absent);
    if (value < 0 || value > most)
      result[key].Refuse(ErrorCode::kBadFile, key, " must be from 0 to ", most);
    return static_cast<float>(value);
  };
  thresh_ = number("thresh", thresh_, 1);
  box_thresh_ = number("box_thresh", box_thresh_, 1);
  unclip_ratio_ = number("unclip_ratio", unclip_ratio_, 10);
  for (const Step& step : StepsOf(description["PreProcess"]["transform_ops"])) {
    if (step.name == "DecodeImage") {
      const Yaml mode = step.settings["img_mode"];
      normalization_.is_bgr = !mode || mode.Text() != "RGB";
    } else if (step.name == "NormalizeImage") {
      normalization_ =
          NormalizedImage({.is_bgr = normalization_.is_bgr}, step.settings);
    } else if (step.name != "DetResizeForTest" && step.name != "ToCHWImage" &&
               step.name != "DetLabelEncode" && step.name != "KeepKeys") {
      step.Refuse();
    }
  }
}

std::vector<RotatedRect> Detector::FindLines(const Picture& picture) const {
  std::vector<RotatedRect> lines = SearchWithBorder(picture);
  const Point axis = MainAxis(lines);
  if (std::abs(axis.x) >= std::abs(axis.y)) return lines;
  // Detectors were taught little text that lies on its side.
  std::vector<RotatedRect> turned =
      SearchWithBorder(Orient(picture, kQuarterTurn));
  for (RotatedRect& line : turned) {
    line.centre = {line.centre.y, picture.height - line.centre.x};
    line.direction = -1 * Clockwise(line.direction);
  }
  return Wholeness(turned) > Wholeness(lines) ? turned : lines;
}

std::vector<RotatedRect> Detector::SearchWithBorder(
    const Picture& picture) const {
  if (std::min(picture.width, picture.height) >= kCloseCrop)
    return Search(picture);
  std::vector<RotatedRect> lines = Search(WithBorder(picture));
  for (RotatedRect& line : lines)
    line.centre = line.centre - Point{kBorder, kBorder};
  return lines;
}

std::vector<RotatedRect> Detector::Search(const Picture& picture) const {
  const bool can_enlarge =
      4.0 * picture.width * picture.height <= kMostMapPixels;
  Detail detail(picture);
  const std::vector<Line> large = FindLargeLines(picture, detail);
  std::vector<Line> lines;
  const double first = kFirstSide / std::min(picture.width, picture.height);
  for (double scale = std::min(1.0, first);; scale *= 2) {
    if (scale > 0.75 && scale < 2) scale = 1;
    std::vector<Line> closer = LookAt(picture, scale, detail);
    // A clear line stays, unless it turns out to be a part of a longer one.
    std::erase_if(closer, [&](const Line& line) {
      float share = 0;
      for (const Line& old : lines)
        if (old.is_clear) share += ShareInside(line.rect, old.rect);
      return share > 0.75F;
    });
    std::erase_if(lines, [&](const Line& old) {
      float share = 0;
      for (const Line& line : closer)
        if (line.is_text) share += ShareInside(old.rect, line.rect);
      return !old.is_text || share > (old.is_clear ? 0.75F : 0.25F);
    });
    lines.insert(lines.end(), closer.begin(), closer.end());
    if (scale > 1 || (scale == 1 && !can_enlarge)) break;
    if (scale < 1) {
      detail.KeepStrong();
      for (const Line& line : closer)
        if (line.is_clear) detail.Remove(line.rect);
    } else {
      // Enlarging shows no new detail. It helps with tiny lines, and with the
      // lone symbols of a small picture.
      if (std::min(picture.width, picture.height) < kSmallSide) {
        detail.KeepStrong();
        for (const Line& line : closer)
          if (line.is_clear) detail.Remove(line.rect);
      } else {
        detail.Clear();
      }
      for (const Line& line : closer)
        if (line.is_thin) detail.Add(line.rect);
    }
  }
  std::vector<RotatedRect> rects;
  for (const Line& line : lines)
    if (line.is_text) rects.push_back(line.rect);
  for (const Line& line : large) {
    const auto is_inside = [&](const RotatedRect& rect) {
      return line.rect.Contains(rect.centre);
    };
    // From afar, a paragraph looks like a line.
    const auto is_small_line = [&](const RotatedRect& rect) {
      return is_inside(rect) && rect.height < line.rect.height / 2 &&
             rect.length > 3 * rect.height;
    };
    if (std::ranges::any_of(rects, is_small_line)) continue;
    std::erase_if(rects, is_inside);
    rects.push_back(line.rect);
  }
  return WithoutPieces(rects);
}

std::vector<Detector::Line> Detector::FindLargeLines(
    const Picture& picture, const Detail& detail) const {
  const double side = std::min(picture.width, picture.height);
  if (side < 2 * kFarSide) return {};
  std::vector<Line> lines = LookAt(picture, kFarSide / side, detail);
  std::erase_if(lines, [&](const Line& line) {
    return !line.is_clear ||
           line.rect.height * std::min(1.0, kFirstSide / side) < kLargeLine;
  });
  return lines;
}

std::vector<Detector::Line> Detector::LookAt(const Picture& picture,
                                             double scale,
                                             const Detail& detail) const {
  const int width = static_cast<int>(std::lround(picture.width * scale));
  const int height = static_cast<int>(std::lround(picture.height * scale));
  const std::vector<Rect> regions = detail.Regions(width, height, kGrain);
  if (regions.empty()) return {};
  TextMap map(width, height);
  for (const Rect& region : regions) {
    for (const Span& x : Split(region.left, region.width, kTileSide)) {
      for (const Span& y : Split(region.top, region.height, kTileSide)) {
        MapTile(picture, {x.begin, y.begin, x.end - x.begin, y.end - y.begin},
                {x.kept_begin, y.kept_begin,
                 std::min(x.kept_end, width) - x.kept_begin,
                 std::min(y.kept_end, height) - y.kept_begin},
                map);
      }
    }
  }

  std::vector<Line> lines;
  const Point step = {1.0F * picture.width / width,
                      1.0F * picture.height / height};
  for (const Core& core : FindCores(map, thresh_)) {
    RotatedRect rect = core.rect;
    if (rect.length < kThinnestCore) continue;
    Line line{
        .is_text = rect.height >= kThinnestCore && core.score >= box_thresh_,
        .is_thin = rect.height < kClearCore};
    line.is_clear = line.is_text && !line.is_thin && core.score >= kClearScore;
    // The detector was taught cores that are shrunken by an offset, which is in
    // proportion to the area over the perimeter.
    const float growth =
        unclip_ratio_ * rect.length * rect.height / (rect.length + rect.height);
    const Point along = {rect.direction.x * step.x, rect.direction.y * step.y};
    line.rect = {{rect.centre.x * step.x, rect.centre.y * step.y},
                 1 / Length(along) * along,
                 (rect.length + growth) * Length(along),
                 (rect.height + growth) * Length(along)};
    lines.push_back(line);
  }
  return lines;
}

void Detector::MapTile(const Picture& picture, const Rect& tile,
                       const Rect& kept, TextMap& map) const {
  const Filter filter =
      map.width < picture.width ? Filter::kArea : Filter::kLinear;
  const Tensor output = network_.RunOne(
      ToPlanes(Resize(picture, map.width, map.height, filter, tile),
               normalization_, tile.width, tile.height));
  Require(output.shape() == Shape{1, 1, tile.height, tile.width},
          "the detector gives ", output, ", which is not a map of the text");
  for (int y = kept.top; y < kept.top + kept.height; ++y) {
    const float* from = output.data<float>() +
                        int64_t{y - tile.top} * tile.width +
                        (kept.left - tile.left);
    uint8_t* to = map.row(y) + kept.left;
    // In this order of operands, a NaN becomes 0.
    for (int x = 0; x < kept.width; ++x)
      to[x] = static_cast<uint8_t>(
          std::min(255.0F, std::max(0.0F, 255 * from[x] + 0.5F)));
  }
}

}  // namespace paddle_ops::vision
