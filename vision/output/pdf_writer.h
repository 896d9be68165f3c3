#ifndef PADDLE_OPS_VISION_OUTPUT_PDF_WRITER_H_
#define PADDLE_OPS_VISION_OUTPUT_PDF_WRITER_H_

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace paddle_ops::vision {

// Writes the objects of a PDF file as they come, and keeps only their offsets.
// Libraries that write PDF hold the whole document until it is saved. It
// borrows the stream. Not thread-safe.
class PdfWriter {
 public:
  explicit PdfWriter(std::ostream& stream);

  // Each of these returns a reference to the new object.
  std::string Add(std::string_view object);
  // `entries` go into the stream's dictionary.
  std::string AddStream(std::string_view entries, std::string_view bytes);

  // The size is in points, and `resources` are the entries of that dictionary.
  void AddPage(double width, double height, std::string_view resources,
               std::string_view contents);
  void Finish();

 private:
  void Write(std::string_view bytes);
  void Define(size_t number, std::string_view object);

  std::ostream& stream_;
  uint64_t written_ = 0;
  // By number. Object 0 is unused, and 1 is the tree of pages, which comes
  // last.
  std::vector<uint64_t> offsets_{0, 0};
  std::string pages_;
  int page_count_ = 0;
};

// Each is followed by a space, and has no exponent, which PDF lacks.
std::string PdfNumbers(std::initializer_list<double> numbers);
// These give the digits of a hexadecimal string.
std::string PdfHex(uint32_t value, int digits);
std::string PdfUtf16(char32_t symbol);

}  // namespace paddle_ops::vision

#endif  // PADDLE_OPS_VISION_OUTPUT_PDF_WRITER_H_
