#include "paddle_ops/platform/back_end.h"

#include <atomic>
#include <memory>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/module.h"

namespace paddle_ops {
namespace {

std::atomic<const BackEnd*> custom_back_end{nullptr};

}  // namespace

const BackEnd& BackEndFor(PlaceKind kind) {
  if (kind == PlaceKind::kCuda)
    return *static_cast<const BackEnd*>(LoadModule("cuda"));
  if (kind == PlaceKind::kCpu || custom_back_end == nullptr)
    Fail(ErrorCode::kUnavailable, "there is no back end for ",
         PlaceKindName(kind), " places");
  return *custom_back_end;
}

void SetCustomBackEnd(const BackEnd& back_end) { custom_back_end = &back_end; }

std::shared_ptr<StreamDevice> OpenStream(Place place, bool allow_tf32) {
  try {
    const BackEnd& back_end = BackEndFor(place.kind);
    const int count = back_end.DeviceCount();
    if (place.index < 0 || place.index >= count)
      Fail(ErrorCode::kUnavailable, "the index is out of range: there are ",
           count, " devices");
    return back_end.Open(place.index, allow_tf32);
  } catch (const Error& error) {
    Fail(error.code(), "place ", place, " is not available: ", error.what());
  }
}

}  // namespace paddle_ops
