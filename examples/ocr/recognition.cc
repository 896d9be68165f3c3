#include "recognition.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "planes.h"

namespace ocr {
namespace {

constexpr size_t kLargestBatch = 6;
constexpr int kWidestLine = 3200;
constexpr float kSureOfTurn = 0.9F;

Normalisation Centred() { return {cv::Scalar::all(0.5), cv::Scalar::all(0.5)}; }

int DeclaredOr(const paddle_ops::Predictor& model, size_t axis, int usual) {
  const auto& dims = model.inputs().at(0).dims;
  return dims && dims->size() == 4 && (*dims)[axis] > 0
             ? static_cast<int>((*dims)[axis])
             : usual;
}

cv::Mat Fit(const cv::Mat& line, int height, int widest) {
  cv::Mat fitted;
  cv::resize(
      line, fitted,
      {std::clamp(cvCeil(1.0 * height * line.cols / line.rows), 1, widest),
       height});
  return fitted;
}

// Greedy CTC. Class 0 is the blank, and a class past the dictionary is a space.
Reading Decode(const float* scores, int64_t steps, int64_t classes,
               const std::vector<std::string>& dictionary) {
  Reading reading;
  float symbols = 0;
  for (int64_t step = 0, previous = 0; step < steps;
       ++step, scores += classes) {
    const int64_t best = std::max_element(scores, scores + classes) - scores;
    if (std::exchange(previous, best) == best || best == 0) continue;
    reading.text += best <= std::ssize(dictionary) ? dictionary[best - 1] : " ";
    reading.confidence += (scores[best] - reading.confidence) / ++symbols;
  }
  return reading;
}

}  // namespace

std::vector<std::string> LoadDictionary(const std::filesystem::path& path) {
  std::ifstream file(path);
  paddle_ops::Require(file.good(), "cannot read the dictionary '",
                      path.string(), "'");
  if (path.extension() == ".yml" || path.extension() == ".yaml") {
    const YAML::Node symbols =
        YAML::Load(file)["PostProcess"]["character_dict"];
    paddle_ops::Require(symbols.IsSequence(), "'", path.string(),
                        "' has no PostProcess.character_dict");
    std::vector<std::string> dictionary;
    // A bare ~ is a symbol here, not YAML's null.
    for (const YAML::Node& symbol : symbols)
      dictionary.push_back(symbol.IsNull() ? "~" : symbol.Scalar());
    return dictionary;
  }
  std::vector<std::string> dictionary;
  for (std::string line; std::getline(file, line);) {
    if (dictionary.empty() && line.starts_with("\xEF\xBB\xBF"))
      line.erase(0, 3);
    if (line.ends_with('\r')) line.pop_back();
    dictionary.push_back(line);
  }
  while (!dictionary.empty() && dictionary.back().empty())
    dictionary.pop_back();
  return dictionary;
}

void TurnUpright(paddle_ops::Predictor& classifier,
                 std::vector<cv::Mat>& lines) {
  const int height = DeclaredOr(classifier, 2, 48);
  const int width = height == 48 ? 192 : DeclaredOr(classifier, 3, 160);
  for (cv::Mat& line : lines) {
    const paddle_ops::Tensor scores =
        RunOnPictures(classifier, {Fit(line, height, width)}, width, Centred());
    paddle_ops::Require(scores.numel() == 2, "the classifier gives ", scores,
                        ", not two scores");
    if (scores.data<float>()[1] > kSureOfTurn)
      cv::rotate(line, line, cv::ROTATE_180);
  }
}

std::vector<Reading> Read(paddle_ops::Predictor& recogniser,
                          const std::vector<std::string>& dictionary,
                          const std::vector<cv::Mat>& lines) {
  const int height = DeclaredOr(recogniser, 2, 48);
  std::vector<cv::Mat> fitted;
  for (const cv::Mat& line : lines)
    fitted.push_back(Fit(line, height, kWidestLine));
  // Lines of like width share a batch, so that little of it is padding.
  std::vector<size_t> order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return fitted[a].cols < fitted[b].cols;
  });

  std::vector<Reading> readings(lines.size());
  for (size_t first = 0; first < order.size(); first += kLargestBatch) {
    std::vector<cv::Mat> batch;
    for (size_t i = first; i < std::min(first + kLargestBatch, order.size());
         ++i)
      batch.push_back(fitted[order[i]]);
    const paddle_ops::Tensor scores = RunOnPictures(
        recogniser, batch, std::max(batch.back().cols, 2 * height), Centred());
    paddle_ops::Require(scores.rank() == 3, "the recogniser gives ", scores,
                        ", which is not scores for each step");
    const int64_t steps = scores.dim(1);
    const int64_t classes = scores.dim(2);
    paddle_ops::Require(classes == std::ssize(dictionary) + 1 ||
                            classes == std::ssize(dictionary) + 2,
                        "the recogniser has ", classes,
                        " classes, but the dictionary has ", dictionary.size(),
                        " symbols");
    for (size_t i = 0; i < batch.size(); ++i)
      readings[order[first + i]] =
          Decode(scores.data<float>() + i * steps * classes, steps, classes,
                 dictionary);
  }
  return readings;
}

}  // namespace ocr
