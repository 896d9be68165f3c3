#include "paddle_ops/framework/runtime/task.h"

#include <cstdint>
#include <span>
#include <string>

#include "paddle_ops/framework/runtime/task_group.h"

namespace paddle_ops {

Task::Task(TaskGroup& group, const CompiledBlock& block, ThreadPool& pool)
    : group_(group),
      device_(CreateCpuDevice(pool)),
      stream_(
          group.target().place.is_cpu()
              ? nullptr
              : OpenStream(group.target().place, group.target().allow_tf32)),
      resources_{device_.get(), &pool, &group.logger()},
      device_resources_{stream_.get(), &group.serial_pool(), &group.logger()},
      frame_(block, *this) {
  resources_.seed = group.target().seed;
}

Task::~Task() {
  // The weights may be freed next, in the order of another stream.
  try {
    if (stream_) stream_->Synchronize();
  } catch (const Error& error) {
    group_.logger().Log(1, error.what());
  }
}

void Task::Wait(Waiter& waiter,
                std::span<ChannelState* const> channels) noexcept {
  Profiler::Track* track = resources_.track;
  const int64_t start = track != nullptr ? track->Now() : 0;
  if (!group_.HasIdleCpu() || !waiter.Spin())
    group_.Park(*this, waiter, channels);
  if (track != nullptr)
    track->Add(Profiler::Category::kBlocked, blocking_step_->bound.info->type,
               start, DescribeWait());
}

void Task::ThrowInterrupted() { TaskGroup::ThrowStopped(); }

std::string Task::DescribeWait() const {
  Strings names;
  for (const BoundOp::In& input : blocking_step_->bound.inputs) {
    if (input.slot == "Channel" || input.slot == "Reader")
      names.push_back(StrCat("'", input.name, "'"));
  }
  return StrCat("block ", blocking_block_->index, ", operator ",
                blocking_step_->index, " (", blocking_step_->bound.info->type,
                ")", names.empty() ? "" : " on ", StrJoin(names));
}

}  // namespace paddle_ops
