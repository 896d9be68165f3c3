#include <memory>
#include <string>

#include "paddle_ops/framework/api/c_api_common.h"
#include "paddle_ops/platform/path.h"
#include "paddle_ops/platform/thread_pool.h"

using paddle_ops::Guard;
using paddle_ops::NotNull;
using paddle_ops::ParsePlace;
using paddle_ops::ParsePrecision;
using paddle_ops::ThreadPool;

PaddleOpsStatus PaddleOpsCreateOptions(PaddleOpsOptions** options) {
  return Guard([&] {
    PaddleOpsOptions*& result = *NotNull(options);
    result = new PaddleOpsOptions;
  });
}

void PaddleOpsDestroyOptions(PaddleOpsOptions* options) { delete options; }

PaddleOpsStatus PaddleOpsSetThreads(PaddleOpsOptions* options,
                                    int32_t threads) {
  return Guard([&] {
    NotNull(options)->options.threads = threads;
    options->options.pool = nullptr;
  });
}

PaddleOpsStatus PaddleOpsShareThreads(PaddleOpsOptions* options,
                                      int32_t threads) {
  return Guard([&] {
    NotNull(options)->options.pool = std::make_shared<ThreadPool>(threads);
  });
}

PaddleOpsStatus PaddleOpsSetPlace(PaddleOpsOptions* options,
                                  const char* place) {
  return Guard(
      [&] { NotNull(options)->options.place = ParsePlace(NotNull(place)); });
}

PaddleOpsStatus PaddleOpsSetOptimize(PaddleOpsOptions* options,
                                     int32_t optimize) {
  return Guard([&] { NotNull(options)->options.optimize = optimize != 0; });
}

PaddleOpsStatus PaddleOpsSetMemoryLimit(PaddleOpsOptions* options,
                                        size_t bytes) {
  return Guard([&] { NotNull(options)->options.memory_limit = bytes; });
}

PaddleOpsStatus PaddleOpsSetFileFolder(PaddleOpsOptions* options,
                                       const char* folder) {
  return Guard([&] {
    NotNull(options)->options.file_folder = paddle_ops::PathOf(NotNull(folder));
  });
}

PaddleOpsStatus PaddleOpsAddFetch(PaddleOpsOptions* options, const char* name) {
  return Guard(
      [&] { NotNull(options)->options.fetch.emplace_back(NotNull(name)); });
}

PaddleOpsStatus PaddleOpsSetUseMkldnn(PaddleOpsOptions* options, int32_t use) {
  return Guard([&] { NotNull(options)->options.use_mkldnn = use != 0; });
}

PaddleOpsStatus PaddleOpsSetAllowTf32(PaddleOpsOptions* options,
                                      int32_t allow) {
  return Guard([&] { NotNull(options)->options.allow_tf32 = allow != 0; });
}

PaddleOpsStatus PaddleOpsSetPrecision(PaddleOpsOptions* options,
                                      const char* precision) {
  return Guard([&] {
    NotNull(options)->options.precision = ParsePrecision(NotNull(precision));
  });
}

PaddleOpsStatus PaddleOpsSetSeed(PaddleOpsOptions* options, uint64_t seed) {
  return Guard([&] { NotNull(options)->options.seed = seed; });
}

PaddleOpsStatus PaddleOpsSetDumpPasses(PaddleOpsOptions* options,
                                       const char* folder) {
  return Guard([&] {
    NotNull(options)->options.dump_passes = paddle_ops::PathOf(NotNull(folder));
  });
}

PaddleOpsStatus PaddleOpsSetLogger(PaddleOpsOptions* options, int32_t verbosity,
                                   void (*log)(void*, int32_t, const char*),
                                   void* context) {
  return Guard([&] {
    paddle_ops::Logger& logger = NotNull(options)->options.logger;
    logger = {.verbosity = verbosity};
    if (log == nullptr) return;
    logger.callback = [log, context](int level, const std::string& message) {
      log(context, level, message.c_str());
    };
  });
}
