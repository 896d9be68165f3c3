// A C++11 host of Paddle Inference, with Paddle's own glog and gflags. It runs
// a case through the present API and through the older one.
// Usage: host [--threads=N] PROGRAM PARAMETERS CASE
#include <gflags/gflags.h>
#include <glog/logging.h>

#include <numeric>

#include "npy_files.h"
#include "paddle/phi/api/include/tensor.h"
#include "paddle/phi/common/float16.h"
#include "paddle_inference_api.h"

DEFINE_int32(threads, 2, "For the kernels.");

namespace {

void CheckPresentApi(const paddle_infer::Config& config, const Array& x,
                     const char* folder) {
  const auto predictor = paddle_infer::CreatePredictor(config);
  const auto input = predictor->GetInputHandle(predictor->GetInputNames()[0]);
  input->Reshape(std::vector<int>(x.dims, x.dims + x.rank));
  input->CopyFromCpu(x.values);
  CHECK(predictor->Run());
  const std::string name = predictor->GetOutputNames()[0];
  const auto output = predictor->GetOutputHandle(name);
  const std::vector<int> shape = output->shape();
  std::vector<float> y(
      std::accumulate(shape.begin(), shape.end(), 1, std::multiplies<int>()));
  output->CopyToCpu(y.data());
  CHECK(IsExpected(folder, shape.size(), shape.data(), y.data()));

  paddle::Tensor hooked;
  predictor->RegisterOutputHook([&](const std::string& /*op_type*/,
                                    const std::string& written,
                                    const paddle::Tensor& value) {
    if (written == name) hooked = value;
  });
  CHECK(predictor->Run());
  CHECK_EQ(hooked.dtype(), paddle::DataType::FLOAT32);
  CHECK(IsExpected(folder, shape.size(), shape.data(), hooked.data<float>()));
}

void CheckOlderApi(const paddle_infer::Config& config, const Array& x,
                   const char* folder) {
  std::vector<paddle::PaddleTensor> inputs(1), outputs;
  inputs[0].shape.assign(x.dims, x.dims + x.rank);
  inputs[0].dtype = paddle::PaddleDType::FLOAT32;
  inputs[0].data.Reset(x.values, x.count * sizeof(float));
  CHECK(paddle::CreatePaddlePredictor(config)->Run(inputs, &outputs));
  CHECK(IsExpected(folder, outputs[0].shape.size(), outputs[0].shape.data(),
                   static_cast<float*>(outputs[0].data.data())));
}

bool FailsToLoad(const std::string& folder) {
  try {
    paddle_infer::CreatePredictor(paddle_infer::Config(folder));
    return false;
  } catch (const std::exception& error) {
    return std::string(error.what()).find(folder) != std::string::npos;
  }
}

}  // namespace

int main(int argc, char** argv) {
  google::ParseCommandLineFlags(&argc, &argv, true);
  CHECK_EQ(argc, 4);
  paddle_infer::Config config(argv[1], argv[2]);
  config.EnableMKLDNN();
  config.SetCpuMathLibraryNumThreads(FLAGS_threads);
  config.EnableMemoryOptim();
  const Array x = ReadArray(argv[3], "x.npy");
  CheckPresentApi(config, x, argv[3]);
  CheckOlderApi(config, x, argv[3]);
  CHECK(FailsToLoad("no_such_model"));
  CHECK_EQ(phi::dtype::float16(1.5).x, 0x3e00);
  free(x.values);
}
