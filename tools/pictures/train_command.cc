// `train --data`, which fine-tunes a text recogniser or a classifier on
// pictures.

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <optional>
#include <utility>

#include "tools/pictures/commands.h"
#include "tools/pictures/picture_flags.h"
#include "tools/pictures/training/last_layer.h"
#include "tools/pictures/training/picture_batches.h"
#include "tools/pictures/training/results.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"
#include "tools/runner/training_loop.h"

namespace paddle_ops::runner {
namespace {

void SetDefaults() {
  SetDefault("batch_size", "16");
  SetDefault("learning_rate", "0.0003");
  SetDefault("schedule", "cosine");
  SetDefault("clip_norm", "5");
}

// Fine-tuning takes about so many steps whatever the size of the set, but a
// large one deserves more than one look, and a tiny one would only be learnt by
// heart.
int64_t DefaultEpochs(int64_t per_epoch) {
  constexpr int64_t kSteps = 500;
  return std::clamp<int64_t>((kSteps + per_epoch - 1) / per_epoch, 3, 50);
}

// Pictures are prepared and validated side by side, each on one thread.
Predictor OnOneThread(Model model) {
  Options options = OptionsFromFlags();
  options.threads = 1;
  options.dump_passes.clear();
  return Predictor(std::move(model), options);
}

Score Validate(Model model, const DataSet& data,
               const vision::TrainingTask& task, ThreadPool& pool) {
  const vision::TrainingTask::Reader read =
      task.ReaderWith(OnOneThread(std::move(model)));
  std::atomic<int64_t> right = 0;
  std::atomic<int64_t> edits = 0;
  std::atomic<int64_t> length = 0;
  pool.ParallelFor(data.size(), [&](int64_t index, int) {
    const DataSet::Item item = data.Load(index);
    const vision::Misreading misreading =
        vision::Compare(read(item.picture), item.label);
    if (misreading.edits == 0) ++right;
    edits += misreading.edits;
    length += misreading.length;
  });
  Score score{static_cast<double>(right) / data.size()};
  if (task.outline().reads_text)
    score.edit_distance = static_cast<double>(edits) / length;
  return score;
}

std::string PirOf(const ProgramFile& source) {
  if (source.format != ProgramFormat::kPirJson) return "";
  std::ifstream file(source.path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// What a checkpoint must agree on, besides the batches.
std::string NoteOf(const vision::TrainingTask::Outline& outline) {
  StableHash hash;
  for (const auto& [name, text] : outline.files)
    hash.Add(text.data(), text.size());
  return StrCat(", description ", hash.value,
                FLAGS_validation.empty() ? "" : ", validated");
}

void Announce(const DataSet& data,
              const vision::TrainingTask::Outline& outline) {
  const int64_t classes = std::ssize(outline.origins);
  const int64_t added = std::ranges::count(outline.origins, -1);
  std::cout << data.size() << " pictures, " << classes << " classes";
  if (added > 0 || classes != outline.old_classes)
    std::cout << ": " << classes - added << " of the model's "
              << outline.old_classes << ", and " << added << " new";
  if (data.quoted_labels() > 0)
    std::cout
        << "; the quotes around " << data.quoted_labels()
        << " of the labels are taken for a spreadsheet's, and not for text";
  std::cout << std::endl;
}

// A folder inside --data would be taken for a class, or for a part of one.
void RequireValidationApart() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::is_directory(FLAGS_data, ignored) ||
      !fs::is_directory(FLAGS_validation, ignored))
    return;
  const fs::path inside = fs::relative(FLAGS_validation, FLAGS_data);
  Require(
      inside == "." || *inside.begin() == "..",
      "--validation must not be inside --data, whose folders are the classes");
}

}  // namespace

void TrainOnPicturesCommand(const Strings& arguments) {
  Require(
      arguments.size() == 1 && !FLAGS_data.empty() && !FLAGS_output_dir.empty(),
      "usage: paddle-ops train MODEL --data=LABELS.txt --output_dir=DIR");
  for (const char* flag : {"fetch", "loss", "startup"})
    Require(!IsGiven(flag), "--data does not go with --", flag);
  SetDefaults();
  CheckTrainingFlags();
  RequireValidationApart();
  const ProgramFile source = LoadProgram(arguments[0]);
  // PaddleOCR and PaddleX look for this name.
  TrainingFolder folder(source, "inference");
  Model model = LoadFromFlags(arguments[0]);
  const InputFiles inputs(model.sources, {});
  const std::unique_ptr<vision::TrainingTask> task = vision::TrainingTask::Of(
      OnOneThread(model), {.model = arguments[0],
                           .dictionary = FLAGS_dict,
                           .data = FLAGS_data,
                           .left_out = folder.path(),
                           .picture = PictureSettingsFromFlags()});
  RequireOneOfClasses(model.program);
  const vision::TrainingTask::Outline& outline = task->outline();

  Options options = OptionsFromFlags();
  options.pool = std::make_shared<ThreadPool>(options.threads);
  ThreadPool& pool = *options.pool;
  Strings problems;
  const DataSet data(FLAGS_data, folder.path(), *task, pool, problems);
  std::optional<DataSet> validation;
  if (!FLAGS_validation.empty())
    validation.emplace(FLAGS_validation, folder.path(), *task, pool, problems);
  Require(problems.empty(), "nothing was trained, because of ", problems.size(),
          problems.size() == 1 ? " fault" : " faults", " in the data:\n",
          StrJoin(problems, "\n"));

  TrainOptions training = TrainOptionsFromFlags();
  const ClassChange change(std::move(model), PirOf(source), outline.old_classes,
                           outline.origins, training.optimizer);
  if (!training.parameters.empty())
    std::ranges::copy(change.GrownParameters(),
                      std::back_inserter(training.parameters));
  training.loss = outline.reads_text ? "ctc" : "cross_entropy";
  Trainer trainer(change.ToTrain(), training, options);
  const Job job = JoinJob();
  PictureBatches batches(data, *task, pool,
                         {.size = FLAGS_batch_size,
                          .always_full = HasFixedBatch(trainer, job),
                          .augments = FLAGS_augment,
                          .seed = training.seed,
                          .job = job});
  trainer.SetNote(batches.Note() + NoteOf(outline));

  const int64_t per_epoch = batches.per_epoch();
  const int64_t epochs =
      IsGiven("epochs") ? FLAGS_epochs : DefaultEpochs(per_epoch);
  Results::Settings kept{epochs, per_epoch, outline.files};
  if (validation)
    kept.validate = [&](Model trained) {
      return Validate(std::move(trained), *validation, *task, pool);
    };
  Results results(trainer, change, folder, std::move(kept));
  if (job.rank == 0) folder.Claim(results.Latest(), inputs, results.Names());
  trainer.Resume(folder.checkpoint());
  if (job.rank == 0) {
    Announce(data, outline);
    results.Begin();
  }
  RunSteps(trainer,
           {.epochs = epochs,
            .per_epoch = per_epoch,
            .batch = [&](int64_t step) { return batches.At(step); },
            .after_step = [&](double loss) { results.AddLoss(loss); },
            .before_checkpoint = [&] { results.SaveCurves(); },
            .after_epoch = [&] { return results.EndEpoch(); }},
           folder.checkpoint(), job);
  if (job.rank == 0) {
    results.Report();
    std::cout << StrCat(folder.program()) << '\n';
  }
  LeaveJob();
}

}  // namespace paddle_ops::runner
