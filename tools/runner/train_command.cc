
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/platform/path.h"
#include "tools/runner/batches.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"
#include "tools/runner/interrupts.h"
#include "tools/runner/output_files.h"
#include "tools/runner/system.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A line for each epoch, and on a terminal one that follows the steps.
class Progress {
 public:
  Progress(int64_t first, int64_t last, int64_t per_epoch)
      : first_(first), last_(last), per_epoch_(per_epoch) {}
  ~Progress() { Show(""); }

  void Add(int64_t done, double loss) {
    sum_ += loss;
    ++count_;
    const bool ends_epoch = done % per_epoch_ == 0;
    if (!ends_epoch && SecondsSince(shown_) < 0.1) return;
    shown_ = Clock::now();
    const int64_t left =
        std::llround(SecondsSince(start_) * static_cast<double>(last_ - done) /
                     static_cast<double>(done - first_));
    const std::string line =
        StrCat("epoch ", (done + per_epoch_ - 1) / per_epoch_, "/",
               last_ / per_epoch_, ", step ", done, "/", last_, ", loss ",
               static_cast<float>(sum_ / count_), ", ", left / 60, " min ",
               left % 60, " s left");
    Show(ends_epoch ? "" : line);
    if (!ends_epoch) return;
    std::cout << line << std::endl;
    sum_ = count_ = 0;
  }

 private:
  static void Show(const std::string& line) {
    if (HasTerminal()) std::cerr << "\r\x1b[K" << line;
  }

  int64_t first_;
  int64_t last_;
  int64_t per_epoch_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_;
  double sum_ = 0;
  double count_ = 0;
};

// Labels come in any dtype that holds them.
Tensor ConvertLabels(const Tensor& labels, DType dtype) {
  Tensor converted = labels.Cast(dtype);
  Require(IsFloat(dtype) ||
              converted.ToVector<double>() == labels.ToVector<double>(),
          "the labels must be whole class numbers, or a row of shares for each "
          "sample");
  return converted;
}

void RequireApartFromInput(const fs::path& folder, const fs::path& program) {
  for (const fs::path& input :
       {program, PathOf(FLAGS_params), PathOf(FLAGS_startup)}) {
    std::error_code absent;
    const fs::path real = fs::canonical(input, absent);
    for (const fs::path& place :
         {real, real.parent_path(), fs::absolute(input, absent).parent_path()})
      Require(input.empty() || !fs::equivalent(folder, place, absent),
              "--output_dir must not be the folder of '", input,
              "', which is never overwritten");
  }
}

// A run that is killed during a save leaves its temporary file.
void RemoveTemporaries(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = StrCat(entry.path().filename());
    if (name.starts_with(".paddle-ops-") && name.ends_with(".tmp"))
      fs::remove(entry, error);
  }
}

// Whether the program states that it takes just the samples of a full batch.
bool HasFixedBatch(const Trainer& trainer, const Job& job) {
  return std::any_of(trainer.inputs().begin(), trainer.inputs().end(),
                     [&](const VarDesc& input) {
                       return input.dims && !input.dims->empty() &&
                              input.dims->front() ==
                                  FLAGS_batch_size / job.size;
                     });
}

std::vector<Tensor> OrderData(const Trainer& trainer, const Strings& files,
                              const Tensor& labels) {
  std::vector<VarDesc> ports = trainer.inputs();
  if (labels.has_value()) ports.pop_back();
  std::map<std::string, Tensor> given = ReadInputs(ports, files, false);
  std::vector<Tensor> data;
  for (const VarDesc& port : ports) {
    Require(given.contains(port.name), "input '", port.name, "' is missing");
    data.push_back(given.extract(port.name).mapped());
  }
  if (!given.empty())
    Fail(ErrorCode::kNotFound, "the model has no input '", given.begin()->first,
         "'");
  if (labels.has_value())
    data.push_back(ConvertLabels(labels, trainer.inputs().back().dtype));
  Require(!data.empty(), "the program has no input");
  for (const Tensor& tensor : data)
    Require(tensor.rank() > 0 && tensor.dim(0) > 0 &&
                tensor.dim(0) == data[0].dim(0),
            "each file must have the same samples along its first axis, but "
            "there are ",
            data[0], " and ", tensor);
  return data;
}

void RunSteps(Trainer& trainer, Batches& batches, const fs::path& checkpoint,
              bool reports) {
  const int64_t last = FLAGS_epochs * batches.per_epoch();
  if (reports && trainer.steps() > 0)
    std::cout << "resuming after step " << trainer.steps()
              << (trainer.steps() < last
                      ? ""
                      : "; nothing is left to train, so raise --epochs or "
                        "choose another --output_dir")
              << std::endl;
  Profiler profiler;
  Progress progress(trainer.steps(), last, batches.per_epoch());
  Interrupts interrupts;
  for (auto saved = Clock::now(); trainer.steps() < last;) {
    try {
      const Batches::Shard shard = batches.At(trainer.steps());
      const RunOptions options = RunOptionsFromFlags(profiler);
      const double loss = shard.is_stand_in
                              ? trainer.StepWithoutShard(shard.tensors, options)
                              : trainer.Step(shard.tensors, options);
      if (reports) progress.Add(trainer.steps(), loss);
    } catch (const Error& error) {
      Fail(error.code(), "step ", trainer.steps() + 1, ": ", error.what());
    }
    const bool stops = interrupts.Vote() && trainer.steps() < last;
    if (!stops && trainer.steps() < last &&
        SecondsSince(saved) < FLAGS_checkpoint_seconds)
      continue;
    trainer.SaveCheckpoint(checkpoint);
    saved = Clock::now();
    if (!stops) continue;
    // No process may end the job before rank 0 has saved.
    interrupts.Vote();
    LeaveJob();
    Fail(ErrorCode::kCancelled, "interrupted after step ", trainer.steps(),
         "; the checkpoint is saved, and the same command goes on from it");
  }
  if (reports) ReportProfile(profiler, true);
}

}  // namespace

void TrainCommand(const Strings& arguments) {
  Require(!arguments.empty() && !FLAGS_output_dir.empty() &&
              FLAGS_labels.empty() != FLAGS_startup.empty(),
          "usage: paddle-ops train MODEL NAME=FILE.npy ... --output_dir=DIR, "
          "with --labels=FILE.npy or --startup=PROGRAM");
  Require(FLAGS_epochs > 0 && FLAGS_batch_size > 0,
          "--epochs and --batch_size must be positive");
  Require(FLAGS_lod.empty(),
          "train takes no --lod; a host can give sequences to a Trainer");
  const fs::path folder = PathOf(FLAGS_output_dir);
  const ProgramFile source = LoadProgram(PathOf(arguments[0]));
  RequireApartFromInput(folder, source.path);
  TrainOptions training = TrainOptionsFromFlags();
  Require(!training.startup || !training.output.empty(),
          "with --startup, --fetch must name the output of the trained model");
  const Tensor labels =
      FLAGS_labels.empty() ? Tensor() : LoadNpy(PathOf(FLAGS_labels));
  if (training.loss == "cross_entropy" && IsFloat(labels.dtype()) &&
      labels.rank() > 1 && labels.dim(-1) > 1)
    training.loss = "soft_cross_entropy";
  const bool is_stored =
      !training.startup || !FLAGS_params.empty() ||
      fs::exists(fs::path(source.path).replace_extension(".pdiparams"));
  Model model = is_stored ? LoadFromFlags(arguments[0])
                          : Model{source.program, {}, {StrCat(source.path)}};
  const InputFiles inputs(model.sources, arguments);
  Trainer trainer(std::move(model), training, OptionsFromFlags());

  const Job job = JoinJob();
  Batches batches(
      OrderData(trainer, {arguments.begin() + 1, arguments.end()}, labels),
      FLAGS_batch_size, HasFixedBatch(trainer, job), training.seed, job);
  trainer.SetNote(batches.Note());
  // Paddle reads a PIR program only in its own form.
  const bool is_pir = source.format == ProgramFormat::kPirJson;
  const fs::path result = folder / (is_pir ? "model.json" : "model.pdmodel");
  const fs::path parameters = folder / "model.pdiparams";
  const fs::path checkpoint = folder / "checkpoint";
  std::optional<OutputFolder> held;
  if (job.rank == 0) {
    // What could refuse the result is tried before the training.
    const Model untrained = trainer.Export();
    for (const fs::path& output : {result, parameters, checkpoint})
      inputs.RequireApart(output);
    held.emplace(folder, false);
    // Resume() refuses a checkpoint of other training.
    if (!fs::exists(checkpoint)) {
      RequireNoModel(folder);
      Require(FLAGS_force || !fs::exists(parameters), "'", parameters,
              "' exists; --force replaces it");
    }
    Require(FLAGS_force || !fs::exists(result) ||
                HoldsProgram(result, untrained.program),
            "'", result, "' is another model; --force replaces it");
    RequireNoRival(untrained, result);
    RemoveTemporaries(folder);
  }
  trainer.Resume(checkpoint, batches.Migration());
  RunSteps(trainer, batches, checkpoint, job.rank == 0);
  if (job.rank == 0) {
    SaveWithoutRivals(trainer.Export(), result,
                      {.copy_program = is_pir ? source.path : fs::path()});
    std::cout << StrCat(result) << '\n';
  }
  LeaveJob();
}

}  // namespace paddle_ops::runner
