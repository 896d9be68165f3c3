#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_COMMON_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_COMMON_H_

// The scalar types of Paddle's C API. It is valid C99.
#include <stddef.h>
#include <stdint.h>

#ifndef _WIN32
#define PADDLE_CAPI_EXPORT __attribute__((visibility("default")))
#else
#define PADDLE_CAPI_EXPORT
#endif

// Hosts may annotate their own pointers with these.
#ifndef __pd_give
#define __pd_give
#endif
#ifndef __pd_take
#define __pd_take
#endif
#ifndef __pd_keep
#define __pd_keep
#endif

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

typedef int8_t PD_Bool;

typedef int32_t PD_PrecisionType;
enum { PD_PRECISION_FLOAT32 = 0, PD_PRECISION_INT8 = 1, PD_PRECISION_HALF = 2 };

typedef int32_t PD_PlaceType;
enum {
  PD_PLACE_UNK = -1,
  PD_PLACE_CPU = 0,
  PD_PLACE_GPU = 1,
  PD_PLACE_XPU = 2
};

// The two integer types are in the other order in the C++ API.
typedef int32_t PD_DataType;
enum {
  PD_DATA_UNK = -1,
  PD_DATA_FLOAT32 = 0,
  PD_DATA_INT32 = 1,
  PD_DATA_INT64 = 2,
  PD_DATA_UINT8 = 3,
  PD_DATA_INT8 = 4
};

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_COMMON_H_
