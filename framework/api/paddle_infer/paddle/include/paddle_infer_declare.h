#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_INFER_DECLARE_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_INFER_DECLARE_H_

// Marks what libpaddle_inference.so exports. Hosts of the static library may
// define it as nothing.
#ifndef PD_INFER_DECL
#ifdef _WIN32
#define PD_INFER_DECL
#else
#define PD_INFER_DECL __attribute__((visibility("default")))
#endif
#endif

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_INFER_DECLARE_H_
