// Every function is thread-safe, and throws an Error that names the file.

#ifndef PADDLE_OPS_VISION_DESCRIPTION_TEXT_FILE_H_
#define PADDLE_OPS_VISION_DESCRIPTION_TEXT_FILE_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/platform/function_ref.h"

namespace paddle_ops::vision {

// Web pages and word processors write it for a space.
inline constexpr char kNoBreakSpace[] = "\u00a0";

// The text as valid UTF-8, without a byte-order mark.
std::string ReadText(const std::filesystem::path& file);
// Its lines, with any kind of line end and without spaces or tabs around them.
// A line that has nothing else is one space.
std::vector<std::string> ReadLines(const std::filesystem::path& file);
// The lines of a file of any size, as they are, with their numbers from 1. They
// are in UTF-8 if the file is in that or in UTF-16, but are not checked.
void ForEachLine(const std::filesystem::path& file,
                 FunctionRef<void(int64_t, std::string_view)> visit);

// Without spaces and tabs around it.
std::string_view Trimmed(std::string_view text);
// Numbers in the texts are compared as numbers.
bool IsNaturallyBefore(const std::string& a, const std::string& b);
// With small letters for those of ASCII, whatever the locale is.
std::string Lowered(std::string text);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_DESCRIPTION_TEXT_FILE_H_
