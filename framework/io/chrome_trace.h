#ifndef PADDLE_OPS_FRAMEWORK_IO_CHROME_TRACE_H_
#define PADDLE_OPS_FRAMEWORK_IO_CHROME_TRACE_H_

#include <filesystem>

#include "paddle_ops/platform/export.h"
#include "paddle_ops/platform/profiler.h"

namespace paddle_ops {

// Writes the events as Chrome trace JSON, which Perfetto opens. The file
// appears whole or not at all.
PADDLE_OPS_API void SaveChromeTrace(const Profiler& profiler,
                                    const std::filesystem::path& path);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_CHROME_TRACE_H_
