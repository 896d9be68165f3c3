// Paddle pads an image as a volume of depth 1. As pad2d it stays an image,
// which can be in NHWC like its neighbours.

#include <string>

#include "paddle_ops/framework/graph/pattern.h"

namespace paddle_ops {
namespace {

void PadImagesAsImages(Rewriter& rewriter) {
  // The gradients may read the volume.
  if (rewriter.has_gradients()) return;
  Value* x = nullptr;
  Node* lift = nullptr;
  Node* pad = nullptr;
  Node* drop = nullptr;
  const Pattern pattern(
      "squeeze2", &drop,
      {Pattern("pad3d", &pad, {Pattern("unsqueeze2", &lift, {&x})})});
  pattern.ForEachMatch(rewriter, [&] {
    const Ints sides = pad->desc.Attr("paddings", Ints());
    if (lift->desc.Attr("tensor_axes", lift->desc.Attr("axes", Ints())) !=
            Ints{2} ||
        drop->desc.Attr("axes", Ints()) != Ints{2} ||
        pad->desc.Attr<std::string>("data_format", "NCDHW") != "NCDHW" ||
        sides.size() != 6 || sides[4] != 0 || sides[5] != 0)
      return;
    OpDesc flat{"pad2d",
                {{"X", {x->name()}}},
                {{"Out", {drop->outputs[0]->name()}}},
                {{"paddings", Ints{sides[2], sides[3], sides[0], sides[1]}},
                 {"mode", pad->desc.Attr<std::string>("mode", "constant")}}};
    if (const auto value = pad->desc.attrs.find("value");
        value != pad->desc.attrs.end())
      flat.attrs["pad_value"] = value->second;
    rewriter.Fuse({lift, pad, drop}, flat);
  });
}

}  // namespace

void RegisterImagePadding(OpRegistry& r) {
  r.Add(Fusion{"image_padding", PadImagesAsImages});
}

}  // namespace paddle_ops
