// Marks what the shared library exports. Everything else is hidden.

#ifndef PADDLE_OPS_PLATFORM_EXPORT_H_
#define PADDLE_OPS_PLATFORM_EXPORT_H_

#ifdef _WIN32
// The DLL exports only the C APIs, from a list that the build makes.
#define PADDLE_OPS_API
#else
#define PADDLE_OPS_API __attribute__((visibility("default")))
#endif

#endif  // PADDLE_OPS_PLATFORM_EXPORT_H_
