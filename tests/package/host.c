#include "case_files.h"
#include "paddle_ops/framework/api/c_api.h"

int main(int argc, char** argv) {
  static float x[kMostFloats];
  if (argc != 3) return 2;
  const int64_t dims[] = {1, 3, kHeight,
                          ReadFloats(argv[2], "x.npy", x) / (3 * kHeight)};
  const PaddleOpsTensor input = {kPaddleOpsFloat32, 4, dims, x};
  PaddleOpsTensor output;
  PaddleOpsPredictor* predictor = NULL;
  if (PaddleOpsLoad(argv[1], NULL, &predictor) ||
      PaddleOpsBorrowInput(predictor, "x", &input) ||
      PaddleOpsRun(predictor, 0) || PaddleOpsGetOutput(predictor, 0, &output)) {
    fprintf(stderr, "%s\n", PaddleOpsLastError());
    return 1;
  }
  const int agrees =
      Agrees(argv[2], output.data, output.dims[1] * output.dims[2]);
  PaddleOpsDestroy(predictor);
  return !agrees;
}
