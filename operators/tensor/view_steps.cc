#include "paddle_ops/operators/tensor/view_steps.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace paddle_ops {
namespace {

constexpr std::array<std::string_view, 6> kViewStepNames = {
    "reshape", "transpose", "slice", "part", "section", "drop"};

std::optional<Shape> ResolveDims(const Shape& old, const Ints& dims) {
  if (dims.empty() || dims.size() > Shape::kMaxRank) return std::nullopt;
  Shape shape(dims);
  int64_t left = old.Product(0, old.rank());
  int inferred = -1;
  for (int i = 0; i < shape.rank(); ++i) {
    if (shape[i] == 0 && i < old.rank()) shape[i] = old[i];
    if (shape[i] == -1 && std::exchange(inferred, i) < 0) continue;
    if (shape[i] <= 0 || left % shape[i] != 0) return std::nullopt;
    left /= shape[i];
  }
  if (inferred >= 0) shape[inferred] = std::exchange(left, 1);
  return left == 1 ? std::optional(shape) : std::nullopt;
}

// From the innermost, each new axis takes its elements from a run of old axes
// whose elements are evenly spaced.
bool ReshapeView(StridedView& view, const Ints& dims) {
  const std::optional<Shape> shape = ResolveDims(view.shape, dims);
  if (!shape) return false;
  compute::Strides strides{};
  int old = view.shape.rank();
  int64_t left = 1;
  int64_t stride = 1;
  for (int i = shape->rank() - 1; i >= 0; --i) {
    while (left % (*shape)[i] != 0) {
      if (view.shape[--old] == 1) continue;
      if (left == 1) stride = view.strides[old];
      if (view.strides[old] != left * stride) return false;
      left *= view.shape[old];
    }
    strides[i] = stride;
    stride *= (*shape)[i];
    left /= (*shape)[i];
  }
  view.shape = *shape;
  view.strides = strides;
  return true;
}

bool TransposeView(StridedView& view, const Ints& axes) {
  const StridedView old = view;
  if (std::ssize(axes) != old.shape.rank()) return false;
  for (int i = 0; i < old.shape.rank(); ++i) {
    if (std::ranges::count(axes, i) != 1 || axes[i] < 0 ||
        axes[i] >= old.shape.rank())
      return false;
    view.shape[i] = old.shape[static_cast<int>(axes[i])];
    view.strides[i] = old.strides[axes[i]];
  }
  return true;
}

bool NarrowView(StridedView& view, int axis, int64_t begin, int64_t end) {
  end = std::min(end, view.shape[axis]);
  if (begin < 0 || begin >= end) return false;
  view.shape[axis] = end - begin;
  view.offset += begin * view.strides[axis];
  return true;
}

bool TakeSection(StridedView& view, int axis, int64_t index,
                 std::span<const int64_t> extents) {
  const int64_t whole = view.shape[axis];
  const auto fits = [&](int64_t own) { return own >= 0 && own <= whole; };
  if (index < 0 || index >= std::ssize(extents) ||
      !std::ranges::all_of(extents, fits) ||
      std::reduce(extents.begin(), extents.end()) != whole)
    return false;
  const int64_t begin = std::reduce(extents.begin(), extents.begin() + index);
  return NarrowView(view, axis, begin, begin + extents[index]);
}

}  // namespace

std::string ViewStep::Text() const {
  std::string text(kViewStepNames[static_cast<size_t>(kind)]);
  for (const int64_t argument : arguments) text += StrCat(" ", argument);
  return text;
}

ViewStep ViewStep::Parse(const std::string& text) {
  const std::string name = text.substr(0, text.find(' '));
  const auto* found = std::ranges::find(kViewStepNames, name);
  Require(found != kViewStepNames.end(), "'", text, "' is not a view");
  ViewStep step{static_cast<Kind>(found - kViewStepNames.begin())};
  const char* end = text.data() + text.size();
  for (const char* next = text.data() + name.size(); next != end;) {
    const std::from_chars_result read =
        std::from_chars(next + 1, end, step.arguments.emplace_back());
    Require(read.ec == std::errc(), "'", text, "' is not a view");
    next = read.ptr;
  }
  return step;
}

bool StridedView::Apply(const ViewStep& step) {
  using Kind = ViewStep::Kind;
  const Ints& given = step.arguments;
  if (step.kind == Kind::kReshape) return ReshapeView(*this, given);
  if (step.kind == Kind::kTranspose) return TransposeView(*this, given);
  const int rank = shape.rank();
  if (given.empty() || given[0] < -rank || given[0] >= rank) return false;
  const int axis = NormalizeAxis(given[0], rank);
  if (step.kind == Kind::kDrop) {
    if (shape[axis] != 1 || rank == 1) return false;
    shape.Erase(axis);
    std::shift_left(strides.begin() + axis, strides.end(), 1);
    return true;
  }
  if (given.size() < 3) return false;
  if (step.kind == Kind::kSlice)
    return NarrowView(*this, axis, given[1], given[2]);
  const int64_t index = given[1];
  if (step.kind == Kind::kSection)
    return TakeSection(*this, axis, index, std::span(given).subspan(2));
  if (index < 0 || index >= given[2] || shape[axis] % given[2] != 0)
    return false;
  const int64_t extent = shape[axis] / given[2];
  return NarrowView(*this, axis, index * extent, (index + 1) * extent);
}

}  // namespace paddle_ops
