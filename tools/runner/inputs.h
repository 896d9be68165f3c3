#ifndef PADDLE_OPS_TOOLS_RUNNER_INPUTS_H_
#define PADDLE_OPS_TOOLS_RUNNER_INPUTS_H_

#include <map>
#include <string>
#include <vector>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::runner {

// Sets the inputs named by NAME=FILE.npy arguments and by --lod. With
// `make_up`, NAME=1x3x32x32 gives made-up values, and so does an input that is
// left out and has a fixed declared shape. Returns what it set.
std::map<std::string, Tensor> SetInputs(Predictor& predictor,
                                        const Strings& arguments, bool make_up);

// The same values for these inputs, without setting them.
std::map<std::string, Tensor> ReadInputs(const std::vector<VarDesc>& ports,
                                         const Strings& arguments,
                                         bool make_up);

// Seeded, and scaled so that activations keep about their size from layer to
// layer.
ParameterMap MakeUpParameters(const Program& program);

// With the parameters that --params or --random_weights asks for.
Model LoadFromFlags(const std::string& path);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_INPUTS_H_
