#ifndef PADDLE_OPS_TOOLS_PICTURES_RAY_JOB_H_
#define PADDLE_OPS_TOOLS_PICTURES_RAY_JOB_H_

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <string>

#include "tools/pictures/record.h"

namespace paddle_ops::runner {

// Pages that are read on a Ray cluster, through the Python module
// paddle_ops.vision._ray in a child process. Not thread-safe.
class RayJob {
 public:
  // `job` says what each worker loads.
  explicit RayJob(const Record& job);
  // It ends the child.
  ~RayJob();
  RayJob(const RayJob&) = delete;

  // Every page is added before the first is taken. Pages count from 0.
  void Add(const std::string& key, int page);
  // Waits for the next answer, which must be of this page.
  Record Take(const std::string& key, int page);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void Start();

  File pages_;
  File log_;
  File answers_{nullptr, std::fclose};
  pid_t child_ = 0;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_RAY_JOB_H_
