// `train` on arrays. With --data, paddle-ops-vision takes its place.

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/platform/path.h"
#include "tools/runner/batches.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"
#include "tools/runner/output_files.h"
#include "tools/runner/training_folder.h"
#include "tools/runner/training_loop.h"

namespace paddle_ops::runner {
namespace {

namespace fs = std::filesystem;

// Labels come in any dtype that holds them.
Tensor ConvertLabels(const Tensor& labels, DType dtype) {
  Tensor converted = labels.Cast(dtype);
  Require(IsFloat(dtype) ||
              converted.ToVector<double>() == labels.ToVector<double>(),
          "the labels must be whole class numbers, or a row of shares for each "
          "sample");
  return converted;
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

}  // namespace

void TrainCommand(const Strings& arguments) {
  Require(!arguments.empty() && !FLAGS_output_dir.empty() &&
              FLAGS_labels.empty() != FLAGS_startup.empty(),
          "usage: paddle-ops train MODEL --output_dir=DIR, with "
          "--data=LABELS.txt, or with NAME=FILE.npy ... and --labels=FILE.npy "
          "or --startup=PROGRAM");
  for (const char* flag : {"validation", "dict", "augment"})
    Require(!IsGiven(flag), "--", flag, " needs --data");
  CheckTrainingFlags();
  const ProgramFile source = LoadProgram(PathOf(arguments[0]));
  TrainingFolder folder(source, "model");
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
  if (job.rank == 0) folder.Claim(trainer.Export(), inputs);
  trainer.Resume(folder.checkpoint(), batches.Migration());
  RunSteps(trainer,
           {.epochs = FLAGS_epochs,
            .per_epoch = batches.per_epoch(),
            .batch = [&](int64_t step) { return batches.At(step); }},
           folder.checkpoint(), job);
  if (job.rank == 0) {
    const bool is_pir = source.format == ProgramFormat::kPirJson;
    SaveWithoutRivals(trainer.Export(), folder.program(),
                      {.copy_program = is_pir ? source.path : fs::path()});
    std::cout << StrCat(folder.program()) << '\n';
  }
  LeaveJob();
}

}  // namespace paddle_ops::runner
