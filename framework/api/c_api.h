#ifndef PADDLE_OPS_FRAMEWORK_API_C_API_H_
#define PADDLE_OPS_FRAMEWORK_API_C_API_H_

// The C API, for other languages. It is valid C99.
//
// A call that can fail returns a status, and on failure leaves its results
// unset. Text is UTF-8 and ends with NUL. Use a handle on one thread at a time;
// PaddleOpsCancel() and PaddleOpsClone() may come from any thread.
#include <stddef.h>
#include <stdint.h>

#include "paddle_ops/platform/export.h"

#ifdef __cplusplus
extern "C" {
#endif

// New numbers are added at the end.
typedef enum PaddleOpsStatus {
  kPaddleOpsOk = 0,
  kPaddleOpsInvalidArgument = 1,
  kPaddleOpsNotFound = 2,
  kPaddleOpsBadFile = 3,
  kPaddleOpsUnsupported = 4,
  kPaddleOpsResourceExhausted = 5,
  kPaddleOpsUnavailable = 6,
  kPaddleOpsCancelled = 7,
  kPaddleOpsTimeout = 8,
  kPaddleOpsDeadlock = 9,
  kPaddleOpsChannelClosed = 10,
  kPaddleOpsEndOfData = 11,
  kPaddleOpsInternal = 12
} PaddleOpsStatus;

// Values of a `dtype`.
enum {
  kPaddleOpsUndefined = -1,
  kPaddleOpsBool = 0,
  kPaddleOpsInt16 = 1,
  kPaddleOpsInt32 = 2,
  kPaddleOpsInt64 = 3,
  kPaddleOpsFloat16 = 4,
  kPaddleOpsFloat32 = 5,
  kPaddleOpsFloat64 = 6,
  kPaddleOpsUInt8 = 20,
  kPaddleOpsInt8 = 21,
  kPaddleOpsBFloat16 = 22,
  kPaddleOpsComplex64 = 23,
  kPaddleOpsComplex128 = 24
};

// A dense, row-major array. It owns nothing.
typedef struct PaddleOpsTensor {
  int32_t dtype;
  int32_t rank;
  const int64_t* dims;
  const void* data;
} PaddleOpsTensor;

// An input or output as the model declares it. A rank or a dim of -1 is
// unknown. The pointers last as long as the predictor.
typedef struct PaddleOpsPort {
  const char* name;
  int32_t dtype;
  int32_t rank;
  const int64_t* dims;
} PaddleOpsPort;

typedef struct PaddleOpsOptions PaddleOpsOptions;
typedef struct PaddleOpsPredictor PaddleOpsPredictor;
// An output that outlives its run and its predictor.
typedef struct PaddleOpsValue PaddleOpsValue;

PADDLE_OPS_API const char* PaddleOpsVersion(void);
// Of this thread's latest failure. It lasts until the thread's next one.
PADDLE_OPS_API const char* PaddleOpsLastError(void);

// These mirror paddle_ops::Options. A predictor keeps its own copy.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsCreateOptions(PaddleOpsOptions** options);
PADDLE_OPS_API void PaddleOpsDestroyOptions(PaddleOpsOptions* options);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetThreads(PaddleOpsOptions* options,
                                                   int32_t threads);
// Starts one pool for all the predictors that are loaded with these options.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsShareThreads(PaddleOpsOptions* options,
                                                     int32_t threads);
// "cpu" or "cuda:N".
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetPlace(PaddleOpsOptions* options,
                                                 const char* place);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetOptimize(PaddleOpsOptions* options,
                                                    int32_t optimize);
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsSetMemoryLimit(PaddleOpsOptions* options, size_t bytes);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetFileFolder(PaddleOpsOptions* options,
                                                      const char* folder);
// Each call names one more variable to give instead of the model's outputs.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsAddFetch(PaddleOpsOptions* options,
                                                 const char* name);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetUseMkldnn(PaddleOpsOptions* options,
                                                     int32_t use);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetAllowTf32(PaddleOpsOptions* options,
                                                     int32_t allow);
// "float32", which is the default, "bfloat16", or for a GPU "float16".
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetPrecision(PaddleOpsOptions* options,
                                                     const char* precision);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetSeed(PaddleOpsOptions* options,
                                                uint64_t seed);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetDumpPasses(PaddleOpsOptions* options,
                                                      const char* folder);
// `log` may be called from several threads at once, until the last predictor
// with these options is destroyed. Null turns logging off.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetLogger(
    PaddleOpsOptions* options, int32_t verbosity,
    void (*log)(void* context, int32_t level, const char* message),
    void* context);

// Adds the operators of a shared object, for the whole process.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsLoadPlugin(const char* path);

// `options` may be null.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsLoad(const char* model,
                                             const PaddleOpsOptions* options,
                                             PaddleOpsPredictor** predictor);
// Both buffers may be freed once it returns.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsLoadFromMemory(
    const void* program, size_t program_size, const void* parameters,
    size_t parameters_size, const PaddleOpsOptions* options,
    PaddleOpsPredictor** predictor);
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsClone(const PaddleOpsPredictor* predictor, PaddleOpsPredictor** clone);
// All Destroy functions accept null.
PADDLE_OPS_API void PaddleOpsDestroy(PaddleOpsPredictor* predictor);

// 0 for null.
PADDLE_OPS_API size_t PaddleOpsInputCount(const PaddleOpsPredictor* predictor);
PADDLE_OPS_API size_t PaddleOpsOutputCount(const PaddleOpsPredictor* predictor);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsDescribeInput(
    const PaddleOpsPredictor* predictor, size_t index, PaddleOpsPort* port);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsDescribeOutput(
    const PaddleOpsPredictor* predictor, size_t index, PaddleOpsPort* port);

// Copies the elements. They serve every run until the input is set again.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSetInput(PaddleOpsPredictor* predictor,
                                                 const char* name,
                                                 const PaddleOpsTensor* tensor);
// The same with no copy: each run reads the caller's elements.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsBorrowInput(PaddleOpsPredictor* predictor, const char* name,
                     const PaddleOpsTensor* tensor);
// The same, for elements at `place` that `owner` keeps alive. `release` is
// called once, on any thread, when they are no longer used, even if this call
// fails. It must not use the predictor.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsShareInput(PaddleOpsPredictor* predictor, const char* name,
                    const PaddleOpsTensor* tensor, const char* place,
                    void (*release)(void* owner), void* owner);
// Groups the rows, or else the sequences, of an input that has been set. So
// give the finest level first.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsAddInputLod(PaddleOpsPredictor* predictor, const char* name,
                     const int64_t* offsets, size_t count);

// Each later run leaves that output's elements in the caller's memory, and
// fails if they do not fit. Null ends the binding.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsBindOutput(
    PaddleOpsPredictor* predictor, size_t index, void* elements, size_t bytes);

// Later runs are profiled afresh, or with 0 not at all.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsSetProfiling(PaddleOpsPredictor* predictor, int32_t on);
// The text lasts until the next call of this function.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsGetProfileTable(PaddleOpsPredictor* predictor, const char** table);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsSaveTrace(PaddleOpsPredictor* predictor,
                                                  const char* path);

// A timeout of 0 is none.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsRun(PaddleOpsPredictor* predictor,
                                            double timeout_seconds);
PADDLE_OPS_API PaddleOpsStatus PaddleOpsCancel(PaddleOpsPredictor* predictor);
// Also frees inputs and outputs of 1 MB or more, unless they are borrowed.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsReleaseMemory(PaddleOpsPredictor* predictor);

// What these two point to lasts until the next run or release of memory.
PADDLE_OPS_API PaddleOpsStatus PaddleOpsGetOutput(
    const PaddleOpsPredictor* predictor, size_t index, PaddleOpsTensor* tensor);
// Level 0 is the coarsest. A level that the output lacks has a count of 0.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsGetOutputLod(const PaddleOpsPredictor* predictor, size_t index,
                      size_t level, const int64_t** offsets, size_t* count);

// As PaddleOpsGetOutput(), but `tensor` lasts until `value` is destroyed.
PADDLE_OPS_API PaddleOpsStatus
PaddleOpsKeepOutput(const PaddleOpsPredictor* predictor, size_t index,
                    PaddleOpsTensor* tensor, PaddleOpsValue** value);
PADDLE_OPS_API void PaddleOpsDestroyValue(PaddleOpsValue* value);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // PADDLE_OPS_FRAMEWORK_API_C_API_H_
