#ifndef PADDLE_OPS_TOOLS_PICTURES_BATCH_H_
#define PADDLE_OPS_TOOLS_PICTURES_BATCH_H_

#include <functional>
#include <memory>
#include <string>

#include "paddle_ops/framework/paddle_ops.h"
#include "paddle_ops/vision/vision.h"
#include "tools/pictures/exports.h"
#include "tools/pictures/record.h"

namespace paddle_ops::runner {

// What a command does to each page.
struct PageTask {
  // Gives the answer as JSON. It must be thread-safe.
  std::function<std::string(const vision::Picture&)> answer;
  std::shared_ptr<ThreadPool> pool;
  // Gives an answer as it is printed without --json.
  std::function<std::string(const Record&)> describe;
  Formats formats;
  // These are the name and the arguments of the class in paddle_ops.vision that
  // gives the same answers. `files` has those that are paths.
  std::string python_class;
  std::map<std::string, std::string> files;
  Record settings = Record::object();
};

// Does the task to every page of the inputs, as the flags say. If any cannot be
// read, it throws after the rest are done.
void RunBatch(const PageTask& task, const Strings& inputs);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_BATCH_H_
