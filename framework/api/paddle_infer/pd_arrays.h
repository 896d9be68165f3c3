#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PD_ARRAYS_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PD_ARRAYS_H_

// Makes the structs that Paddle's C API returns. The caller owns each result,
// and frees it as pd_utils.h says. All are thread-safe.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "paddle_tensor.h"
#include "pd_types.h"

namespace paddle_infer::ops_internal {

PD_Cstr* NewCstr(const std::string& text);
PD_OneDimArrayCstr* NewCstrArray(const std::vector<std::string>& texts);
PD_OneDimArrayInt32* NewShape(const std::vector<int>& dims);
PD_TwoDimArraySize* NewLod(const std::vector<std::vector<size_t>>& lod);
PD_IOInfos* NewInfos(const std::vector<std::string>& names,
                     const std::map<std::string, std::vector<int64_t>>& shapes,
                     const std::map<std::string, DataType>& types);

}  // namespace paddle_infer::ops_internal

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PD_ARRAYS_H_
