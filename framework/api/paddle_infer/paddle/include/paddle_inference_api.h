#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_INFERENCE_API_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_INFERENCE_API_H_

// The whole C++ API of Paddle Inference. It is valid C++11. Every failure
// throws an exception that is derived from std::exception.

// Hosts rely on getting all of these from here.
#include <cassert>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_analysis_config.h"
#include "paddle_experimental.h"
#include "paddle_fluid_api.h"
#include "paddle_predictor.h"
#include "paddle_tensor.h"

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_INFERENCE_API_H_
