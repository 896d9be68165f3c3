#ifndef PADDLE_OPS_FRAMEWORK_API_COMPILE_H_
#define PADDLE_OPS_FRAMEWORK_API_COMPILE_H_

#include <memory>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/framework/runtime/executable.h"

namespace paddle_ops {

// Runs the passes that `options` asks for, and compiles. The graph's values
// must already say which are fed and kept.
std::shared_ptr<const CompiledBlock> OptimizeAndCompile(Graph& graph,
                                                        const Options& options);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_COMPILE_H_
