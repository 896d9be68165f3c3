// What the main functions of the runner and of paddle-ops-vision share.

#ifndef PADDLE_OPS_TOOLS_RUNNER_PROGRAM_H_
#define PADDLE_OPS_TOOLS_RUNNER_PROGRAM_H_

#include <map>
#include <string>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::runner {

using Commands = std::map<std::string, void (*)(const Strings&)>;

// Loads the plugins, and runs the command that the first argument names.
void RunNamedCommand(const Commands& commands, const Strings& arguments);

// Returns the exit status, and prints what `dispatch` throws.
int RunProgram(void (*dispatch)(int argc, char** argv), int argc, char** argv);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_PROGRAM_H_
