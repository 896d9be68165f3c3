// What the files in --output_dir are called.

#ifndef PADDLE_OPS_TOOLS_PICTURES_OUTPUT_NAMES_H_
#define PADDLE_OPS_TOOLS_PICTURES_OUTPUT_NAMES_H_

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace paddle_ops::runner {

enum class Format { kText, kHocr, kPdf, kMarked, kMask };

struct FormatInfo {
  Format format;
  // As --formats has it.
  std::string_view name;
  std::string_view infix;
  std::string_view extension;
  // Otherwise one file has every page.
  bool is_per_page = false;
};

inline constexpr std::array<FormatInfo, 5> kFormats = {{
    {Format::kText, "txt", "", ".txt"},
    {Format::kHocr, "hocr", "", ".hocr"},
    {Format::kPdf, "pdf", ".ocr", ".pdf"},
    {Format::kMarked, "marked", ".marked", ".jpg", true},
    {Format::kMask, "mask", ".mask", ".png", true},
}};

// Whether a path that a journal names lies in its folder.
inline bool StaysInside(const std::filesystem::path& path) {
  return path.is_relative() &&
         !path.lexically_normal().string().starts_with("../");
}

// The outputs of one input.
struct OutputNames {
  // Pages count from 0.
  std::filesystem::path Of(Format format, int page = 0) const {
    const FormatInfo& info = kFormats[static_cast<size_t>(format)];
    std::filesystem::path path = stem;
    path += info.infix;
    if (info.is_per_page && pages > 1) path += "-" + std::to_string(page + 1);
    return path += info.extension;
  }

  // Calls visit(path) for every file that any format might have.
  template <class Visit>
  void ForEach(const Visit& visit) const {
    for (const FormatInfo& info : kFormats)
      for (int page = 0; page < (info.is_per_page ? pages : 1); ++page)
        visit(Of(info.format, page));
  }

  std::filesystem::path stem;
  int pages = 1;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_OUTPUT_NAMES_H_
