#include "paddle_ops/vision/codecs/pdfium.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "paddle_ops/platform/error.h"
#include "paddle_ops/vision/document.h"

namespace paddle_ops::vision {
namespace {

// The caller must hold Pdfium::Lock().
std::filesystem::path& NamedLibrary() {
  static auto* const path = new std::filesystem::path;
  return *path;
}

std::filesystem::path InstalledLibrary() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&InstalledLibrary), &self);
  return std::filesystem::path(self.dli_fname).parent_path() / "paddle-ops" /
         "libpdfium.so";
}

// A host may use the same file, as pypdfium2 does, without our lock. A copy in
// memory has its own state.
std::string PrivateCopy(const std::filesystem::path& library) {
  std::ifstream from(library, std::ios::binary);
  if (!from) return library;
  std::string copy =
      StrCat("/proc/self/fd/", memfd_create("pdfium", MFD_CLOEXEC));
  std::ofstream(copy, std::ios::binary) << from.rdbuf();
  return copy;
}

Pdfium Load() {
  const std::string file = NamedLibrary().empty() ? InstalledLibrary().string()
                                                  : PrivateCopy(NamedLibrary());
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    Fail(ErrorCode::kUnavailable,
         "PDF pages and marked-up pictures need PDFium, which `pip install "
         "pypdfium2` or `tools/setup.sh vision` gets: ",
         dlerror());
  const auto bind = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr)
      Fail(ErrorCode::kUnavailable, "this PDFium is too old: it lacks ", name);
  };
  Pdfium api{};
  bind(api.GetLastError, "FPDF_GetLastError");
  bind(api.LoadCustomDocument, "FPDF_LoadCustomDocument");
  bind(api.CloseDocument, "FPDF_CloseDocument");
  bind(api.GetPageCount, "FPDF_GetPageCount");
  bind(api.LoadPage, "FPDF_LoadPage");
  bind(api.ClosePage, "FPDF_ClosePage");
  bind(api.GetPageWidthF, "FPDF_GetPageWidthF");
  bind(api.GetPageHeightF, "FPDF_GetPageHeightF");
  bind(api.CountObjects, "FPDFPage_CountObjects");
  bind(api.GetObject, "FPDFPage_GetObject");
  bind(api.GetType, "FPDFPageObj_GetType");
  bind(api.GetImagePixelSize, "FPDFImageObj_GetImagePixelSize");
  bind(api.CreateBitmap, "FPDFBitmap_CreateEx");
  bind(api.DestroyBitmap, "FPDFBitmap_Destroy");
  bind(api.RenderPageBitmap, "FPDF_RenderPageBitmap");
  bind(api.CountInnerObjects, "FPDFFormObj_CountObjects");
  bind(api.GetInnerObject, "FPDFFormObj_GetObject");
  bind(api.GetMatrix, "FPDFPageObj_GetMatrix");
  bind(api.GetImageBitmap, "FPDFImageObj_GetBitmap");
  bind(api.GetFormType, "FPDF_GetFormType");
  bind(api.InitForms, "FPDFDOC_InitFormFillEnvironment");
  bind(api.OnAfterLoadPage, "FORM_OnAfterLoadPage");
  bind(api.OnBeforeClosePage, "FORM_OnBeforeClosePage");
  bind(api.ExitForms, "FPDFDOC_ExitFormFillEnvironment");
  bind(api.DrawFields, "FPDF_FFLDraw");
  void (*initialize)() = nullptr;
  bind(initialize, "FPDF_InitLibrary");
  initialize();
  return api;
}

}  // namespace

std::unique_lock<std::mutex> Pdfium::Lock() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

const Pdfium& Pdfium::Get() {
  static const Pdfium api = Load();
  return api;
}

void UsePdfium(const std::filesystem::path& library) {
  const auto lock = Pdfium::Lock();
  NamedLibrary() = library;
}

}  // namespace paddle_ops::vision
