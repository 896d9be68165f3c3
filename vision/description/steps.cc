#include "paddle_ops/vision/description/steps.h"

#include <algorithm>
#include <cmath>

namespace paddle_ops::vision {

void Step::Refuse() const {
  place.Refuse(ErrorCode::kUnsupported, "the step '", name,
               "' is not supported");
}

std::vector<Step> StepsOf(const Yaml& list) {
  std::vector<Step> steps;
  for (const Yaml& item : list.Items()) {
    const auto entries = item.Entries();
    if (entries.size() == 1 && entries[0].first != "type" &&
        (!entries[0].second || entries[0].second.is_map())) {
      steps.push_back({entries[0].first, entries[0].second, item});
    } else {
      steps.push_back({item["type"].Text(), item, item});
    }
  }
  return steps;
}

int SideOf(const Yaml& number) {
  constexpr int kLongestSide = 16384;
  const double side = number.Number();
  if (side < 1 || side > kLongestSide || side != std::floor(side))
    number.Refuse(ErrorCode::kBadFile, "a side has 1 to ", kLongestSide,
                  " whole pixels, not ", number.Text());
  return static_cast<int>(side);
}

std::array<double, 3> ChannelsOf(const Yaml& numbers,
                                 const std::array<double, 3>& absent) {
  if (!numbers) return absent;
  const std::vector<Yaml> items =
      numbers.is_list() ? numbers.Items() : std::vector{numbers};
  if (items.size() != 1 && items.size() != 3)
    numbers.Refuse(ErrorCode::kBadFile, "there are 3 channels, not ",
                   items.size());
  return {items[0].Number(), items[items.size() / 2].Number(),
          items.back().Number()};
}

Normalization Normalized(const Normalization& before, double factor,
                         const Yaml& settings,
                         const std::array<double, 3>& mean,
                         const std::array<double, 3>& deviation) {
  const std::array<double, 3> divisors = ChannelsOf(settings["std"], deviation);
  if (std::ranges::count(divisors, 0) > 0)
    settings["std"].Refuse(ErrorCode::kBadFile, "std must not be 0");
  return before.Then(factor, ChannelsOf(settings["mean"], mean), divisors);
}

bool DecodesToBgr(const Yaml& settings) {
  const Yaml mode = settings["img_mode"];
  if (mode && mode.Word() != "rgb" && mode.Word() != "bgr")
    mode.Refuse(ErrorCode::kUnsupported, "the img_mode '", mode.Text(),
                "' is not supported");
  return mode ? mode.Word() == "bgr" : !settings["to_rgb"].Flag(true);
}

Normalization NormalizedImage(const Normalization& before,
                              const Yaml& settings) {
  settings.AllowOnly(
      {"scale", "mean", "std", "order", "channel_num", "output_fp16"});
  if (settings["channel_num"].Number(3) != 3)
    settings.Refuse(ErrorCode::kUnsupported, "channel_num must be 3");
  return Normalized(before, settings["scale"].Number(1 / 255.0), settings,
                    kImageNetMean, kImageNetDeviation);
}

}  // namespace paddle_ops::vision
