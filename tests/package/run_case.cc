#include "run_case.h"

#include <cmath>
#include <iostream>
#include <string>

#include "paddle_ops/framework/paddle_ops.h"

int RunCase(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string folder = argv[2];
  auto predictor = paddle_ops::Predictor::Load(argv[1]);
  predictor.SetInput("x", paddle_ops::LoadNpy(folder + "/x.npy"));
  predictor.Run();
  const paddle_ops::Tensor& got = predictor.Output(0);
  const paddle_ops::Tensor want =
      paddle_ops::LoadNpy(folder + "/expected_0.npy");
  bool agrees = got.shape() == want.shape();
  for (int64_t i = 0; agrees && i < want.numel(); ++i) {
    const float value = want.data<float>()[i];
    agrees =
        std::abs(got.data<float>()[i] - value) <= 1e-3 * (1 + std::abs(value));
  }
  try {
    predictor.Output("absent");
    agrees = false;
  } catch (const paddle_ops::Error& error) {
    agrees &= error.code() == paddle_ops::ErrorCode::kNotFound;
  }
  return agrees ? 0 : 1;
}
