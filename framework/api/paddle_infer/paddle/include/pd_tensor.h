#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_TENSOR_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_TENSOR_H_

// Each call is that of paddle_infer::Tensor, under its predictor's thread rule.
// A call that fails returns null or PD_DATA_UNK, and sets PD_GetLastError().
#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

// It frees only the handle, accepts null, and may come from any thread.
PADDLE_CAPI_EXPORT void PD_TensorDestroy(PD_Tensor* tensor);
// The text lasts as long as the handle.
PADDLE_CAPI_EXPORT const char* PD_TensorGetName(PD_Tensor* tensor);
PADDLE_CAPI_EXPORT PD_DataType PD_TensorGetDataType(PD_Tensor* tensor);
PADDLE_CAPI_EXPORT void PD_TensorReshape(PD_Tensor* tensor, size_t rank,
                                         int32_t* shape);
PADDLE_CAPI_EXPORT PD_OneDimArrayInt32* PD_TensorGetShape(PD_Tensor* tensor);
// It copies `lod`.
PADDLE_CAPI_EXPORT void PD_TensorSetLod(PD_Tensor* tensor,
                                        PD_TwoDimArraySize* lod);
PADDLE_CAPI_EXPORT PD_TwoDimArraySize* PD_TensorGetLod(PD_Tensor* tensor);

PADDLE_CAPI_EXPORT void PD_TensorCopyFromCpuFloat(PD_Tensor* tensor,
                                                  const float* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyFromCpuInt64(PD_Tensor* tensor,
                                                  const int64_t* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyFromCpuInt32(PD_Tensor* tensor,
                                                  const int32_t* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyFromCpuUint8(PD_Tensor* tensor,
                                                  const uint8_t* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyFromCpuInt8(PD_Tensor* tensor,
                                                 const int8_t* data);

// These fail if the tensor has another type. As they return nothing, they then
// set every bit of `data`, which makes NaN or -1, as far as either type
// reaches.
PADDLE_CAPI_EXPORT void PD_TensorCopyToCpuFloat(PD_Tensor* tensor, float* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyToCpuInt64(PD_Tensor* tensor,
                                                int64_t* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyToCpuInt32(PD_Tensor* tensor,
                                                int32_t* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyToCpuUint8(PD_Tensor* tensor,
                                                uint8_t* data);
PADDLE_CAPI_EXPORT void PD_TensorCopyToCpuInt8(PD_Tensor* tensor, int8_t* data);

// The predictor owns the memory that the rest return. It lasts until an input's
// elements are set again, or until an output's next run.
PADDLE_CAPI_EXPORT float* PD_TensorMutableDataFloat(PD_Tensor* tensor,
                                                    PD_PlaceType place);
PADDLE_CAPI_EXPORT int64_t* PD_TensorMutableDataInt64(PD_Tensor* tensor,
                                                      PD_PlaceType place);
PADDLE_CAPI_EXPORT int32_t* PD_TensorMutableDataInt32(PD_Tensor* tensor,
                                                      PD_PlaceType place);
PADDLE_CAPI_EXPORT uint8_t* PD_TensorMutableDataUint8(PD_Tensor* tensor,
                                                      PD_PlaceType place);
PADDLE_CAPI_EXPORT int8_t* PD_TensorMutableDataInt8(PD_Tensor* tensor,
                                                    PD_PlaceType place);
PADDLE_CAPI_EXPORT float* PD_TensorDataFloat(PD_Tensor* tensor,
                                             PD_PlaceType* place,
                                             int32_t* count);
PADDLE_CAPI_EXPORT int64_t* PD_TensorDataInt64(PD_Tensor* tensor,
                                               PD_PlaceType* place,
                                               int32_t* count);
PADDLE_CAPI_EXPORT int32_t* PD_TensorDataInt32(PD_Tensor* tensor,
                                               PD_PlaceType* place,
                                               int32_t* count);
PADDLE_CAPI_EXPORT uint8_t* PD_TensorDataUint8(PD_Tensor* tensor,
                                               PD_PlaceType* place,
                                               int32_t* count);
PADDLE_CAPI_EXPORT int8_t* PD_TensorDataInt8(PD_Tensor* tensor,
                                             PD_PlaceType* place,
                                             int32_t* count);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_TENSOR_H_
