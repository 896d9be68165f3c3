// The steps of `train`, whether its samples are arrays or pictures.

#ifndef PADDLE_OPS_TOOLS_RUNNER_TRAINING_LOOP_H_
#define PADDLE_OPS_TOOLS_RUNNER_TRAINING_LOOP_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "paddle_ops/framework/training.h"
#include "tools/runner/batches.h"

namespace paddle_ops::runner {

struct TrainingPlan {
  int64_t epochs = 0;
  int64_t per_epoch = 0;
  std::function<Shard(int64_t step)> batch;
  // In a job only rank 0 calls these, and any may be empty.
  std::function<void(double loss)> after_step;
  std::function<void()> before_checkpoint;
  // It gives the end of the epoch's line. If there is one, every epoch's
  // checkpoint is saved before it is called, so that a run which is killed
  // meanwhile can call it again.
  std::function<std::string()> after_epoch;
};

// Throws if a flag of the loop has a value that it cannot take.
void CheckTrainingFlags();
// Whether the program states that it takes just the samples of a full batch.
bool HasFixedBatch(const Trainer& trainer, Job job);

// Goes on from the trainer's step to the last. After a signal, it saves the
// checkpoint, leaves the job and throws.
void RunSteps(Trainer& trainer, const TrainingPlan& plan,
              const std::filesystem::path& checkpoint, Job job);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_TRAINING_LOOP_H_
