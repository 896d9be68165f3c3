#include "planes.h"

namespace ocr {

paddle_ops::Tensor RunOnPictures(paddle_ops::Predictor& model,
                                 const std::vector<cv::Mat>& pictures,
                                 int width,
                                 const Normalisation& normalisation) {
  const int height = pictures.at(0).rows;
  paddle_ops::Tensor batch(paddle_ops::DType::kFloat32,
                           {std::ssize(pictures), 3, height, width});
  float* next = batch.mutable_data<float>();
  for (const cv::Mat& picture : pictures) {
    std::vector<cv::Mat> channels;
    cv::split(picture, channels);
    for (int c = 0; c < 3; ++c, next += int64_t{height} * width) {
      const double deviation = normalisation.deviation[c];
      channels[c].convertTo(
          cv::Mat(height, width, CV_32F, next).colRange(0, picture.cols),
          CV_32F, 1 / (255 * deviation), -normalisation.mean[c] / deviation);
    }
  }
  model.SetInput(model.inputs().at(0).name, batch);
  model.Run();
  return model.Output(0);
}

}  // namespace ocr
