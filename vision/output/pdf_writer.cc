#include "paddle_ops/vision/output/pdf_writer.h"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <new>
#include <ostream>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::vision {
namespace {

std::string Deflate(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
               reinterpret_cast<const Bytef*>(bytes.data()),
               bytes.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace

PdfWriter::PdfWriter(std::ostream& stream) : stream_(stream) {
  // The second line tells programs that the file is binary.
  Write("%PDF-1.5\n%\xE2\xE3\xCF\xD3\n");
}

void PdfWriter::Write(std::string_view bytes) {
  stream_.write(bytes.data(), std::ssize(bytes));
  written_ += bytes.size();
}

void PdfWriter::Define(size_t number, std::string_view object) {
  offsets_[number] = written_;
  Write(StrCat(number, " 0 obj\n"));
  Write(object);
  Write("\nendobj\n");
}

std::string PdfWriter::Add(std::string_view object) {
  offsets_.push_back(0);
  Define(offsets_.size() - 1, object);
  return StrCat(offsets_.size() - 1, " 0 R");
}

std::string PdfWriter::AddStream(std::string_view entries,
                                 std::string_view bytes) {
  return Add(StrCat("<<", entries, "/Length ", bytes.size(), ">>\nstream\n",
                    bytes, "\nendstream"));
}

void PdfWriter::AddPage(double width, double height, std::string_view resources,
                        std::string_view contents) {
  const std::string stream =
      AddStream("/Filter/FlateDecode", Deflate(contents));
  pages_ += Add(StrCat("<</Type/Page/Parent 1 0 R/MediaBox[0 0 ",
                       PdfNumbers({width, height}), "]/Resources<<", resources,
                       ">>/Contents ", stream, ">>"));
  pages_ += '\n';
  ++page_count_;
}

void PdfWriter::Finish() {
  constexpr size_t kOffsetDigits = 10;
  Define(1,
         StrCat("<</Type/Pages/Count ", page_count_, "/Kids[", pages_, "]>>"));
  const std::string root = Add("<</Type/Catalog/Pages 1 0 R>>");
  const uint64_t table = written_;
  if (StrCat(table).size() > kOffsetDigits)
    Fail(ErrorCode::kResourceExhausted, "the PDF is past the limit of 10 GB");
  Write(StrCat("xref\n0 ", offsets_.size(), "\n0000000000 65535 f \n"));
  for (size_t i = 1; i < offsets_.size(); ++i) {
    const std::string digits = StrCat(offsets_[i]);
    Write(std::string(kOffsetDigits - digits.size(), '0') + digits +
          " 00000 n \n");
  }
  Write(StrCat("trailer\n<</Size ", offsets_.size(), "/Root ", root,
               ">>\nstartxref\n", table, "\n%%EOF\n"));
}

std::string PdfNumbers(std::initializer_list<double> numbers) {
  std::string text;
  for (const double number : numbers) {
    char digits[32];
    const double bounded =
        std::isnan(number) ? 0 : std::clamp(number, -1e9, 1e9);
    text.append(digits, std::to_chars(digits, std::end(digits), bounded,
                                      std::chars_format::fixed, 5)
                            .ptr);
    text += ' ';
  }
  return text;
}

std::string PdfHex(uint32_t value, int digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789ABCDEF"[value >> 4 * digits & 15];
  return text;
}

std::string PdfUtf16(char32_t symbol) {
  if (symbol < 0x10000) return PdfHex(symbol, 4);
  return PdfHex(0xD7C0 + (symbol >> 10), 4) +
         PdfHex(0xDC00 + (symbol & 0x3FF), 4);
}

}  // namespace paddle_ops::vision
