#include "tests/fuzz/targets.h"

#include <chrono>
#include <utility>

#include "paddle_ops/framework/io/array_reader.h"
#include "paddle_ops/framework/io/parameters.h"
#include "tests/fuzz/program_mutator.h"
#include "tests/operators/fixtures.h"
#include "tests/support/support.h"

namespace paddle_ops::fuzz {

namespace {

constexpr size_t kMemoryLimit = 4 << 20;

bool IsAccepted(FunctionRef<void()> action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The first byte says how many tensors there are, and which is sparse.
bool ReadParameters(std::string_view bytes) {
  if (bytes.empty()) return false;
  std::vector<VarDesc> declared(1 + (bytes[0] & 1));
  if ((bytes[0] & 2) != 0) declared[0].kind = VarKind::kSelectedRows;
  return IsAccepted([&] {
    FileReader file("parameters", bytes.substr(1));
    for (const auto& [name, value] : ReadRecords(file, declared)) {
      if (const auto* tensor = value.GetIf<Tensor>())
        tensor->Cast(DType::kFloat64);
    }
  });
}

Strings ParameterSeeds() {
  const TempFolder folder;
  Strings seeds;
  const Tensor pair = Floats({2, 1}, {1, 2});
  for (const Variable& value :
       {Variable(WithLod(pair, {{0, 2}, {0, 1, 2}})), Variable(Bool(true)),
        Variable(SelectedRows{{0, 3}, 4, pair})}) {
    AtomicFileWriter file(folder / "seed");
    WriteRecord(value, file);
    file.Commit();
    const std::string record = ReadFile(folder / "seed");
    seeds.push_back(value.kind() == VarKind::kTensor
                        ? StrCat("\1", record, record)
                        : "\2" + record);
  }
  return seeds;
}

bool ReadNpy(std::string_view bytes) {
  return IsAccepted([&] {
    FileReader file("array", bytes);
    ReadNpyArray(file).Cast(DType::kFloat64);
  });
}

Strings NpySeeds() {
  const TempFolder folder;
  Strings seeds;
  for (const Tensor& tensor :
       {Floats({2, 3}, {1, 2, 3, 4, 5, 6}), Bool(true), Longs({0, 2}, {})}) {
    SaveNpy(tensor, folder / "seed");
    std::string seed = seeds.emplace_back(ReadFile(folder / "seed"));
    seeds.push_back(seed.replace(seed.find("False"), 5, "True "));
  }
  return seeds;
}

bool ReadProgram(std::string_view bytes) {
  return IsAccepted([&] {
    Predictor(Model{ParseProgram(std::string(bytes))},
              {.threads = 1, .memory_limit = kMemoryLimit});
  });
}

// Mostly PIR, and one program in each protobuf form.
Strings ProgramFileSeeds() {
  const TempFolder folder;
  Strings seeds = {ReadFile(SourcePath("examples/core_five.pbtxt"))};
  SaveModel({ParseProgram(seeds[0])}, folder / "seed.pdmodel");
  seeds.push_back(ReadFile(folder / "seed.pdmodel"));
  for (const nlohmann::json& record : ReadFixtures("exports_3.3.1.jsonl"))
    seeds.push_back(record["program"]);
  return seeds;
}

bool RunProgram(std::string_view bytes) {
  return IsAccepted([&] {
    Trial trial = MutatedTrial(bytes);
    trial.options.memory_limit = kMemoryLimit;
    Predictor predictor(std::move(trial.model), trial.options);
    for (const VarDesc& input : predictor.inputs())
      predictor.SetInput(input.name, trial.inputs[input.name]);
    // The second run has a memory plan.
    for (int run = 0; run < 2; ++run) {
      predictor.Run(trial.may_not_end
                        ? RunOptions{std::chrono::milliseconds(20)}
                        : RunOptions{});
      for (size_t i = 0; i < predictor.outputs().size(); ++i) {
        if (const auto* tensor = predictor.OutputVariable(i).GetIf<Tensor>())
          CheckLod(tensor->lod(), tensor->rank() > 0 ? tensor->dim(0) : 0);
      }
    }
  });
}

}  // namespace

const std::vector<Target>& Targets() {
  static const std::vector<Target> targets = {
      {"parameters", ReadParameters, ParameterSeeds},
      {"npy", ReadNpy, NpySeeds},
      {"pir", ReadProgram, ProgramFileSeeds},
      {"program", RunProgram, TrialSeeds}};
  return targets;
}

}  // namespace paddle_ops::fuzz
