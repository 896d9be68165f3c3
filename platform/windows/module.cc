#include "paddle_ops/platform/module.h"

#include <windows.h>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

const void* LoadModule(std::string_view name, const char* entry) {
  return LoadSharedObject(StrCat("the ", name, " module"), entry);
}

// A module calls the C++ API, which no DLL exports: its layouts and exceptions
// would tie every host to one compiler.
const void* LoadSharedObject(const std::string& file, const char* /*entry*/) {
  Fail(ErrorCode::kUnavailable, "cannot load ", file,
       ": there are no modules or plugins on Windows");
}

void* FindInLoadedLibrary(const char* file, const char* function) {
  const HMODULE library = GetModuleHandleA(file);
  if (library == nullptr) return nullptr;
  return reinterpret_cast<void*>(GetProcAddress(library, function));
}

}  // namespace paddle_ops
