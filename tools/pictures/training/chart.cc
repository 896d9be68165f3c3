#include "tools/pictures/training/chart.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "paddle_ops/platform/text.h"

namespace paddle_ops::runner {
namespace {

constexpr int kWidth = 720;
constexpr int kLeft = 64;
constexpr int kRight = kWidth - 24;
// A panel has its title above the plot, and the epochs below.
constexpr int kPanelHeight = 220;
constexpr int kAbove = 36;
constexpr int kPlotHeight = 148;
// Steps are averaged into at most so many points.
constexpr int64_t kMostPoints = 150;

struct Mark {
  double epoch;
  double value;
};

struct Panel {
  const char* title;
  bool is_logarithmic = false;
  std::vector<Mark> marks;
  std::optional<Mark> kept;
};

// The least of 1, 2, 5, 10, 20 and so on that cuts `range` into so many parts.
double RoundStep(double range, int parts) {
  const double unit = std::pow(10, std::floor(std::log10(range / parts)));
  for (const int factor : {1, 2, 5})
    if (factor * unit * parts >= range) return factor * unit;
  return 10 * unit;
}

std::string Label(float x, float y, const char* anchor,
                  const std::string& text) {
  return StrCat("<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>",
                text, "</text>\n");
}

std::string Draw(const Panel& panel, int top, int64_t epochs) {
  // A loss of 0 has no logarithm.
  const auto scaled = [&](double value) {
    return panel.is_logarithmic ? std::log10(std::max(value, 1e-6)) : value;
  };
  double least = 0;
  double most = 0;
  if (!panel.marks.empty()) {
    const auto [low, high] = std::ranges::minmax(panel.marks, {}, &Mark::value);
    least = panel.is_logarithmic ? std::floor(scaled(low.value)) : 0;
    most = scaled(high.value);
  }
  if (most <= least) most = least + 1;
  const double step =
      std::max(panel.is_logarithmic ? 1.0 : 0.0, RoundStep(most - least, 5));
  const double parts = std::ceil((most - least) / step);
  const auto x_of = [&](double epoch) {
    return static_cast<float>(
        std::round(10 * (kLeft + (kRight - kLeft) * epoch / epochs)) / 10);
  };
  const auto y_of = [&](double level) {
    const double share = (level - least) / (parts * step);
    return static_cast<float>(
        std::round(10 * (top + kAbove + kPlotHeight * (1 - share))) / 10);
  };

  std::string svg = StrCat("<text x='", kLeft, "' y='", top + kAbove - 14,
                           "' font-weight='bold'>", panel.title, "</text>\n");
  for (int i = 0; i <= parts; ++i) {
    const double level = least + i * step;
    const auto value =
        static_cast<float>(panel.is_logarithmic ? std::pow(10, level) : level);
    svg += StrCat("<path d='M", kLeft, " ", y_of(level), "H", kRight,
                  "' stroke='#ddd'/>\n",
                  Label(kLeft - 8, y_of(level) + 4, "end", StrCat(value)));
  }
  const int64_t stride =
      std::max<int64_t>(1, std::llround(RoundStep(epochs, 10)));
  for (int64_t epoch = 0; epoch <= epochs; epoch += stride)
    svg += Label(x_of(epoch), y_of(least) + 18, "middle",
                 StrCat(epoch == 0 ? "epoch " : "", epoch));
  svg +=
      "<polyline fill='none' stroke='#1f6fb2' stroke-width='2' "
      "stroke-linejoin='round' points='";
  for (const Mark& mark : panel.marks)
    svg += StrCat(x_of(mark.epoch), ",", y_of(scaled(mark.value)), " ");
  svg += "'/>\n";
  if (panel.kept)
    svg += StrCat("<circle cx='", x_of(panel.kept->epoch), "' cy='",
                  y_of(panel.kept->value),
                  "' r='5' fill='#d9730d'/>\n<g fill='#b35a00'>",
                  Label(kRight, top + kAbove - 14, "end",
                        StrCat("the kept weights: ",
                               static_cast<float>(
                                   std::round(1e4 * panel.kept->value) / 1e4))),
                  "</g>\n");
  return svg;
}

Panel LossPanel(const std::vector<float>& losses, int64_t steps,
                int64_t per_epoch) {
  Panel panel{"Training loss", true};
  const int64_t run = (steps + kMostPoints - 1) / kMostPoints;
  const int64_t shown = std::min(steps, std::ssize(losses));
  for (int64_t first = 0; first < shown; first += run) {
    const int64_t end = std::min(first + run, shown);
    double sum = 0;
    for (int64_t i = first; i < end; ++i) sum += losses[i];
    if (std::isfinite(sum))
      panel.marks.push_back(
          {static_cast<double>(end) / per_epoch, sum / (end - first)});
  }
  return panel;
}

}  // namespace

std::string Chart(const History& history, int64_t epochs, int64_t per_epoch) {
  Panel accuracy{"Validation accuracy, %"};
  Panel distance{"Validation edit distance for each character"};
  for (const auto& [epoch, score] : history.scores) {
    const auto add = [&, done = epoch](Panel& panel, double value) {
      panel.marks.push_back({static_cast<double>(done), value});
      if (done == history.kept) panel.kept = panel.marks.back();
    };
    add(accuracy, 100 * score.accuracy);
    if (score.edit_distance) add(distance, *score.edit_distance);
  }
  std::string body =
      Draw(LossPanel(history.losses, epochs * per_epoch, per_epoch), 0, epochs);
  int height = kPanelHeight;
  for (const Panel* panel : {&accuracy, &distance}) {
    if (panel->marks.empty()) continue;
    body += Draw(*panel, height, epochs);
    height += kPanelHeight;
  }
  return StrCat("<svg xmlns='http://www.w3.org/2000/svg' width='", kWidth,
                "' height='", height,
                "' font-family='sans-serif' font-size='13' fill='#333'>\n"
                "<rect width='100%' height='100%' fill='white'/>\n",
                body, "</svg>\n");
}

}  // namespace paddle_ops::runner
