#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_WORKSPACE_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_WORKSPACE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/paddle_infer/model_source.h"
#include "paddle_ops/framework/api/paddle_infer/port.h"
#include "paddle_ops/framework/api/paddle_infer/probes.h"
#include "paddle_ops/platform/fork.h"
#include "paddle_predictor.h"

namespace paddle_infer::ops_internal {

// All that stands behind one Predictor and its handles. Calls that overlap take
// turns.
class Workspace {
 public:
  static std::unique_ptr<Workspace> Create(const Config& config);
  // With null, the clone has this one's stream.
  std::unique_ptr<Workspace> Clone(void* stream) const;
  // Writes the profile, if there is one.
  ~Workspace();

  const std::vector<paddle_ops::VarDesc>& inputs() const {
    return plain_->inputs();
  }
  const std::vector<paddle_ops::VarDesc>& outputs() const {
    return plain_->outputs();
  }
  // `role` chooses between an input and an output of one name.
  std::unique_ptr<Tensor> Handle(const std::string& name, Port::Role role);

  void Run();
  void ReleaseTemporaries();
  uint64_t ReleaseMemory();

  void AddHook(bool is_input, const OutputTensorHookFunc& hook);
  void AddHook(const Exp_OutputHookFunc& hook);

  void* stream() const { return stream_; }
  void set_stream(void* stream) { stream_ = stream; }
  void WaitForStream() const;

  // It is recursive, since one call of a handle may make another.
  paddle_ops::ForkSafeMutex& turn() { return turn_; }
  // Handles call these two with the turn held. The second means that the host
  // has a pointer through which it can change an input at any time.
  void NoteChangedInput() { has_inputs_of_run_ = false; }
  void NoteExposedInput() { has_exposed_input_ = true; }

 private:
  // What clones share. It is immutable.
  struct Origin {
    ModelSource source;
    paddle_ops::Options options;
    bool is_profiled = false;
  };
  // The model as its file has it.
  struct Uncompiled {
    paddle_ops::Model model;
    paddle_ops::DataFlow flow;
  };
  using Hook = std::function<void(const HookCall&, const paddle_ops::Tensor&)>;
  // A run copies the list, and a hook that has state must not be copied too.
  using Hooks = std::vector<std::shared_ptr<const Hook>>;

  Workspace(std::shared_ptr<const Origin> origin, paddle_ops::Predictor plain,
            void* stream);

  const Uncompiled& uncompiled();
  Port& AddInnerPort(const std::string& name, const char* side);
  // Makes later runs give these too. If it throws, nothing has changed.
  void Recompile(Probes probes);
  void Install(bool is_input, Hook hook);
  void RunOnInputs(paddle_ops::Profiler* profiler);

  const std::shared_ptr<const Origin> origin_;
  // It gives only the model's outputs, and clones are made from it.
  const std::shared_ptr<paddle_ops::Predictor> plain_;
  // The one that runs. Results keep an earlier one alive until the next run.
  std::shared_ptr<paddle_ops::Predictor> current_;
  std::unique_ptr<paddle_ops::Profiler> profiler_;
  std::atomic<void*> stream_;
  paddle_ops::ForkSafeMutex turn_;

  std::map<std::string, Port> inputs_;
  std::map<std::string, Port> results_;
  std::map<std::string, Port> weights_;
  bool has_run_ = false;
  bool has_inputs_of_run_ = false;
  bool has_exposed_input_ = false;

  std::optional<Uncompiled> uncompiled_;
  Probes probes_;
  std::vector<HookCall> hook_calls_;
  Hooks input_hooks_;
  Hooks output_hooks_;
};

}  // namespace paddle_infer::ops_internal

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_WORKSPACE_H_
