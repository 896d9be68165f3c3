// Written as hosts of Paddle Inference are: in C++11, with each spelling of the
// header, and with no standard header of its own.
namespace paddle_infer {
class Predictor;
}  // namespace paddle_infer

#include <paddle_inference_api.h>

#include "case_files.h"
#include "paddle/include/paddle_inference_api.h"
#include "paddle_api.h"

static_assert(__cplusplus == 201103L, "the target must not raise the standard");

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string model = argv[1];
  paddle_infer::Config config;
  config.SetModel(model + "/inference.pdmodel", model + "/inference.pdiparams");
  config.DisableGpu();
  config.EnableMKLDNN();
  config.SetMkldnnCacheCapacity(10);
  config.SetCpuMathLibraryNumThreads(10);
  config.pass_builder()->DeletePass("matmul_transpose_reshape_fuse_pass");
  config.SwitchUseFeedFetchOps(false);
  config.SetTRTDynamicShapeInfo({{"x", {1, 3, 32, 10}}}, {}, {});
  config.EnableMemoryOptim();
  config.DisableGlogInfo();
  const std::shared_ptr<paddle_infer::Predictor> predictor =
      paddle_infer::CreatePredictor(config);

  std::vector<float> x(kMostFloats);
  const auto input = predictor->GetInputHandle(predictor->GetInputNames()[0]);
  const auto output =
      predictor->GetOutputHandle(predictor->GetOutputNames()[0]);
  input->Reshape(
      {1, 3, kHeight, ReadFloats(argv[2], "x.npy", x.data()) / (3 * kHeight)});
  input->CopyFromCpu(x.data());
  predictor->Run();
  const std::vector<int> shape = output->shape();
  std::vector<float> scores(std::multiplies<size_t>()(shape[1], shape[2]));
  output->CopyToCpu(scores.data());
  return Agrees(argv[2], scores.data(), static_cast<long>(scores.size())) ? 0
                                                                          : 1;
}
