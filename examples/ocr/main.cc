// Reads the text in a photo with PP-OCR models of Paddle 2 or 3. For each line
// it prints the corners of the box, the confidence and the text, with tabs.
#include <filesystem>
#include <iostream>
#include <memory>
#include <opencv2/core/utility.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <string>
#include <vector>

#include "detection.h"
#include "recognition.h"

namespace {

using paddle_ops::Predictor;
using paddle_ops::Require;

constexpr float kLeastConfidence = 0.5F;
constexpr char kArguments[] =
    "{@picture || the photo to read}"
    "{rec || the recognition model}"
    "{dict || its dictionary, a .txt or .yml; by default inference.yml in its "
    "folder}"
    "{det || the detection model; without one, the whole picture is one line}"
    "{cls || the direction classifier, if lines may be upside down}"
    "{precision | float32 | or bfloat16}"
    "{output || where to write the picture with its lines marked and numbered}";

void Mark(const ocr::Box& box, int number, cv::Mat& picture) {
  const cv::Scalar red(0, 0, 255);
  cv::polylines(picture, std::vector<cv::Point>(box.begin(), box.end()), true,
                red, 1, cv::LINE_AA);
  cv::putText(picture, std::to_string(number), box[0], cv::FONT_HERSHEY_SIMPLEX,
              0.4, red, 1, cv::LINE_AA);
}

void ReadPicture(const cv::CommandLineParser& arguments) {
  const auto text = [&](const char* name) {
    return arguments.get<std::string>(name);
  };
  cv::Mat picture = cv::imread(text("@picture"));
  Require(!picture.empty(), "cannot read the picture '", text("@picture"), "'");
  const paddle_ops::Options options{
      .pool = std::make_shared<paddle_ops::ThreadPool>(0),
      .precision = paddle_ops::ParsePrecision(text("precision"))};
  Predictor recogniser = Predictor::Load(text("rec"), options);
  const auto dictionary = ocr::LoadDictionary(
      arguments.has("dict") ? text("dict") : text("rec") + "/inference.yml");

  const cv::Size2f size = picture.size();
  std::vector<ocr::Box> boxes = {
      {{{0, 0}, {size.width, 0}, {size.width, size.height}, {0, size.height}}}};
  if (arguments.has("det")) {
    Predictor detector = Predictor::Load(text("det"), options);
    boxes = ocr::FindLines(detector, picture);
  }
  std::vector<cv::Mat> lines;
  for (const ocr::Box& box : boxes) lines.push_back(ocr::Crop(picture, box));
  if (arguments.has("cls")) {
    Predictor classifier = Predictor::Load(text("cls"), options);
    ocr::TurnUpright(classifier, lines);
  }
  const std::vector<ocr::Reading> readings =
      ocr::Read(recogniser, dictionary, lines);

  for (int i = 0; i < std::ssize(boxes); ++i) {
    for (const cv::Point corner : boxes[i])
      std::cout << corner.x << ',' << corner.y << '\t';
    const ocr::Reading& reading = readings[i];
    std::cout << cv::format("%.2f\t", reading.confidence)
              << (reading.confidence >= kLeastConfidence ? reading.text : "")
              << '\n';
    Mark(boxes[i], i + 1, picture);
  }
  if (arguments.has("output"))
    Require(cv::imwrite(text("output"), picture), "cannot write '",
            text("output"), "'");
}

}  // namespace

int main(int argc, char** argv) {
  const cv::CommandLineParser arguments(argc, argv, kArguments);
  if (!arguments.has("@picture") || !arguments.has("rec")) {
    arguments.printMessage();
    return 1;
  }
  try {
    ReadPicture(arguments);
  } catch (const std::exception& error) {
    std::cerr << "ocr: " << error.what() << '\n';
    return 1;
  }
}
