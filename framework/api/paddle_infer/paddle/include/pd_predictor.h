#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_PREDICTOR_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_PREDICTOR_H_

// Each call is that of paddle_infer::Predictor. Use a predictor and its tensors
// on one thread at a time; PD_PredictorClone() may come from any. A call that
// fails returns null, 0 or FALSE.
#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

// The config stays the caller's. This fails if an earlier call on it did.
PADDLE_CAPI_EXPORT PD_Predictor* PD_PredictorCreate(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Predictor* PD_PredictorClone(PD_Predictor* predictor);
// It accepts null. Calls on its tensors fail afterwards, but for
// PD_TensorDestroy() and PD_TensorGetName().
PADDLE_CAPI_EXPORT void PD_PredictorDestroy(PD_Predictor* predictor);

PADDLE_CAPI_EXPORT size_t PD_PredictorGetInputNum(PD_Predictor* predictor);
PADDLE_CAPI_EXPORT size_t PD_PredictorGetOutputNum(PD_Predictor* predictor);
PADDLE_CAPI_EXPORT PD_OneDimArrayCstr* PD_PredictorGetInputNames(
    PD_Predictor* predictor);
PADDLE_CAPI_EXPORT PD_OneDimArrayCstr* PD_PredictorGetOutputNames(
    PD_Predictor* predictor);
PADDLE_CAPI_EXPORT PD_IOInfos* PD_PredictorGetInputInfos(
    PD_Predictor* predictor);
PADDLE_CAPI_EXPORT PD_IOInfos* PD_PredictorGetOutputInfos(
    PD_Predictor* predictor);
// Each handle is new, and needs its own PD_TensorDestroy().
PADDLE_CAPI_EXPORT PD_Tensor* PD_PredictorGetInputHandle(
    PD_Predictor* predictor, const char* name);
PADDLE_CAPI_EXPORT PD_Tensor* PD_PredictorGetOutputHandle(
    PD_Predictor* predictor, const char* name);

// It also fails while the latest attempt to set an input's shape, elements or
// LoD is one that failed. No output can be read after a failure.
PADDLE_CAPI_EXPORT PD_Bool PD_PredictorRun(PD_Predictor* predictor);
PADDLE_CAPI_EXPORT void PD_PredictorClearIntermediateTensor(
    PD_Predictor* predictor);
PADDLE_CAPI_EXPORT uint64_t
PD_PredictorTryShrinkMemory(PD_Predictor* predictor);

// The text of paddle_infer::GetVersion(), which the caller does not free.
PADDLE_CAPI_EXPORT const char* PD_GetVersion(void);
// Paddle lacks this one. It gives the message of this thread's latest failure,
// or "", which lasts until the thread's next one.
PADDLE_CAPI_EXPORT const char* PD_GetLastError(void);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_PREDICTOR_H_
