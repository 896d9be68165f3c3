#include "tools/runner/program.h"

#include <glog/logging.h>

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "paddle_ops/framework/op/plugin.h"
#include "tools/runner/flags.h"
#include "tools/runner/system.h"

namespace paddle_ops::runner {

void RunNamedCommand(const Commands& commands, const Strings& arguments) {
  Require(!arguments.empty(),
          "give a command: run, bench, inspect, ops, convert, quantize, grad, "
          "train, predict or ocr; see --help");
  const auto command = commands.find(arguments[0]);
  Require(command != commands.end(), "unknown command '", arguments[0],
          "'; see --help");
  for (const std::string& plugin : Split(FLAGS_plugin, ',')) {
    if (!plugin.empty()) LoadPlugin(plugin);
  }
  command->second({arguments.begin() + 1, arguments.end()});
}

int RunProgram(void (*dispatch)(int argc, char** argv), int argc, char** argv) {
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  try {
    Strings words = StartProgram(argc, argv);
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    dispatch(static_cast<int>(words.size()), pointers.data());
    if (!std::cout.flush())
      Fail(ErrorCode::kUnavailable, "cannot write to standard output");
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "paddle-ops: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace paddle_ops::runner
