#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/tensor/view.h"

namespace paddle_ops {
namespace {

using compute::StridedCopy;

struct Shuffle : View {
  enum class Kind { kPixels, kUnshufflePixels, kChannels };

  Shuffle(Kind kind, const char* factor_name)
      : kind(kind), factor_name(factor_name) {}

  Kind kind;
  const char* factor_name;
  int64_t factor = 1;
  bool channels_last = false;

  void Describe(Schema& s) {
    View::Describe(s);
    s.Attr(factor_name, factor);
    s.Choice("data_format", channels_last, {"NCHW", "NHWC"}).Layout();
    if (is_inverse) return;
    s.input("X").Image().PerSample();
    s.output("Out").Image();
  }
  StridedCopy Infer(InferContext& c) const {
    c.RequireRank(x, 4, "X");
    const int64_t n = c[x].dim(0);
    const int64_t channels = c[x].dim(channels_last ? 3 : 1);
    const int64_t h = c[x].dim(channels_last ? 1 : 2);
    const int64_t w = c[x].dim(channels_last ? 2 : 3);
    const int64_t f = factor;
    const auto divide = [&](int64_t dim, int64_t by) {
      Require(f > 0 && dim % by == 0, factor_name, " ", f,
              " does not divide the input");
      return dim / by;
    };
    const auto set = [&](int64_t k, int64_t rows, int64_t columns) {
      c.Set(out, c[x].dtype(),
            channels_last ? Shape{n, rows, columns, k}
                          : Shape{n, k, rows, columns});
    };
    if (kind == Kind::kChannels) {
      const int64_t k = divide(channels, f);
      set(channels, h, w);
      const auto [a, b] = is_inverse ? std::pair(k, f) : std::pair(f, k);
      return channels_last ? Permute(Shape{n * h * w, a, b}, Shape{0, 2, 1})
                           : Permute(Shape{n, a, b, h * w}, Shape{0, 2, 1, 3});
    }
    if ((kind == Kind::kPixels) != is_inverse) {
      const int64_t k = divide(channels, CheckedMul(f, f));
      set(k, CheckedMul(h, f), CheckedMul(w, f));
      return channels_last
                 ? Permute(Shape{n, h, w, k, f, f}, Shape{0, 1, 4, 2, 5, 3})
                 : Permute(Shape{n, k, f, f, h, w}, Shape{0, 1, 4, 2, 5, 3});
    }
    set(CheckedMul(channels, CheckedMul(f, f)), divide(h, f), divide(w, f));
    return channels_last ? Permute(Shape{n, h / f, f, w / f, f, channels},
                                   Shape{0, 1, 3, 5, 2, 4})
                         : Permute(Shape{n, channels, h / f, f, w / f, f},
                                   Shape{0, 1, 3, 5, 2, 4});
  }
};

void AddShuffle(OpRegistry& r, const char* type, const char* summary,
                const Shuffle& op) {
  AddReordering(r, OpDef<Shuffle>(type, summary, op), op);
}

}  // namespace

void RegisterShuffle(OpRegistry& r) {
  AddShuffle(r, "pixel_shuffle", "Moves channels into blocks of pixels.",
             Shuffle(Shuffle::Kind::kPixels, "upscale_factor"));
  AddShuffle(r, "pixel_unshuffle", "Moves blocks of pixels into channels.",
             Shuffle(Shuffle::Kind::kUnshufflePixels, "downscale_factor"));
  AddShuffle(r, "channel_shuffle", "Interleaves groups of channels.",
             Shuffle(Shuffle::Kind::kChannels, "groups"));
  AddShuffle(r, "shuffle_channel", "Interleaves groups of channels.",
             Shuffle(Shuffle::Kind::kChannels, "group"));

  r.Add(PirForm{.name = "pixel_shuffle"});
  r.Add(PirForm{.name = "pixel_unshuffle"});
  r.Add(PirForm{.name = "channel_shuffle"});
  r.Add(PirForm{.name = "shuffle_channel"});
}

}  // namespace paddle_ops
