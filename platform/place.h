#ifndef PADDLE_OPS_PLATFORM_PLACE_H_
#define PADDLE_OPS_PLATFORM_PLACE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// kCustom is served by SetCustomBackEnd(), in platform/back_end.h.
enum class PlaceKind : uint8_t { kCpu = 0, kCuda = 1, kCustom = 2 };

// Where a tensor lives or a kernel runs. The default is the CPU.
struct Place {
  PlaceKind kind = PlaceKind::kCpu;
  int16_t index = 0;

  bool is_cpu() const { return kind == PlaceKind::kCpu; }
  bool operator==(const Place&) const = default;
};

// Reads "cpu", "cuda" or "cuda:N", and throws on anything else.
PADDLE_OPS_API Place ParsePlace(std::string_view text);
PADDLE_OPS_API std::string_view PlaceKindName(PlaceKind kind);
PADDLE_OPS_API void AppendText(std::string& text, Place place);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PLACE_H_
