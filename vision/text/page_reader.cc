#include "paddle_ops/vision/text/page_reader.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <span>

#include "paddle_ops/vision/text/code_points.h"
#include "paddle_ops/vision/text/crop.h"
#include "paddle_ops/vision/text/reading_order.h"

namespace paddle_ops::vision {
namespace {

// A box that is less oblong has no direction of its own.
constexpr float kOblong = 1.5F;
// A box across the page that is less oblong may be one narrow symbol.
constexpr float kSurelyALine = 3;
// A line that scores this is not tried another way.
constexpr float kSureScore = 0.95F;
constexpr float kDoubtfulScore = 0.8F;
// A line goes against its page only if that raises its score by so much.
constexpr float kMargin = 0.05F;
// Lines vote in rounds of this many, and a round that is sure ends the vote.
constexpr size_t kProbes = 2;
constexpr size_t kMostProbes = 4;
// Chinese and Japanese symbols take twice the frames that Latin ones do, so
// they read as well at this share of their width, in that share of the time.
constexpr float kNarrowed = 0.75F;
// A line of fewer heights has little to save, and is often a number.
constexpr float kLeastNarrowed = 6;

// A display's digits may read as well upside down, so a fine-tuned model's
// right reading must not lose by a small flaw in its score.
bool IsSurelyUpright(const TextLine& line) {
  return line.score >= kSureScore || line.is_certain;
}

// Digits are wide enough too, but narrowing would merge letters such as "ll".
bool IsSurelyWide(const TextLine& line) {
  const auto is_wide = [](char32_t c) { return c >= 0x3000 && c <= 0x9FFF; };
  const auto may_narrow = [&](char32_t c) {
    const bool is_punctuation =
        (c >= 0x2010 && c <= 0x2027) || (c >= 0xFF01 && c <= 0xFF20);
    return c < 'A' || is_punctuation || is_wide(c);
  };
  const std::u32string symbols = CodePoints(line.text);
  return line.score >= kSureScore && std::ranges::all_of(symbols, may_narrow) &&
         2 * std::ranges::count_if(symbols, is_wide) > std::ssize(symbols);
}

// Hands the indices out in order, so that the longest lines start first.
template <class Body>
void ForEach(ThreadPool& pool, size_t count, const Body& body) {
  std::atomic<size_t> next = 0;
  pool.ParallelFor(static_cast<int64_t>(count),
                   [&](int64_t, int) { body(next++); });
}

// The same box, with the side for its top that suits a page of this axis.
RotatedRect Aligned(RotatedRect rect, Point axis) {
  const bool is_across = std::abs(Dot(rect.direction, axis)) < std::sqrt(0.5F);
  if (rect.length < (is_across ? kSurelyALine : kOblong) * rect.height) {
    if (is_across) rect = rect.QuarterTurned();
    rect.direction = axis;
  }
  // A line across the page runs down it, as upright Chinese does.
  const float along = Dot(rect.direction, axis);
  const float forward =
      std::abs(along) > 0.5F ? along : Dot(rect.direction, Clockwise(axis));
  return forward >= 0 ? rect : rect.HalfTurned();
}

// One line, which is read at most once each way up.
class Candidate {
 public:
  Candidate(const Picture& picture, const Recognizer& recognizer,
            const RotatedRect& rect, const Crop& crop)
      : picture_(&picture),
        recognizer_(&recognizer),
        rect_(rect),
        crop_(crop) {}

  RotatedRect rect(bool is_turned) const {
    return is_turned ? rect_.HalfTurned() : rect_;
  }

  // A line that is likely to have wide symbols is first tried narrowed.
  const TextLine& Reading(bool is_turned, bool is_likely_wide = false) {
    std::optional<TextLine>& reading = readings_[is_turned ? 1 : 0];
    if (reading) return *reading;
    if (is_likely_wide) reading = Read(is_turned, kNarrowed);
    if (!reading || !IsSurelyWide(*reading)) reading = Read(is_turned, 1);
    return *reading;
  }

  // By how much it reads better turned over, unless it reads well as expected.
  float GainFromTurning(bool is_turned) {
    const TextLine& line = Reading(is_turned);
    return IsSurelyUpright(line) ? 0 : Reading(!is_turned).score - line.score;
  }

 private:
  TextLine Read(bool is_turned, float width) const {
    Crop crop = crop_;
    crop.aspect *= width;
    if (is_turned) crop.rect = crop.rect.HalfTurned();
    TextLine line = recognizer_->Read(*picture_, crop);
    line.box = rect(is_turned).Corners();
    return line;
  }

  const Picture* picture_;
  const Recognizer* recognizer_;
  RotatedRect rect_;
  Crop crop_;
  std::optional<TextLine> readings_[2];
};

// The longest lines vote. The classifier only says which way to try first,
// since the recogniser is the better judge.
bool IsPageTurned(const Picture& picture, std::vector<Candidate>& lines,
                  const TurnClassifier* classifier, ThreadPool& pool) {
  // One symbol, such as 6 or 7, may read well either way.
  const size_t voters = std::ranges::count_if(lines, [](const Candidate& line) {
    return line.rect(false).length >= kOblong * line.rect(false).height;
  });
  std::vector<float> votes;
  while (votes.size() < std::min(kMostProbes, voters)) {
    const size_t first = votes.size();
    votes.resize(std::min(first + kProbes, voters));
    ForEach(pool, votes.size() - first, [&](size_t i) {
      Candidate& line = lines[first + i];
      const bool guess =
          classifier != nullptr &&
          classifier->IsUpsideDown(picture, line.rect(false)) > 0.5F;
      const float gain = IsSurelyUpright(line.Reading(guess))
                             ? -2 * kMargin
                             : line.GainFromTurning(guess);
      votes[first + i] = guess ? -gain : gain;
    });
    const auto [least, most] = std::ranges::minmax(votes);
    if (least >= 2 * kMargin || most <= -2 * kMargin) break;
  }
  float sum = 0;
  for (const float vote : votes) sum += vote - kMargin / 2;
  return sum > 0;
}

}  // namespace

std::vector<TextLine> ReadPage(const Picture& picture, const Detector* detector,
                               const Recognizer& recognizer,
                               const TurnClassifier* classifier,
                               float min_score, ThreadPool& pool) {
  const RotatedRect whole = WholeOf(picture);
  std::vector<RotatedRect> rects = {whole};
  if (detector != nullptr) rects = detector->FindLines(picture);
  const Point axis = MainAxis(rects);
  for (RotatedRect& rect : rects) rect = Aligned(rect, axis);
  std::ranges::stable_sort(rects, std::greater(), [](const RotatedRect& rect) {
    return rect.length / rect.height;
  });
  std::vector<Candidate> candidates;
  for (const RotatedRect& rect : rects) {
    candidates.emplace_back(
        picture, recognizer, rect,
        detector != nullptr ? WithMargins(rect, rects) : Crop(rect));
  }
  const bool is_turned = IsPageTurned(picture, candidates, classifier, pool);

  const bool is_likely_wide = std::ranges::all_of(
      std::span(candidates).first(std::min(kProbes, candidates.size())),
      [&](Candidate& probe) { return IsSurelyWide(probe.Reading(is_turned)); });

  std::vector<TextLine> lines(candidates.size());
  ForEach(pool, lines.size(), [&](size_t i) {
    Candidate& candidate = candidates[i];
    const RotatedRect rect = candidate.rect(is_turned);
    TextLine& line = lines[i] = candidate.Reading(
        is_turned,
        is_likely_wide && rect.length >= kLeastNarrowed * rect.height);
    if (line.score >= kSureScore) return;
    const bool is_across = std::abs(Dot(rect.direction, axis)) <= 0.5F;
    const bool is_doubtful =
        is_across ||
        (classifier != nullptr ? classifier->IsUpsideDown(picture, rect) > 0.5F
                               : line.score < kDoubtfulScore);
    if (is_doubtful && rect.length >= kOblong * rect.height &&
        candidate.GainFromTurning(is_turned) > kMargin)
      line = candidate.Reading(!is_turned);
    // A tall box may be a few symbols that run down the page.
    if (rect.height >= kOblong * rect.length) {
      TextLine down = recognizer.Read(picture, Crop(rect.QuarterTurned()));
      if (down.score > line.score && CodePoints(down.text).size() > 1)
        line = std::move(down);
    }
  });
  std::erase_if(lines, [&](const TextLine& line) {
    return line.text.empty() || line.score < min_score;
  });
  SortForReading(lines, is_turned ? -1 * axis : axis);
  for (TextLine& line : lines)
    for (Point& corner : line.box)
      corner = {std::clamp(corner.x, 0.0F, whole.length),
                std::clamp(corner.y, 0.0F, whole.height)};
  return lines;
}

}  // namespace paddle_ops::vision
