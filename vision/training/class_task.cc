// The training of a classifier.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "paddle_ops/vision/description/text_file.h"
#include "paddle_ops/vision/description/yaml_text.h"
#include "paddle_ops/vision/image/warp.h"
#include "paddle_ops/vision/network.h"
#include "paddle_ops/vision/predict/label_file.h"
#include "paddle_ops/vision/predict/results.h"
#include "paddle_ops/vision/training/samples.h"
#include "paddle_ops/vision/training/task.h"
#include "paddle_ops/vision/training/variation.h"

namespace paddle_ops::vision {
namespace {

using Names = std::vector<std::string>;

// The description's steps, with what the settings put in their place, so that
// the trained model needs no flags.
std::string Preparation(const Yaml& description, PictureSettings given,
                        Size declared) {
  Require(description || given.mean, "the model", kLacksDescription);
  Require(given.mean.has_value() == given.deviation.has_value(),
          "give both the mean and the std, or neither");
  std::string decoding, sizing, filter, normalizing;
  for (const Step& step : StepsOf(description["PreProcess"]["transform_ops"])) {
    if (step.name == "ToCHWImage") continue;
    (step.name == "DecodeImage"      ? decoding
     : step.name == "NormalizeImage" ? normalizing
                                     : sizing) +=
        "    -" + YamlValue(step.place, 3);
    if (step.name != "ResizeImage") continue;
    filter.clear();
    for (const char* key : {"interpolation", "backend"})
      if (step.settings[key])
        filter += StrCat(", ", key, ": ", step.settings[key].Text());
  }
  if (given.bgr)
    decoding = StrCat("    - DecodeImage: {to_rgb: ", !*given.bgr, "}\n");
  if (!given.size && sizing.empty() && declared.width > 0 &&
      declared.height > 0)
    given.size = {declared.width, declared.height};
  if (given.size)
    sizing = StrCat("    - ResizeImage: {size: ", *given.size, filter, "}\n");
  if (given.mean && given.deviation)
    normalizing = StrCat("    - NormalizeImage: {scale: ", 1 / 255.0,
                         ", mean: ", *given.mean, ", std: ", *given.deviation,
                         ", order: ''}\n");
  return StrCat("PreProcess:\n  transform_ops:\n", decoding, sizing,
                normalizing, "    - ToCHWImage: null\n");
}

// The labels of the data. Those that the model knows keep their order, and the
// others follow.
Names ClassesOfData(const TaskSettings& settings, const Names& old) {
  std::set<std::string> labels;
  VisitSamples(settings.data, settings.left_out, [&](const Sample& sample) {
    if (sample.problem.empty()) labels.insert(sample.label);
  });
  Names classes;
  for (const std::string& name : old)
    if (labels.erase(name) > 0) classes.push_back(name);
  const auto added =
      classes.insert(classes.end(), labels.begin(), labels.end());
  std::sort(added, classes.end(), IsNaturallyBefore);
  return classes;
}

class ClassTask final : public TrainingTask {
 public:
  ClassTask(Predictor model, const TaskSettings& settings) {
    const Network network(std::move(model));
    const PictureSettings& given = settings.picture;
    const Yaml description = given.description.empty()
                                 ? LoadDescription(settings.model)
                                 : Yaml::Load(given.description);
    Recipe origin = description ? ReadPaddleClas(description) : Recipe();
    Require(!origin.min_score,
            "--data trains a classifier that gives one class, and this one "
            "gives several at once");
    // The steps come from the text that `predict` will read.
    const std::string preparation =
        Preparation(description, given,
                    {network.DeclaredSize(0, 3), network.DeclaredSize(0, 2)});
    recipe_ = ReadPaddleClas(Yaml::Parse(preparation, "the new inference.yml"));
    const Tensor wide = Prepare(Picture(256, 128), 0, {});
    Require(wide.shape() == Prepare(Picture(128, 256), 0, {}).shape(),
            "the pictures of a batch need one size; give --size=WIDTHxHEIGHT");
    width_ = static_cast<int>(wide.dim(3));

    if (!given.labels.empty()) {
      origin.labels = ReadLabels(given.labels);
      origin.names_every_class = true;
    }
    outline_.old_classes = network.RunOne(wide).numel();
    CheckLabels(outline_.old_classes, origin);
    Names old;
    for (int64_t id = 0; id < outline_.old_classes; ++id)
      old.push_back(LabelOf(id, 0, origin).name);
    ChooseClasses(settings, old);
    // A threshold belongs to the two classes that it was chosen for.
    if (recipe_.labels == old)
      recipe_.second_class_threshold = origin.second_class_threshold;
    recipe_.top = std::min(origin.top, static_cast<int>(recipe_.labels.size()));
    outline_.files["inference.yml"] = StrCat(
        OtherEntries(description), preparation, "PostProcess:\n", ResultStep());
  }

  std::vector<int64_t> Encode(const std::string& label) const override {
    const auto found = ids_.find(label);
    Require(found != ids_.end(), "'", label,
            "' is none of the classes to train");
    return {found->second};
  }

  int Measure(const Picture& picture,
              const std::vector<int64_t>&) const override {
    // A step refuses a picture that is too small to crop.
    const int64_t width = Prepare(picture, width_, {}).dim(3);
    Require(width == width_,
            "the description does not bring it to the size of the others");
    return width_;
  }

  Tensor Prepare(const Picture& picture, int /*width*/,
                 std::optional<uint64_t> seed) const override {
    Canvas canvas(picture);
    for (const auto& step : recipe_.steps) step(canvas);
    const auto [width, height] = canvas.size();
    if (!seed)
      return ToPlanes(canvas.picture(), recipe_.normalization, width, height);
    Variation variation(*seed);
    Picture varied =
        Warp(canvas.picture(), variation.OfScene(WholeOf(canvas.picture())),
             width, height);
    variation.Relight(varied);
    return ToPlanes(varied, recipe_.normalization, width, height);
  }

  Reader ReaderWith(Predictor trained) const override {
    return [this, network = std::make_shared<Network>(std::move(trained))](
               const Picture& picture) {
      return ToLabels(network->RunOne(Prepare(picture, width_, {})), recipe_)
          .at(0)
          .name;
    };
  }

 private:
  std::string ResultStep() const {
    const std::string labels =
        "\n    label_list:" + YamlValue(recipe_.labels, 3);
    return recipe_.second_class_threshold
               ? StrCat("  ThreshOutput:\n    threshold: ",
                        *recipe_.second_class_threshold, labels)
               : StrCat("  Topk:\n    topk: ", recipe_.top, labels);
  }

  void ChooseClasses(const TaskSettings& settings, const Names& old) {
    const bool is_listed = !settings.dictionary.empty();
    recipe_.labels = is_listed ? ReadLabels(settings.dictionary)
                               : ClassesOfData(settings, old);
    // Where the data has no label at all, its own faults say more.
    Require(recipe_.labels.size() != 1, "'",
            is_listed ? settings.dictionary : settings.data,
            "' has only one class, and a classifier needs two");
    for (const std::string& name : recipe_.labels) {
      Require(ids_.emplace(name, std::ssize(ids_)).second, "'",
              settings.dictionary, "' has the class '", name, "' twice");
      const auto found = std::ranges::find(old, name);
      outline_.origins.push_back(found != old.end() ? found - old.begin() : -1);
    }
  }

  Recipe recipe_;
  int width_ = 0;
  std::map<std::string, int64_t> ids_;
};

}  // namespace

std::unique_ptr<TrainingTask> ClassTaskOf(Predictor model,
                                          const TaskSettings& settings) {
  return std::make_unique<ClassTask>(std::move(model), settings);
}

}  // namespace paddle_ops::vision
