#ifndef PADDLE_OPS_TOOLS_PICTURES_TRAINING_CHART_H_
#define PADDLE_OPS_TOOLS_PICTURES_TRAINING_CHART_H_

#include <cstdint>
#include <string>

#include "tools/pictures/training/history.h"

namespace paddle_ops::runner {

// An SVG file with the loss and the validation's scores over the epochs.
std::string Chart(const History& history, int64_t epochs, int64_t per_epoch);

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_TRAINING_CHART_H_
