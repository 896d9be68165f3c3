#include "tools/pictures/picture_flags.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

// One number stands for all.
template <class T, size_t kCount>
std::optional<std::array<T, kCount>> ParseNumbers(const char* flag,
                                                  std::string text,
                                                  const char* example) {
  if (!IsGiven(flag)) return std::nullopt;
  std::ranges::replace_if(
      text, [](char c) { return c == 'x' || c == 'X'; }, ',');
  const Strings fields = Split(text, ',');
  bool is_valid = fields.size() == 1 || fields.size() == kCount;
  std::array<T, kCount> numbers{};
  for (size_t i = 0; is_valid && i < kCount; ++i) {
    std::string_view field = fields[i % fields.size()];
    while (field.starts_with(' ')) field.remove_prefix(1);
    while (field.ends_with(' ')) field.remove_suffix(1);
    const char* const end = field.data() + field.size();
    const auto result = std::from_chars(field.data(), end, numbers[i]);
    is_valid = result.ec == std::errc() && result.ptr == end &&
               std::isfinite(numbers[i]);
  }
  Require(is_valid, "--", flag, " takes a value such as ", example);
  return numbers;
}

}  // namespace

vision::PictureSettings PictureSettingsFromFlags() {
  vision::PictureSettings settings{
      .description = FLAGS_description,
      .labels = FLAGS_labels,
      .size = ParseNumbers<int, 2>("size", FLAGS_size, "640x480"),
      .mean = ParseNumbers<double, 3>("mean", FLAGS_mean, "0.485,0.456,0.406"),
      .deviation =
          ParseNumbers<double, 3>("std", FLAGS_std, "0.229,0.224,0.225")};
  if (IsGiven("bgr")) settings.bgr = FLAGS_bgr;
  if (IsGiven("top")) settings.top = FLAGS_top;
  if (IsGiven("min_score")) settings.min_score = FLAGS_min_score;
  return settings;
}

}  // namespace paddle_ops::runner
