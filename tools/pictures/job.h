// A task and its flags as JSON, for those who continue or share the job.

#ifndef PADDLE_OPS_TOOLS_PICTURES_JOB_H_
#define PADDLE_OPS_TOOLS_PICTURES_JOB_H_

#include "tools/pictures/batch.h"

namespace paddle_ops::runner {

vision::DocumentOptions DocumentOptionsFromFlags();

// All that decides the answers, other than the inputs.
Record JobIdentity(const PageTask& task);
// What paddle_ops.vision._ray needs to know.
Record RayRequest(const PageTask& task);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_JOB_H_
