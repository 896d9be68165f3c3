#include <cstdint>
#include <optional>
#include <utility>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

constexpr int64_t kMaxPlaces = 4096;

struct GetPlaces {
  enum class DeviceType { kAuto, kCpu, kCuda };

  Output out;
  std::optional<int64_t> device_count;
  DeviceType device_type = DeviceType::kAuto;
  std::optional<int64_t> trainer_count;
  std::optional<bool> use_gpu;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("device_count", device_count);
    s.Choice("device_type", device_type, {"AUTO", "CPU", "CUDA"});
    s.Attr("trainer_count", trainer_count);
    s.Attr("use_gpu", use_gpu);
  }
  void Bind(BindContext& /*c*/) {
    for (const int64_t count :
         {device_count.value_or(0), trainer_count.value_or(0)}) {
      Require(count >= 0, "the number of places cannot be negative, but is ",
              count);
      Require(count <= kMaxPlaces, count, " places are past the limit of ",
              kMaxPlaces);
    }
    if (!device_count && !trainer_count && use_gpu) trainer_count = 1;
    if (device_type == DeviceType::kAuto &&
        (use_gpu || (trainer_count && !device_count))) {
      device_type =
          use_gpu.value_or(false) ? DeviceType::kCuda : DeviceType::kCpu;
    }
  }
  void Run(ScopeContext& c) const {
    const PlaceKind kind = device_type == DeviceType::kAuto   ? c.place().kind
                           : device_type == DeviceType::kCuda ? PlaceKind::kCuda
                                                              : PlaceKind::kCpu;
    int present = 0;
    std::string cause;
    try {
      present = DeviceCount(kind);
    } catch (const Error& error) {
      cause = StrCat(": ", error.what());
    }
    int64_t count = device_count.value_or(trainer_count.value_or(0));
    // Only in the newer form does 0 mean all.
    const bool wants_all = count == 0 && (device_count || !trainer_count);
    if (wants_all) count = present;
    if (kind != PlaceKind::kCpu &&
        (count > present || (wants_all && count == 0))) {
      Fail(ErrorCode::kUnavailable, "the program asks for ",
           wants_all ? "all" : StrCat(count), " GPUs, but there are ", present,
           cause);
    }
    PlaceList places(count, Place{kind});
    for (int i = 0; kind != PlaceKind::kCpu && i < count; ++i)
      places[i].index = static_cast<int16_t>(i);
    c.Set(out, std::move(places));
  }
};

}  // namespace

void RegisterGetPlaces(OpRegistry& r) {
  r.Add(OpDef<GetPlaces>(
      "get_places",
      "Out is a list of places: device_count of device_type, where 0 is all; "
      "or, in the older form, trainer_count by use_gpu."));
}

}  // namespace paddle_ops
