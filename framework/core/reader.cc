#include "paddle_ops/framework/core/reader.h"

#include <memory>
#include <utility>

#include "paddle_ops/framework/core/channel_state.h"
#include "paddle_ops/framework/core/variable.h"

namespace paddle_ops {

Reader::Reader(const Channel& queue)
    : Reader([queue = Variable(queue)](WaitContext* context) {
        Variable item;
        if (!ChannelState::Of(queue.Get<Channel>()).Receive(item, context))
          return TensorArray();
        return std::move(item.Mutable<TensorArray>());
      }) {
  Require(queue.element_kind() == VarKind::kTensorArray,
          "a reader needs a channel of ", VarKind::kTensorArray, ", not of ",
          queue.element_kind());
}

Reader::Reader(Source source)
    : source_(std::make_shared<const Source>(std::move(source))) {}

Reader::Reader(Source source, const Reader& underlying)
    : Reader(std::move(source)) {
  // Reading and destroying recurse through the layers.
  constexpr int kMaxDepth = 100;
  depth_ = underlying.depth_ + 1;
  if (depth_ > kMaxDepth)
    Fail(ErrorCode::kResourceExhausted, "readers are nested past the limit of ",
         kMaxDepth);
}

TensorArray Reader::Next(WaitContext* context) const {
  return source_ ? (*source_)(context) : TensorArray();
}

}  // namespace paddle_ops
