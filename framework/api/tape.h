#ifndef PADDLE_OPS_FRAMEWORK_API_TAPE_H_
#define PADDLE_OPS_FRAMEWORK_API_TAPE_H_

#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Runs operators at once, one at a time, and keeps their results so that it can
// take gradients by the rules of AppendBackward(). Not thread-safe.
class PADDLE_OPS_API Tape {
 public:
  // A tensor on the tape that gave it.
  struct Value {
    int64_t id = -1;
  };
  using Inputs = std::map<std::string, std::vector<Value>>;

  explicit Tape(const Options& options = {});
  Tape(Tape&&) noexcept;
  Tape& operator=(Tape&&) noexcept;
  ~Tape();

  Value Add(Tensor tensor);
  // Returns the operator's first output. If it throws, the tape is as it was.
  Value Run(const std::string& type, const Inputs& inputs, AttrMap attrs = {});
  // Returns an output for each entry of `slots`, which names a list once for
  // each of its variables.
  std::vector<Value> Run(const std::string& type, const Inputs& inputs,
                         AttrMap attrs, const Strings& slots);
  // The reference lasts as long as the tape.
  const Tensor& operator[](Value value) const;

  // Of the sum of `loss`. Throws as AppendBackward() does.
  std::vector<Tensor> Gradients(Value loss, const std::vector<Value>& wrt);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_TAPE_H_
