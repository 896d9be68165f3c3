// paddle-ops-vision, to which paddle-ops hands `ocr`, `predict` and `train
// --data`, so that its other commands start without the libraries for pictures.

#include <cstdlib>

#include "paddle_ops/vision/document.h"
#include "tools/pictures/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/program.h"

namespace paddle_ops::runner {
namespace {

void Dispatch(int argc, char** argv) {
  const Strings arguments = ParseFlags(argc, argv);
  const bool trains = !arguments.empty() && arguments[0] == "train";
  for (const char* flag : {"params", "fetch", "lod", "random_weights",
                           "timeout", "trace", "profile"})
    Require(trains || !IsGiven(flag),
            "the commands for pictures do not take --", flag);
  Require(!FLAGS_output_dir.empty() || FLAGS_formats.empty(),
          "--formats needs --output_dir");
  if (const char* library = std::getenv("PADDLE_OPS_PDFIUM"))
    vision::UsePdfium(library);
  RunNamedCommand({{"ocr", OcrCommand},
                   {"predict", PredictCommand},
                   {"train", TrainOnPicturesCommand}},
                  arguments);
}

}  // namespace
}  // namespace paddle_ops::runner

int main(int argc, char** argv) {
  return paddle_ops::runner::RunProgram(paddle_ops::runner::Dispatch, argc,
                                        argv);
}
