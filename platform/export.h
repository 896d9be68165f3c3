// Marks what the shared library exports. Everything else is hidden.

#ifndef PADDLE_OPS_PLATFORM_EXPORT_H_
#define PADDLE_OPS_PLATFORM_EXPORT_H_

#define PADDLE_OPS_API __attribute__((visibility("default")))

#endif  // PADDLE_OPS_PLATFORM_EXPORT_H_
