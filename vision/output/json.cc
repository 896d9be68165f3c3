#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "paddle_ops/vision/output.h"

namespace paddle_ops::vision {
namespace {

using Json = nlohmann::ordered_json;

double Rounded(float value, double steps) {
  return std::round(value * steps) / steps;
}

Json Write(const Quad& corners) {
  Json points;
  for (const Point corner : corners)
    points.push_back({Rounded(corner.x, 10), Rounded(corner.y, 10)});
  return points;
}

Json Write(const Label& label, const char* score_key = "score") {
  return {{"id", label.id},
          {"label", label.name},
          {score_key, Rounded(label.score, 1e6)}};
}

Json Write(const Box& box) {
  Json json = Write(box.label);
  json["box"] = Write(box.corners);
  if (box.is_rotated) json["rotated"] = true;
  return json;
}

Json Write(const Mask& mask) {
  Json json = {{"classes", Json::array()}, {"runs", Json::array()}};
  for (const Label& label : mask.labels)
    json["classes"].push_back(Write(label, "share"));
  Json& runs = json["runs"];
  for (auto run = mask.ids.begin(); run != mask.ids.end();) {
    const auto end =
        std::find_if(run, mask.ids.end(),
                     [id = *run](uint16_t other) { return other != id; });
    runs.push_back(*run);
    runs.push_back(end - run);
    run = end;
  }
  return json;
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Quad ReadQuad(const Json& points) {
  Quad corners;
  for (size_t i = 0; i < corners.size(); ++i)
    corners[i] = {points.at(i).at(0), points.at(i).at(1)};
  return corners;
}

Label ReadLabel(const Json& json, const char* score_key = "score") {
  return {json.at("id"), json.at("label"), json.at(score_key)};
}

Mask ReadMask(const Json& json, size_t pixels) {
  Mask mask;
  for (const Json& label : json.at("classes"))
    mask.labels.push_back(ReadLabel(label, "share"));
  const Json& runs = json.at("runs");
  for (size_t i = 0; i < runs.size(); i += 2) {
    const size_t length = runs.at(i + 1);
    Require(length <= pixels - mask.ids.size(), "the mask is too long");
    mask.ids.insert(mask.ids.end(), length, runs.at(i).get<uint16_t>());
  }
  Require(mask.ids.size() == pixels, "the mask is too short");
  return mask;
}

template <class Read>
auto Parse(std::string_view text, const Read& read) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& error) {
    Fail(ErrorCode::kBadFile, "the record is damaged: ", error.what());
  }
}

}  // namespace

std::string ToJson(const TextPage& page) {
  Json lines = Json::array();
  for (const TextLine& line : page.lines) {
    Json words = Json::array();
    for (const Word& word : line.words)
      words.push_back({Rounded(word.begin, 1e3), Rounded(word.end, 1e3)});
    lines.push_back({{"text", line.text},
                     {"score", Rounded(line.score, 1e6)},
                     {"box", Write(line.box)},
                     {"words", std::move(words)}});
  }
  return Dump({{"width", page.width},
               {"height", page.height},
               {"lines", std::move(lines)}});
}

std::string ToJson(const Prediction& prediction) {
  Json json = {{"width", prediction.width}, {"height", prediction.height}};
  const auto write_all = [&](const char* key, const auto& items) {
    json[key] = Json::array();
    for (const auto& item : items) json[key].push_back(Write(item));
  };
  if (const auto* labels =
          std::get_if<std::vector<Label>>(&prediction.result)) {
    write_all("labels", *labels);
  } else if (const auto* boxes =
                 std::get_if<std::vector<Box>>(&prediction.result)) {
    write_all("boxes", *boxes);
  } else {
    json["mask"] = Write(std::get<Mask>(prediction.result));
  }
  return Dump(json);
}

TextPage ParseTextPage(std::string_view json) {
  return Parse(json, [](const Json& record) {
    TextPage page{record.at("width"), record.at("height")};
    for (const Json& item : record.at("lines")) {
      TextLine line{item.at("text"), item.at("score"),
                    ReadQuad(item.at("box"))};
      std::istringstream words(line.text);
      for (std::string word; std::getline(words, word, ' ');) {
        if (word.empty()) continue;
        const Json& span = item.at("words").at(line.words.size());
        line.words.push_back({word, span.at(0), span.at(1)});
      }
      page.lines.push_back(std::move(line));
    }
    return page;
  });
}

Prediction ParsePrediction(std::string_view json) {
  return Parse(json, [](const Json& record) {
    Prediction prediction{record.at("width"), record.at("height")};
    if (record.contains("labels")) {
      auto& labels = prediction.result.emplace<std::vector<Label>>();
      for (const Json& item : record.at("labels"))
        labels.push_back(ReadLabel(item));
    } else if (record.contains("boxes")) {
      auto& boxes = prediction.result.emplace<std::vector<Box>>();
      for (const Json& item : record.at("boxes"))
        boxes.push_back({ReadLabel(item), ReadQuad(item.at("box")),
                         item.contains("rotated")});
    } else {
      prediction.result =
          ReadMask(record.at("mask"),
                   static_cast<size_t>(prediction.width) * prediction.height);
    }
    return prediction;
  });
}

}  // namespace paddle_ops::vision
