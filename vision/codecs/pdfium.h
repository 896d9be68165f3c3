#ifndef PADDLE_OPS_VISION_CODECS_PDFIUM_H_
#define PADDLE_OPS_VISION_CODECS_PDFIUM_H_

#include <mutex>

namespace paddle_ops::vision {

// The part of PDFium's C API that is used here. No distribution packages its
// headers, and it is loaded only when it is needed.
struct Pdfium {
  using Handle = void*;
  using ULong = unsigned long;

  struct FileAccess {
    ULong length;
    int (*get_block)(void* user, ULong offset, unsigned char* to, ULong bytes);
    void* user;
  };

  // Drawing the fields of a form needs none of the callbacks.
  struct FormCallbacks {
    int version = 1;
    void* absent[64] = {};
  };

  static constexpr ULong kPasswordError = 4;
  static constexpr int kImageObject = 3;
  static constexpr int kFormObject = 5;
  static constexpr int kBgrBitmap = 2;
  static constexpr int kDrawAnnotations = 0x01;
  static constexpr int kReverseByteOrder = 0x10;

  // PDFium is not thread-safe, so its callers must hold this.
  static std::unique_lock<std::mutex> Lock();
  // Throws kUnavailable if the library cannot be loaded.
  static const Pdfium& Get();

  ULong (*GetLastError)();
  Handle (*LoadCustomDocument)(FileAccess* file, const char* password);
  void (*CloseDocument)(Handle document);
  int (*GetPageCount)(Handle document);
  Handle (*LoadPage)(Handle document, int index);
  void (*ClosePage)(Handle page);
  float (*GetPageWidthF)(Handle page);
  float (*GetPageHeightF)(Handle page);
  int (*CountObjects)(Handle page);
  Handle (*GetObject)(Handle page, int index);
  int (*GetType)(Handle object);
  int (*GetImagePixelSize)(Handle object, unsigned* width, unsigned* height);
  Handle (*CreateBitmap)(int width, int height, int format, void* pixels,
                         int row_bytes);
  void (*DestroyBitmap)(Handle bitmap);
  void (*RenderPageBitmap)(Handle bitmap, Handle page, int left, int top,
                           int width, int height, int turns, int flags);
  int (*CountInnerObjects)(Handle form_object);
  Handle (*GetInnerObject)(Handle form_object, ULong index);
  int (*GetMatrix)(Handle object, float* six_numbers);
  Handle (*GetImageBitmap)(Handle object);
  int (*GetFormType)(Handle document);
  Handle (*InitForms)(Handle document, FormCallbacks* callbacks);
  void (*OnAfterLoadPage)(Handle page, Handle forms);
  void (*OnBeforeClosePage)(Handle page, Handle forms);
  void (*ExitForms)(Handle forms);
  void (*DrawFields)(Handle forms, Handle bitmap, Handle page, int left,
                     int top, int width, int height, int turns, int flags);
};

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_CODECS_PDFIUM_H_
