#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/platform/hash.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Samples in an order that follows from the seed and the epoch alone, so that a
// resumed run, and every process of a job, sees the same one.
class Batches {
 public:
  Batches(std::vector<Tensor> data, int64_t seed, Job job)
      : data_(std::move(data)), seed_(seed), job_(job) {}

  static int64_t Size(int64_t samples) {
    return std::min<int64_t>(FLAGS_batch_size, samples);
  }
  int64_t samples() const { return data_[0].dim(0); }
  int64_t per_epoch() const { return samples() / Size(samples()); }

  std::string Describe() const {
    StableHash hash;
    for (const Tensor& whole : data_) hash.Add(whole.raw_data(), whole.bytes());
    return StrCat("batches of ", Size(samples()), " from ", samples(),
                  " samples, data ", hash.value);
  }

  // This process's shard.
  std::vector<Tensor> At(int64_t step) {
    if (step / per_epoch() != epoch_) Shuffle(step / per_epoch());
    const int64_t size = Size(samples());
    const int64_t first =
        step % per_epoch() * size + size * job_.rank / job_.size;
    const int64_t rows =
        size * (job_.rank + 1) / job_.size - size * job_.rank / job_.size;
    std::vector<Tensor> batch;
    for (const Tensor& whole : data_) {
      Shape shape = whole.shape();
      shape[0] = rows;
      auto* to = static_cast<char*>(
          batch.emplace_back(whole.dtype(), shape).mutable_raw_data());
      const size_t bytes = whole.bytes() / samples();
      for (int64_t i = 0; i < rows; ++i)
        std::memcpy(to + i * bytes,
                    static_cast<const char*>(whole.raw_data()) +
                        order_[first + i] * bytes,
                    bytes);
    }
    return batch;
  }

 private:
  // Not std::shuffle, whose order differs between standard libraries.
  void Shuffle(int64_t epoch) {
    epoch_ = epoch;
    std::seed_seq both{seed_, seed_ >> 32, epoch};
    std::mt19937_64 random(both);
    order_.resize(samples());
    std::iota(order_.begin(), order_.end(), 0);
    for (size_t left = order_.size(); left > 1; --left)
      std::swap(order_[left - 1], order_[random() % left]);
  }

  std::vector<Tensor> data_;
  int64_t seed_;
  Job job_;
  int64_t epoch_ = -1;
  Ints order_;
};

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
    if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\x1b[K" << line;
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
       {program, fs::path(FLAGS_params), fs::path(FLAGS_startup)}) {
    std::error_code absent;
    const fs::path real = fs::canonical(input, absent);
    for (const fs::path& place :
         {real, real.parent_path(), fs::absolute(input, absent).parent_path()})
      Require(input.empty() || !fs::equivalent(folder, place, absent),
              "--output_dir must not be the folder of '", input.string(),
              "', which is never overwritten");
  }
}

void PrepareFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    Fail(ErrorCode::kUnavailable, "cannot create '", folder.string(),
         "': ", error.message());
  // What a run that was killed during a save has left.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(".paddle-ops-") && name.ends_with(".tmp"))
      fs::remove(entry, error);
  }
}

// Paddle reads a PIR program only in its own form.
fs::path SaveResult(const Model& model, const ProgramFile& source,
                    const fs::path& folder) {
  SaveModel(model, folder / "model.pdmodel");
  if (source.format != ProgramFormat::kPirJson) return folder / "model.pdmodel";
  fs::copy_file(source.path, folder / "model.pdmodel",
                fs::copy_options::overwrite_existing);
  fs::rename(folder / "model.pdmodel", folder / "model.json");
  return folder / "model.json";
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
  for (auto saved = Clock::now(); trainer.steps() < last;) {
    try {
      const double loss = trainer.Step(batches.At(trainer.steps()),
                                       RunOptionsFromFlags(profiler));
      if (reports) progress.Add(trainer.steps(), loss);
    } catch (const Error& error) {
      Fail(error.code(), "step ", trainer.steps() + 1, ": ", error.what());
    }
    if (trainer.steps() < last &&
        SecondsSince(saved) < FLAGS_checkpoint_seconds)
      continue;
    trainer.SaveCheckpoint(checkpoint);
    saved = Clock::now();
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
  const fs::path folder = FLAGS_output_dir;
  const ProgramFile source = LoadProgram(arguments[0]);
  RequireApartFromInput(folder, source.path);
  TrainOptions training = TrainOptionsFromFlags();
  Require(!training.startup || !training.output.empty(),
          "with --startup, --fetch must name the output of the trained model");
  const Tensor labels = FLAGS_labels.empty() ? Tensor() : LoadNpy(FLAGS_labels);
  if (training.loss == "cross_entropy" && IsFloat(labels.dtype()) &&
      labels.rank() > 1 && labels.dim(-1) > 1)
    training.loss = "soft_cross_entropy";
  const bool is_stored =
      !training.startup || !FLAGS_params.empty() ||
      fs::exists(fs::path(source.path).replace_extension(".pdiparams"));
  Trainer trainer(
      is_stored ? LoadFromFlags(arguments[0]) : Model{source.program}, training,
      OptionsFromFlags());

  const Job job = JoinJob();
  Batches batches(
      OrderData(trainer, {arguments.begin() + 1, arguments.end()}, labels),
      training.seed, job);
  const int64_t size = Batches::Size(batches.samples());
  Require(size >= job.size, "a batch of ", size, " cannot be shared by ",
          job.size, " processes");
  trainer.SetNote(batches.Describe());
  if (job.rank == 0) {
    trainer.Export();  // So that it cannot fail only at the end.
    PrepareFolder(folder);
  }
  trainer.Resume(folder / "checkpoint");
  RunSteps(trainer, batches, folder / "checkpoint", job.rank == 0);
  if (job.rank == 0)
    std::cout << SaveResult(trainer.Export(), source, folder).string() << '\n';
  LeaveJob();
}

}  // namespace paddle_ops::runner
