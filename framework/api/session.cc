#include "paddle_ops/framework/api/session.h"

#include <memory>
#include <tuple>
#include <utility>

#include "paddle_ops/framework/api/compile.h"
#include "paddle_ops/platform/host_stream.h"

namespace paddle_ops {

Session::Session(std::shared_ptr<const CompiledBlock> main, Target target,
                 const Options& options)
    : main_(std::move(main)),
      target_(std::move(target)),
      pool_(PoolFor(options)),
      logger_(options.logger),
      live_(Start()) {}

Session::~Session() {
  if (WasCutShort()) std::ignore = live_.release();
}

std::unique_ptr<Session::Live> Session::Start() const {
  return std::unique_ptr<Live>(new Live{{}, {main_, target_, pool_, logger_}});
}

bool Session::WasCutShort() const {
  const uint32_t generation = running_in_;
  return generation != 0 && generation != ForkGeneration();
}

bool Session::RecoverFromFork() {
  if (!WasCutShort()) return false;
  std::ignore = std::exchange(live_, Start()).release();
  running_in_ = 0;
  return true;
}

void Session::FollowHostStream(const RunOptions& options,
                               bool only_device_reads) {
  if (!options.stream) return;
  StreamDevice* own = group().main_stream();
  if (own == nullptr) return WaitForHostStream(*options.stream);
  own->WaitForHostStream(*options.stream);
  if (!only_device_reads) own->Synchronize();
}

void Session::Run(const RunOptions& options, std::span<Variable> inputs,
                  std::span<const int> staying) {
  // The mutex is recursive, so a logger or an operator could get here.
  Require(running_in_.exchange(ForkGeneration()) == 0,
          "a run cannot start another on the same predictor or executor");
  try {
    const AllowFork allow;
    group().Run(options.timeout, options.profiler, inputs, staying);
  } catch (...) {
    running_in_ = 0;
    throw;
  }
  running_in_ = 0;
}

void Session::Cancel() {
  const ForkBarrier barrier;
  // Once a run has started in this process, `live_` never changes here.
  if (running_in_ == ForkGeneration()) group().Cancel();
}

}  // namespace paddle_ops
