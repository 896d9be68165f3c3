// Saves a picture as a searchable PDF and reads that back, which takes the
// vision library, its codecs and the PDFium that was installed with it.

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "paddle_ops/vision/vision.h"

int main() {
  namespace vision = paddle_ops::vision;
  vision::Picture grey(40, 30);
  std::ranges::fill(grey.rgb, 100);
  std::ostringstream file;
  vision::SearchablePdf pdf(file);
  pdf.Add({grey, {grey.width, grey.height, {}}});
  pdf.Finish();
  const vision::Picture page = vision::Document::Parse(file.str()).Decode(0);
  return page.rgb == grey.rgb ? EXIT_SUCCESS : EXIT_FAILURE;
}
