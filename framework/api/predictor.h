#ifndef PADDLE_OPS_FRAMEWORK_API_PREDICTOR_H_
#define PADDLE_OPS_FRAMEWORK_API_PREDICTOR_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/framework/core/variable.h"
#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

class Scope;

// A compiled model with its inputs and outputs. It takes any sequence of input
// sizes: declared sizes are only hints.
//
// Use one predictor on one thread at a time, and a Clone() for each other
// thread; calls that overlap take turns. Cancel() and Clone() may come from any
// thread. The child of a fork() may run, clone and destroy its parent's.
class PADDLE_OPS_API Predictor {
 public:
  // `model` is a folder, a prefix, a program file or its parameter file.
  static Predictor Load(const std::filesystem::path& model,
                        const Options& options = {});
  explicit Predictor(Model model, const Options& options = {});
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  // Shares the compiled program and its weights, and may outlive this one. It
  // has its own threads, unless the options give a pool, and its own inputs,
  // outputs and persistable state.
  Predictor Clone() const;

  // In feed and fetch order.
  const std::vector<VarDesc>& inputs() const;
  const std::vector<VarDesc>& outputs() const;

  // The value, usually a Tensor, serves every run until it is set again. Throws
  // for an unknown name, or another kind or dtype than is declared.
  void SetInput(std::string_view name, Variable value);
  // Forgets every input, so that no later run reads memory that was lent.
  void ClearInputs();
  // Each later run leaves that output's elements in the caller's memory, and
  // throws if they do not fit. Null ends the binding. Where the memory is
  // aligned to 64 bytes, the last kernel usually writes it directly, and then
  // Output() and its copies point there. `place` is that of the memory: the
  // CPU, or the predictor's GPU, where Output() may then be too.
  void BindOutput(std::string_view name, void* elements, size_t bytes,
                  Place place = {});
  // After an error the predictor can run again.
  void Run(const RunOptions& options = {});
  // Makes the run in progress, if there is one, throw kCancelled.
  void Cancel();

  // Gives the working memory back to the system, and returns how many bytes
  // that was. Input and output tensors of 1 MB or more go too, unless they are
  // borrowed. Smaller ones and persistable state stay.
  size_t ReleaseMemory();
  // The same, but every input and output stays.
  size_t ReleaseTemporaries();

  // Results of the last run, which must have succeeded. A reference lasts until
  // the next run or ReleaseMemory(); a copy, which is cheap, keeps its value.
  const Tensor& Output(size_t index) const;
  const Tensor& Output(std::string_view name) const;
  // For an output of any kind, or one that the run left without a value.
  const Variable& OutputVariable(size_t index) const;
  // The same as a copy, for a host whose other thread may start a run
  // meanwhile.
  Variable CopyOfOutput(size_t index) const;
  // Hands every output over, and has none until the next run. The caller can
  // then write to a tensor without a copy, unless the model keeps that value.
  std::vector<Variable> TakeOutputs();

 private:
  friend class Trainer;
  struct Compiled;
  struct State;

  explicit Predictor(std::shared_ptr<const Compiled> compiled);
  // It holds the persistable variables that the program writes.
  Scope& root_scope();

  std::unique_ptr<State> state_;
};

// One step of a compiled model.
struct PlacedStep {
  int block = 0;
  // In the file's block, of this operator or of the one that it stands for.
  int index = 0;
  std::string type;
  Place place;
  // Why it is on the CPU, if the options ask for another place.
  std::string reason;
  // For a copy to the host: the variable as it is declared, and the types of
  // the operators that read the copy.
  std::optional<VarDesc> copied;
  std::vector<std::string> readers;
};

// Where a Predictor would run each step. It needs no device and no module.
PADDLE_OPS_API std::vector<PlacedStep> PlanPlacement(Model model,
                                                     const Options& options);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_PREDICTOR_H_
