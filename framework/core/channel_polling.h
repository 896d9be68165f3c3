// Waits on a channel that a host can give up, for a time limit or a signal.

#ifndef PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_POLLING_H_
#define PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_POLLING_H_

#include "paddle_ops/framework/core/variable.h"
#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops {

// As Channel::Send() and Channel::Receive(), but a blocked call asks
// `keeps_waiting` every 20 ms, without losing its place in the queue. After a
// false it throws kCancelled, unless the value has crossed meanwhile.
// `keeps_waiting` runs on the caller's thread, and must not throw.
PADDLE_OPS_API void SendWhile(const Channel& channel, Variable value,
                              FunctionRef<bool()> keeps_waiting);
PADDLE_OPS_API bool ReceiveWhile(const Channel& channel, Variable& value,
                                 FunctionRef<bool()> keeps_waiting);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_CORE_CHANNEL_POLLING_H_
