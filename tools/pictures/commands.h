// The commands for pictures. Each takes the arguments after its name, prints to
// standard output, and throws on failure.

#ifndef PADDLE_OPS_TOOLS_PICTURES_COMMANDS_H_
#define PADDLE_OPS_TOOLS_PICTURES_COMMANDS_H_

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops::runner {

void OcrCommand(const Strings& arguments);
void PredictCommand(const Strings& arguments);
void TrainOnPicturesCommand(const Strings& arguments);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_COMMANDS_H_
