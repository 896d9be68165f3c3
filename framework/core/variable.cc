#include "paddle_ops/framework/core/variable.h"

#include <array>
#include <string>
#include <variant>

#include "paddle_ops/framework/core/channel_state.h"

namespace paddle_ops {

Variable::Variable(const Channel& channel)
    : value_(ChannelState::OwnHandle(channel)) {}

Variable::Variable(const Variable& other) {
  if (const auto* channel = std::get_if<Channel>(&other.value_)) {
    value_ = ChannelState::OwnHandle(*channel);
  } else {
    value_ = other.value_;
  }
}

Variable::Variable(Variable&& other) noexcept = default;

Variable& Variable::operator=(const Variable& other) {
  if (this != &other) *this = Variable(other);
  return *this;
}

Variable& Variable::operator=(Variable&& other) noexcept = default;
Variable::~Variable() = default;

VarKind Variable::kind() const {
  // A visit would be an indirect call, on every transfer through a channel.
  static constexpr auto kKinds = []<class... T>(const std::variant<T...>*) {
    return std::array{kKindOf<T>...};
  }(static_cast<const decltype(value_)*>(nullptr));
  const auto* tensor = std::get_if<Tensor>(&value_);
  const auto* channel = std::get_if<Channel>(&value_);
  const bool is_empty = value_.valueless_by_exception() ||
                        (tensor != nullptr && !tensor->has_value()) ||
                        (channel != nullptr && !channel->has_value());
  return is_empty ? VarKind::kNone : kKinds[value_.index()];
}

void Variable::FailKind(VarKind wanted) const {
  Fail(ErrorCode::kInvalidArgument, "expected a variable of kind ", wanted,
       ", but it holds ", *this);
}

void AppendText(std::string& text, const Variable& variable) {
  if (const auto* tensor = variable.GetIf<Tensor>()) {
    AppendText(text, static_cast<const TensorMeta&>(*tensor));
  } else {
    AppendText(text, variable.kind());
  }
}

}  // namespace paddle_ops
