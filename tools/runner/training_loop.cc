#include "tools/runner/training_loop.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <numbers>

#include "tools/runner/flags.h"
#include "tools/runner/interrupts.h"
#include "tools/runner/progress_bar.h"

namespace paddle_ops::runner {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A line for each epoch, and on a terminal a bar that follows the steps.
class StepProgress {
 public:
  StepProgress(int64_t first, int64_t last, int64_t per_epoch)
      : first_(first), last_(last), per_epoch_(per_epoch) {}

  void Add(int64_t done, double loss) {
    constexpr int kBarWidth = 12;
    sum_ += loss;
    ++count_;
    if (SecondsSince(shown_) < 0.1) return;
    shown_ = Clock::now();
    status_.Show(
        StrCat(ProgressBar(static_cast<double>(done) / last_, kBarWidth), " ",
               Line(done, "")));
  }

  void EndEpoch(int64_t done, const std::string& scores) {
    status_.Show("");
    std::cout << Line(done, scores) << std::endl;
    sum_ = count_ = 0;
  }

 private:
  std::string Line(int64_t done, const std::string& scores) const {
    const int64_t left =
        std::llround(SecondsSince(start_) * static_cast<double>(last_ - done) /
                     static_cast<double>(done - first_));
    return StrCat("epoch ", (done + per_epoch_ - 1) / per_epoch_, "/",
                  last_ / per_epoch_, ", step ", done, "/", last_, ", loss ",
                  static_cast<float>(sum_ / count_), scores, ", ", left / 60,
                  " min ", left % 60, " s left");
  }

  StatusLine status_;
  int64_t first_;
  int64_t last_;
  int64_t per_epoch_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_;
  double sum_ = 0;
  double count_ = 0;
};

// The learning rate that the flags give to a step, which counts from 0.
double RateAt(int64_t step, int64_t steps) {
  if (FLAGS_schedule == "constant") return FLAGS_learning_rate;
  // Adam's first steps are as large as any, though it knows nothing yet of the
  // gradients' sizes, and at the full rate they would undo a trained model.
  const int64_t warm_up = (steps + 9) / 10;
  if (step < warm_up) return FLAGS_learning_rate * (step + 1) / warm_up;
  const double done = static_cast<double>(step - warm_up) / (steps - warm_up);
  return FLAGS_learning_rate * (1 + std::cos(std::numbers::pi * done)) / 2;
}

double Step(Trainer& trainer, const TrainingPlan& plan, Profiler& profiler) {
  try {
    const Shard shard = plan.batch(trainer.steps());
    const RunOptions options = RunOptionsFromFlags(profiler);
    trainer.SetLearningRate(
        RateAt(trainer.steps(), plan.epochs * plan.per_epoch));
    return shard.is_stand_in ? trainer.StepWithoutShard(shard.tensors, options)
                             : trainer.Step(shard.tensors, options);
  } catch (const Error& error) {
    Fail(error.code(), "step ", trainer.steps() + 1, ": ", error.what());
  }
}

}  // namespace

void CheckTrainingFlags() {
  Require(FLAGS_epochs > 0 && FLAGS_batch_size > 0,
          "--epochs and --batch_size must be positive");
  Require(FLAGS_schedule == "constant" || FLAGS_schedule == "cosine",
          "--schedule is constant or cosine, not '", FLAGS_schedule, "'");
  Require(FLAGS_startup.empty() || FLAGS_schedule == "constant",
          "a program with its own optimiser takes no --schedule");
  Require(FLAGS_lod.empty(),
          "train takes no --lod; a host can give sequences to a Trainer");
}

bool HasFixedBatch(const Trainer& trainer, Job job) {
  return std::any_of(trainer.inputs().begin(), trainer.inputs().end(),
                     [&](const VarDesc& input) {
                       return input.dims && !input.dims->empty() &&
                              input.dims->front() ==
                                  FLAGS_batch_size / job.size;
                     });
}

void RunSteps(Trainer& trainer, const TrainingPlan& plan,
              const std::filesystem::path& checkpoint, Job job) {
  const bool reports = job.rank == 0;
  const int64_t last = plan.epochs * plan.per_epoch;
  if (reports && trainer.steps() > 0)
    std::cout << "resuming after step " << trainer.steps()
              << (trainer.steps() < last
                      ? ""
                      : "; nothing is left to train, so raise --epochs or "
                        "choose another --output_dir")
              << std::endl;
  Profiler profiler;
  StepProgress progress(trainer.steps(), last, plan.per_epoch);
  Interrupts interrupts;
  for (auto saved = Clock::now(); trainer.steps() < last;) {
    const double loss = Step(trainer, plan, profiler);
    const int64_t done = trainer.steps();
    if (reports) progress.Add(done, loss);
    if (reports && plan.after_step) plan.after_step(loss);
    const bool ends_epoch = reports && done % plan.per_epoch == 0;
    const bool stops = interrupts.Vote() && done < last;
    if (stops || done == last || (ends_epoch && plan.after_epoch) ||
        SecondsSince(saved) >= FLAGS_checkpoint_seconds) {
      if (reports && plan.before_checkpoint) plan.before_checkpoint();
      trainer.SaveCheckpoint(checkpoint);
      saved = Clock::now();
    }
    if (ends_epoch)
      progress.EndEpoch(done, plan.after_epoch ? plan.after_epoch() : "");
    if (!stops) continue;
    // No process may end the job before rank 0 has saved.
    interrupts.Vote();
    LeaveJob();
    Fail(ErrorCode::kCancelled, "interrupted after step ", done,
         "; the checkpoint is saved, and the same command goes on from it");
  }
  if (reports) ReportProfile(profiler, true);
}

}  // namespace paddle_ops::runner
