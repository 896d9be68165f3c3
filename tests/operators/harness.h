// The one harness that every operator on tensors is tested through.

#ifndef PADDLE_OPS_TESTS_OPERATORS_HARNESS_H_
#define PADDLE_OPS_TESTS_OPERATORS_HARNESS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {

using TensorSlots = std::map<std::string, std::vector<Tensor>>;

struct OpCase {
  std::string type;
  TensorSlots inputs;
  AttrMap attrs;
  TensorSlots outputs;
  // If set, the case must throw with this in its message.
  std::string error;
  int64_t program_version = 0;
  // What gave the outputs, for the operator reference.
  std::string oracle = "worked examples";
  std::string name;
};

// Runs the case in a scope twice, then with each input overwritten by the
// output, then through the passes with all inputs but one as constants.
void CheckOp(const OpCase& test, const Options& options = {.threads = 1});

// Runs the case once in a scope, and returns it with the outputs that it gave.
// Where the dtypes of the results are not declared, no pass widens halves.
OpCase WithOwnResults(OpCase test, const Options& options,
                      bool declares_dtypes = true);

// The cases, and some more, whose operators have gradients. Their inputs are
// float32, and their outputs only name the slots.
std::vector<OpCase> GradientCases();
// With `overwritten`, the first output is that input's variable.
Program ProgramFor(const OpCase& test, ParameterMap& values,
                   ParameterMap& wanted, const std::string& overwritten = "");

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_OPERATORS_HARNESS_H_
