#include "paddle_ops/framework/api/trainer.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/executor.h"
#include "paddle_ops/framework/api/predictor.h"
#include "paddle_ops/framework/io/checkpoint.h"
#include "paddle_ops/framework/training/training_program.h"
#include "paddle_ops/platform/hash.h"
#include "paddle_ops/platform/job.h"

namespace paddle_ops {

namespace {

// It is kept with the rest of the state.
constexpr std::string_view kSteps = "@steps";

int64_t Mix(int64_t seed, int64_t step, int64_t rank) {
  std::seed_seq all{seed, seed >> 32, step, step >> 32, rank};
  return static_cast<int64_t>(std::mt19937_64(all)() >> 2) + 1;
}

// Seeded, so that every process and every resumed run starts the same.
void RunStartup(Program startup, int64_t seed, const Options& options,
                Model& model) {
  Require(!startup.blocks.empty(), "the start-up program has no block");
  int64_t index = 0;
  for (OpDesc& op : startup.blocks[0].ops) {
    if (op.type.ends_with("_random") && op.Attr<int64_t>("seed", 0) == 0)
      op.attrs["seed"] = Mix(seed, --index, 0);
  }
  Scope scope;
  Executor(std::move(startup),
           {.threads = 1, .memory_limit = options.memory_limit})
      .Run(scope);
  for (const VarDesc& var : model.program.Parameters()) {
    if (const Variable* value = scope.FindVar(var.name))
      model.parameters.emplace(var.name, *value);
  }
}

uint64_t Fingerprint(const ParameterMap& parameters) {
  StableHash hash;
  for (const auto& [name, value] : parameters) {
    if (const auto* tensor = value.GetIf<Tensor>())
      hash.Add(tensor->raw_data(), tensor->bytes());
  }
  return hash.value;
}

bool IsFinite(const Tensor& tensor) {
  return VisitDType(tensor.dtype(), [&]<class T>(T) {
    return std::all_of(tensor.data<T>(), tensor.data<T>() + tensor.numel(),
                       [](MathType<T> value) { return std::isfinite(value); });
  });
}

}  // namespace

struct Trainer::State {
  Variable& variable(std::string_view name) {
    return predictor.root_scope().Var(name);
  }
  int64_t steps() { return *variable(kSteps).Get<Tensor>().data<int64_t>(); }
  void set_steps(int64_t count) {
    variable(kSteps) = Tensor::Of<int64_t>({}, {count});
  }

  ParameterMap Values(const Strings& names) {
    ParameterMap values;
    for (const std::string& name : names)
      values[name] = variable(name).Get<Tensor>().ToHost();
    return values;
  }
  ParameterMap FiniteState() {
    ParameterMap values = Values(state);
    for (const auto& [name, value] : values)
      Require(IsFinite(value.Get<Tensor>()), "'", name,
              "' is not finite after step ", steps());
    return values;
  }
  void Restore(const ParameterMap& values) {
    for (const auto& [name, value] : values) variable(name) = value;
  }
  void BroadcastState() {
    if (job.size == 1) return;
    Program program;
    for (const std::string& name : state)
      program.blocks[0].ops.push_back(
          {"c_broadcast", {{"X", {name}}}, {{"Out", {name}}}});
    Restore(Values(state));
    Executor(std::move(program), {.threads = 1}).Run(predictor.root_scope());
  }
  std::string Identity(const std::string& with_note) {
    if (!fingerprint) fingerprint = Fingerprint(original.parameters);
    return StrCat(
        "weights ", *fingerprint, ", loss ", training.loss,
        training.startup
            ? ""
            : StrCat(training.output.empty() ? "" : " of ", training.output,
                     ", optimizer ", training.optimizer,
                     training.train_mode ? ", train mode" : ""),
        ", seed ", training.seed, with_note.empty() ? "" : ", ", with_note);
  }
  // `rows` is the batch's weight among the processes of a job.
  double Step(const std::vector<Tensor>& batch, int64_t rows,
              const RunOptions& options) {
    Require(batch.size() == inputs.size(), "a batch takes ", inputs.size(),
            " tensors, not ", batch.size());
    for (size_t i = 0; i < batch.size(); ++i)
      predictor.SetInput(inputs[i].name, batch[i]);
    predictor.SetInput(TrainingProgram::kRows,
                       Tensor::Of<double>({1}, {static_cast<double>(rows)}));
    predictor.SetInput(
        TrainingProgram::kSeed,
        Tensor::Of<int64_t>({1}, {Mix(training.seed, steps(), job.rank)}));
    const ParameterMap before = Values(early_state);
    try {
      predictor.Run(options);
    } catch (...) {
      Restore(before);
      throw;
    }
    set_steps(steps() + 1);
    return predictor.Output(0).ToVector<double>()[0];
  }

  TrainOptions training;
  Job job;
  Model original;
  std::vector<VarDesc> inputs;
  Strings state;
  Strings early_state;
  Predictor predictor;
  std::optional<uint64_t> fingerprint;
  std::string note;
};

Trainer::Trainer(Model model, const TrainOptions& training,
                 const Options& options) {
  Require(!model.program.blocks.empty(), "the program has no block");
  if (training.startup)
    RunStartup(*training.startup, training.seed, options, model);
  TrainingProgram built = BuildTrainingProgram(
      model, training, options.optimize && options.place.is_cpu());
  built.state.emplace_back(kSteps);
  Options own = options;
  own.fetch.clear();
  state_ = std::make_unique<State>(
      State{training, training.distributed ? JoinJob() : Job(),
            std::move(model), built.inputs, built.state, built.early_state,
            Predictor(std::move(built.model), own)});
  SetLearningRate(training.learning_rate);
  state_->set_steps(0);
  state_->BroadcastState();
}

Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

const std::vector<VarDesc>& Trainer::inputs() const { return state_->inputs; }
int64_t Trainer::steps() const { return state_->steps(); }
void Trainer::SetNote(std::string note) { state_->note = std::move(note); }
void Trainer::Cancel() { state_->predictor.Cancel(); }

void Trainer::SetLearningRate(double rate) {
  Require(std::isfinite(rate) && rate >= 0, "the learning rate cannot be ",
          rate);
  state_->predictor.SetInput(TrainingProgram::kRate,
                             Tensor::Of<double>({1}, {rate}));
}

double Trainer::Step(const std::vector<Tensor>& batch,
                     const RunOptions& options) {
  const int64_t rows =
      batch.empty() || batch.back().rank() == 0 ? 1 : batch.back().dim(0);
  return state_->Step(batch, rows, options);
}

double Trainer::StepWithoutShard(const std::vector<Tensor>& stand_in,
                                 const RunOptions& options) {
  Require(state_->job.size > 1, "only a process of a job can lack a shard");
  return state_->Step(stand_in, 0, options);
}

void Trainer::SaveCheckpoint(const std::filesystem::path& path) const {
  if (state_->job.rank == 0)
    WriteCheckpoint(path, state_->Identity(state_->note),
                    state_->FiniteState());
}

void Trainer::Resume(const std::filesystem::path& path,
                     const NoteMigration& migration) {
  std::error_code error;
  if (state_->job.rank == 0 &&
      (std::filesystem::exists(path, error) || error)) {
    const bool migrates =
        migration.steps &&
        ReadCheckpointIdentity(path) == state_->Identity(migration.note);
    const ParameterMap stored = ReadCheckpoint(
        path, state_->Identity(migrates ? migration.note : state_->note),
        state_->Values(state_->state));
    const int64_t count =
        *stored.find(kSteps)->second.Get<Tensor>().data<int64_t>();
    if (count < 0 || count > Shape::kMaxElements)
      Fail(ErrorCode::kBadFile, "'", path, "' is damaged: it is at step ",
           count);
    state_->Restore(stored);
    if (migrates) state_->set_steps(migration.steps(count));
  }
  state_->BroadcastState();
}

Model Trainer::Export() const {
  Model model = state_->original;
  for (auto& [name, value] : state_->FiniteState()) {
    if (model.parameters.contains(name))
      model.parameters[name] = std::move(value);
  }
  if (!state_->training.startup) return model;
  Model pruned{
      InferenceProgram(std::move(model.program), state_->training.output),
      {},
      std::move(model.sources)};
  for (const VarDesc& var : pruned.program.Parameters())
    pruned.parameters.insert(model.parameters.extract(var.name));
  return pruned;
}

}  // namespace paddle_ops
