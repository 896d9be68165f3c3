#include "paddle_ops/platform/place.h"

#include <charconv>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

Place ParsePlace(std::string_view text) {
  if (text == "cpu") return {};
  Place place{PlaceKind::kCuda};
  if (text == "cuda") return place;
  constexpr std::string_view kPrefix = "cuda:";
  if (text.starts_with(kPrefix)) {
    const char* end = text.data() + text.size();
    const auto parsed =
        std::from_chars(text.data() + kPrefix.size(), end, place.index);
    if (parsed.ec == std::errc() && parsed.ptr == end && place.index >= 0)
      return place;
  }
  Fail(ErrorCode::kInvalidArgument, "'", text,
       "' is not a place: use cpu or cuda:N");
}

std::string_view PlaceKindName(PlaceKind kind) {
  return kind == PlaceKind::kCpu    ? "cpu"
         : kind == PlaceKind::kCuda ? "cuda"
                                    : "custom";
}

void AppendText(std::string& text, Place place) {
  text += PlaceKindName(place.kind);
  if (!place.is_cpu()) text += StrCat(":", place.index);
}

}  // namespace paddle_ops
