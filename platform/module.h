// Optional back ends, as shared objects that are loaded on first use.

#ifndef PADDLE_OPS_PLATFORM_MODULE_H_
#define PADDLE_OPS_PLATFORM_MODULE_H_

#include <string>
#include <string_view>

namespace paddle_ops {

// Loads libpaddle_ops_<name>.so from the library's run path, and returns the
// object that it offers, which lives as long as the process. Throws
// kUnavailable with the cause. Thread-safe.
const void* LoadModule(std::string_view name,
                       const char* entry = "PaddleOpsModule");

// The same for any file whose function `entry` returns a ModuleEntry.
const void* LoadSharedObject(const std::string& file, const char* entry);

// A function of a library that the host has loaded, or null. It loads nothing,
// and the result lasts while the host keeps the library. Thread-safe.
void* FindInLoadedLibrary(const char* file, const char* function);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_MODULE_H_
