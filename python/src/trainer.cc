#include "paddle_ops/framework/api/trainer.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <optional>
#include <vector>

#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/profiler.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

// Ctrl-C waits for the step, since an update that was cut short would leave
// some weights a step ahead of the others.
double Step(Trainer& trainer, const nb::tuple& batch,
            GuardedProfiler* profiler) {
  const std::vector<VarDesc>& ports = trainer.inputs();
  Require(batch.size() == ports.size(), "a batch takes ", ports.size(),
          " arrays, not ", batch.size());
  BorrowedArrays arrays;
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < ports.size(); ++i)
    tensors.push_back(arrays.ToTensor(batch[i], ports[i]));
  const ActiveRun run(std::nullopt, profiler);
  const ReleasedGil released;
  return trainer.Step(tensors, run.options());
}

}  // namespace

// The Python class holds a lock around each call.
void BindTrainer(nb::module_& module) {
  using Path = std::filesystem::path;
  const nb::call_guard<ReleasedGil> without_gil;
  nb::class_<TrainOptions>(module, "TrainOptions")
      .def(nb::init<>())
      .def_rw("loss", &TrainOptions::loss)
      .def_rw("output", &TrainOptions::output)
      .def_rw("optimizer", &TrainOptions::optimizer)
      .def_rw("learning_rate", &TrainOptions::learning_rate)
      .def_rw("momentum", &TrainOptions::momentum)
      .def_rw("weight_decay", &TrainOptions::weight_decay)
      .def_rw("clip_norm", &TrainOptions::clip_norm)
      .def_rw("parameters", &TrainOptions::parameters)
      .def_rw("train_mode", &TrainOptions::train_mode)
      .def_rw("seed", &TrainOptions::seed);
  nb::class_<Trainer>(module, "Trainer")
      .def("inputs",
           [](const Trainer& trainer) {
             return DescribePorts(trainer.inputs());
           })
      .def("steps", &Trainer::steps)
      .def("set_learning_rate", &Trainer::SetLearningRate)
      .def("step", Step, nb::arg(), nb::arg().none())
      .def("save_checkpoint", &Trainer::SaveCheckpoint, without_gil)
      .def(
          "resume",
          [](Trainer& trainer, const Path& path) { trainer.Resume(path); },
          without_gil)
      .def("export", &Trainer::Export, without_gil);
  module.def(
      "make_trainer",
      [](const Model& model, const TrainOptions& training,
         const Options& options) { return Trainer(model, training, options); },
      without_gil);
}

}  // namespace paddle_ops::python
