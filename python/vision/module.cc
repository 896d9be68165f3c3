// paddle_ops._vision, whose answers are JSON. The package paddle_ops.vision
// checks the arguments and holds the documentation. This extension shares its
// domain with _core, and so that one's options and exceptions.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>
#include <functional>

#include "paddle_ops/vision/vision.h"
#include "python/src/gil.h"

namespace paddle_ops::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using Channels = std::optional<std::array<double, 3>>;
using Unlocked = nb::call_guard<ReleasedGil>;

struct Engine {
  std::function<std::string(const vision::Picture&)> answer;
  std::shared_ptr<ThreadPool> pool;
};

class Queue {
 public:
  explicit Queue(const Engine& engine) : engine_(engine), queue_(engine.pool) {}

  bool full() const { return queue_->full(); }

  void PushPage(const vision::Document& document, int page) {
    Push([=] { return document.Decode(page); });
  }

  void PushPixels(const nb::bytes& rgb, int width, int height) {
    vision::Picture picture;
    picture.width = width;
    picture.height = height;
    picture.rgb.assign(rgb.c_str(), rgb.c_str() + rgb.size());
    Push([picture = std::move(picture)]() mutable {
      return std::move(picture);
    });
  }

  std::string Pop() {
    const std::shared_ptr<std::string> answer = std::move(answers_.front());
    answers_.pop_front();
    queue_->Pop();
    return std::move(*answer);
  }

  // The work may log through Python, so it is awaited without the GIL.
  void Close() { queue_.reset(); }

 private:
  void Push(std::function<vision::Picture()> decode) {
    queue_->Push(
        [this, decode = std::move(decode),
         answer = answers_.emplace_back(std::make_shared<std::string>())] {
          *answer = engine_.answer(decode());
        });
  }

  Engine engine_;
  std::deque<std::shared_ptr<std::string>> answers_;
  std::optional<vision::PageQueue> queue_;
};

Engine LoadOcr(const Path& det, const Path& rec, const Path& cls,
               const Path& dictionary, float min_score,
               const Options& options) {
  const vision::Ocr ocr({det, rec, cls, dictionary, min_score}, options);
  return {[ocr](const vision::Picture& picture) {
            return ToJson(ocr.Read(picture));
          },
          ocr.pool()};
}

Engine LoadPictureModel(const Path& path, const Path& description,
                        const Path& labels,
                        std::optional<std::array<int, 2>> size, Channels mean,
                        Channels deviation, std::optional<bool> bgr,
                        std::optional<int> top, std::optional<float> min_score,
                        const Options& options) {
  const vision::PictureModel model(
      path, {description, labels, size, mean, deviation, bgr, top, min_score},
      options);
  return {[model](const vision::Picture& picture) {
            return ToJson(model.Predict(picture));
          },
          model.pool()};
}

std::vector<std::pair<Path, std::string>> List(const Path& folder) {
  std::vector<std::pair<Path, std::string>> entries;
  for (const auto& [path, error] : vision::ListFolder(folder))
    entries.emplace_back(path, error);
  return entries;
}

void BindVision(nb::module_& module) {
  nb::class_<vision::Document>(module, "Document")
      .def("pages", &vision::Document::pages);
  const nb::class_<Engine> engine(module, "Engine");
  nb::class_<Queue>(module, "Queue")
      .def(nb::init<const Engine&>())
      .def("full", &Queue::full)
      .def("push_page", &Queue::PushPage)
      .def("push_pixels", &Queue::PushPixels)
      .def("pop", &Queue::Pop, Unlocked())
      .def("close", &Queue::Close, Unlocked());
  module.def(
      "open_document",
      [](const Path& file, int64_t max_pixels, double dpi) {
        return vision::Document::Open(file, {max_pixels, dpi});
      },
      Unlocked());
  module.def("parse_document", [](const nb::bytes& file, int64_t max_pixels,
                                  double dpi) {
    std::string contents(file.c_str(), file.size());
    return WithoutGil([&] {
      return vision::Document::Parse(std::move(contents), {max_pixels, dpi});
    });
  });
  module.def("list_folder", List, Unlocked());
  module.def("use_pdfium", vision::UsePdfium, Unlocked());
  module.def("load_ocr", LoadOcr, Unlocked());
  module.def("load_picture_model", LoadPictureModel, Unlocked());
}

}  // namespace
}  // namespace paddle_ops::python

NB_MODULE(_vision, module) { paddle_ops::python::BindVision(module); }
