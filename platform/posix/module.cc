#include "paddle_ops/platform/module.h"

#include <dlfcn.h>

#include <string>
#include <string_view>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/platform/module_entry.h"

namespace paddle_ops {

namespace {

bool IsSharedLibrary() {
  Dl_info object;
  return dladdr(reinterpret_cast<void*>(&IsSharedLibrary), &object) != 0 &&
         std::string_view(object.dli_fname).find("libpaddle_ops.") !=
             std::string_view::npos;
}

}  // namespace

const void* LoadModule(std::string_view name, const char* entry) {
  return LoadSharedObject(StrCat("libpaddle_ops_", name, ".so"), entry);
}

const void* LoadSharedObject(const std::string& file, const char* entry_name) {
  // In a host that links the static library, a module would bring in a second
  // copy.
  if (!IsSharedLibrary()) {
    Fail(ErrorCode::kUnavailable, "cannot load ", file,
         ": modules need libpaddle_ops.so, and this program links the static "
         "library");
  }
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* symbol = handle != nullptr ? dlsym(handle, entry_name) : nullptr;
  if (symbol == nullptr)
    Fail(ErrorCode::kUnavailable, "cannot load ", file, ": ", dlerror());
  const ModuleEntry entry =
      reinterpret_cast<decltype(&PaddleOpsModule)>(symbol)();
  dlclose(handle);
  if (std::string_view(entry.version) != PADDLE_OPS_VERSION) {
    Fail(ErrorCode::kUnavailable, file, " is from release ", entry.version,
         ", but the library is from ", PADDLE_OPS_VERSION);
  }
  return entry.object;
}

void* FindInLoadedLibrary(const char* file, const char* function) {
  void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* found = dlsym(library, function);
  dlclose(library);
  return found;
}

}  // namespace paddle_ops
