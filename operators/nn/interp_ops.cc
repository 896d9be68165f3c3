#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/resize.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/onednn_mark.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/schedule/rows.h"

namespace paddle_ops {
namespace {

struct Interp {
  enum class Method { kNearest, kLinear, kCubic };

  // The names of interp_method. The rank of X tells the linear ones apart.
  enum class Name { kNearest, kLinear, kBilinear, kTrilinear, kBicubic };

  Name name = Name::kNearest;
  bool is_v2 = false;
  bool antialiases = false;
  Input x;
  Output out;
  DataLayout layout;
  Ints size;
  std::array<int64_t, 3> attr_size = {0, 0, 0};
  Reals scale;
  bool align_corners = true;
  int align_mode = 1;
  OneDnnMark onednn;
  Method method = Method::kNearest;
  bool is_new = false;

  const char* size_list() const {
    return antialiases ? "size_tensor" : "SizeTensor";
  }
  void Describe(Schema& s) {
    s.In("X", x).Alias("x").Image().PerSample();
    s.Out("Out", out).Alias("output").Image();
    layout.Describe(s, antialiases ? "data_format" : "data_layout");
    s.Attr("size", size)
        .From({size_list(), antialiases ? "out_size" : "OutSize"});
    s.Attr("scale", scale).From({antialiases ? "scale_tensor" : "Scale"});
    s.Attr("out_d", attr_size[0]);
    s.Attr("out_h", attr_size[1]);
    s.Attr("out_w", attr_size[2]);
    s.Attr("align_corners", align_corners);
    s.Attr("align_mode", align_mode);
    s.Choice("interp_method", name,
             {"nearest", "linear", "bilinear", "trilinear", "bicubic"});
    onednn.Describe(s);
  }
  void Bind(BindContext& c) {
    method = name == Name::kNearest   ? Method::kNearest
             : name == Name::kBicubic ? Method::kCubic
                                      : Method::kLinear;
    is_new = c.IsAtLeast(3, 3);
    // Paddle ignores the scale beside SizeTensor, but not beside OutSize.
    if (c.desc().Input(size_list()).empty()) return;
    c.TakeTensorAttr("scale");
    c.DropAttr("scale");
    scale.clear();
  }

  // For bytes, Paddle rounds each pixel's weights to the finest binary fraction
  // in which the largest takes 15 bits.
  static void RoundToFixedPoint(std::span<double> weights) {
    const double largest = std::ranges::max(weights);
    double unit = 1 << 22;
    while (unit > 1 && std::round(largest * unit) >= 1 << 15) unit /= 2;
    for (double& weight : weights) weight = std::round(weight * unit) / unit;
  }

  // A filter that widens with the reduction, so that every pixel counts.
  compute::ResizeAxis WideTaps(int64_t in, int64_t count, double ratio,
                               DType dtype) const {
    const double width = std::max(ratio, 1.0);
    const double reach = method == Method::kCubic ? 2 * width : width;
    const auto filter = [&](double d) {
      if (method != Method::kCubic) return std::max(1 - d, 0.0);
      return d < 1   ? (1.5 * d - 2.5) * d * d + 1
             : d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2
                     : 0;
    };
    compute::ResizeAxis axis{
        in,
        static_cast<int>(
            std::min(2 * std::ceil(reach) + 1, static_cast<double>(in))),
        {},
        {}};
    CountedVector<double> weights(axis.taps);
    for (int64_t i = 0; i < count; ++i) {
      const double centre = ratio * (static_cast<double>(i) + 0.5);
      const int64_t first = std::clamp<int64_t>(
          ConvertElement<int64_t>(centre - reach + 0.5), 0, in - axis.taps);
      double total = 0;
      for (int64_t at = first; at < first + axis.taps; ++at) {
        axis.indices.push_back(at);
        total += weights[at - first] =
            filter(std::abs(static_cast<double>(at) + 0.5 - centre) / width);
      }
      for (double& weight : weights) weight = total != 0 ? weight / total : 0;
      if (dtype == DType::kUInt8) RoundToFixedPoint(weights);
      for (const double weight : weights)
        axis.weights.push_back(static_cast<float>(weight));
    }
    return axis;
  }

  // Positions are computed in float32, as in Paddle: for nearest, the rounding
  // decides which pixel is taken.
  compute::ResizeAxis Taps(int64_t in, int64_t count, double factor, int rank,
                           DType dtype, bool as_onednn) const {
    const auto real = [](int64_t value) { return static_cast<float>(value); };
    float ratio = is_v2 && factor > 0 ? static_cast<float>(1 / factor)
                                      : real(in) / real(count);
    if (align_corners) ratio = real(in - 1) / real(count - 1);
    if (antialiases)
      return WideTaps(in, count, align_corners && count == 1 ? 0 : ratio,
                      dtype);
    const bool centres_one =
        is_new && method == Method::kLinear && rank != 2 && !align_corners;
    if (count == 1 && !centres_one) ratio = 0;
    compute::ResizeAxis axis{in,
                             method == Method::kNearest  ? 1
                             : method == Method::kLinear ? 2
                                                         : 4,
                             {},
                             {}};
    const auto add = [&](int64_t index, float weight) {
      axis.indices.push_back(std::clamp<int64_t>(index, 0, in - 1));
      axis.weights.push_back(weight);
    };
    for (int64_t i = 0; i < count; ++i) {
      const float corner = ratio * real(i);
      const auto centre =
          static_cast<float>(ratio * (static_cast<double>(i) + 0.5) - 0.5);
      // oneDNN matches the centres of pixels, whatever the attributes say.
      const float matched = (real(i) + 0.5F) * real(in) / real(count) - 0.5F;
      if (method == Method::kNearest) {
        add(ConvertElement<int64_t>(as_onednn       ? std::round(matched)
                                    : align_corners ? corner + 0.5
                                                    : corner),
            1);
        continue;
      }
      const bool is_cubic = method == Method::kCubic;
      const float position = as_onednn         ? matched
                             : align_corners   ? corner
                             : is_cubic        ? centre
                             : align_mode == 0 ? std::max(centre, 0.0F)
                                               : corner;
      const int64_t left =
          std::min(ConvertElement<int64_t>(std::floor(position)), in);
      const float t = position - std::floor(position);
      constexpr float kA = -0.75F;
      const auto near = [](float d) {
        return ((kA + 2) * d - (kA + 3)) * d * d + 1;
      };
      const auto far = [](float d) {
        return ((kA * d - 5 * kA) * d + 8 * kA) * d - 4 * kA;
      };
      if (is_cubic) add(left - 1, far(t + 1));
      add(left, is_cubic ? near(t) : 1 - t);
      add(left + 1, is_cubic ? near(1 - t) : t);
      if (is_cubic) add(left + 2, far(2 - t));
    }
    return axis;
  }

  compute::ResizeShape Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    const int rank = shape.rank() - 2;
    Require(rank >= 1 && rank <= (method == Method::kCubic ? 2 : 3),
            "X cannot have rank ", shape.rank());
    Require(!antialiases || (rank == 2 && method != Method::kNearest),
            "only bilinear and bicubic resizing can be antialiased");
    Require(size.empty() || std::ssize(size) == rank, "the size ", size,
            " must have ", rank, " values");
    Require(scale.size() <= 1 || std::ssize(scale) >= rank, "the scale ", scale,
            " must have 1 or ", rank, " values");
    const int64_t channels = shape[layout.channel_axis(shape.rank())];
    compute::ResizeShape plan{
        layout.channels_last() ? shape[0] : shape[0] * channels,
        layout.channels_last() ? channels : 1};
    // Paddle keeps the scale, and the extent that it gives, in double from 3.3.
    const auto rounded = [&](double value) {
      return is_new && is_v2 ? value : static_cast<float>(value);
    };
    const auto factor = [&](int i) {
      return scale.empty() ? 0 : rounded(scale[scale.size() == 1 ? 0 : i]);
    };
    for (int i = 0; i < rank; ++i) {
      int64_t& extent = shape[layout.first_spatial_axis() + i];
      const int64_t in = extent;
      extent = !size.empty()   ? size[i]
               : factor(i) > 0 ? ConvertElement<int64_t>(rounded(
                                     static_cast<double>(in) * factor(i)))
                               : attr_size[3 - rank + i];
      Require(in > 0 && extent > 0 && extent <= (1 << 26),
              "cannot resize an extent of ", in, " to ", extent);
    }
    c.Set(out, c[x].dtype(), shape, x);
    const bool as_onednn = onednn.Applies(c[x].dtype()) &&
                           (name == Name::kNearest || name == Name::kBilinear);
    for (int i = 0; i < rank; ++i) {
      const int axis = layout.first_spatial_axis() + i;
      plan.axes[3 - rank + i] = Taps(c[x].dim(axis), shape[axis], factor(i),
                                     rank, c[x].dtype(), as_onednn);
    }
    return plan;
  }
  static RowRange RowsRead(const compute::ResizeAxis& y, RowRange rows) {
    return {y.indices[rows.begin * y.taps],
            y.indices[rows.end * y.taps - 1] + 1};
  }
  bool UseRows(const InferContext& /*c*/, const compute::ResizeShape& plan,
               RowUse& use) const {
    const compute::ResizeAxis& y = plan.axes[1];
    use.Read(x, [&y](RowRange rows) { return RowsRead(y, rows); });
    // Run() would copy a band that has the shape of its input.
    return layout.channels_last() && plan.axes[2].in != plan.axes[2].out();
  }
  static compute::ResizeShape InferBand(InferContext& /*c*/,
                                        const compute::ResizeShape& whole,
                                        RowRange rows) {
    const compute::ResizeAxis& y = whole.axes[1];
    const RowRange read = RowsRead(y, rows);
    compute::ResizeAxis band{read.size(), y.taps, {}, {}};
    for (int64_t i = rows.begin * y.taps; i < rows.end * y.taps; ++i) {
      band.indices.push_back(y.indices[i] - read.begin);
      band.weights.push_back(y.weights[i]);
    }
    return {1, whole.channels, {whole.axes[0], std::move(band), whole.axes[2]}};
  }

  // Resizes the middle axis of [outer, axis.in, inner]. The sums are exact,
  // since the weights are short binary fractions.
  static void ResizeBytes(const compute::ResizeAxis& axis, int64_t outer,
                          int64_t inner, const uint8_t* from, uint8_t* to,
                          ThreadPool& pool) {
    const int64_t count = axis.out();
    pool.ParallelRanges(outer * count, 256, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const uint8_t* source = from + row / count * axis.in * inner;
        const int64_t first = row % count * axis.taps;
        for (int64_t k = 0; k < inner; ++k) {
          double sum = 0.5;
          for (int64_t tap = first; tap < first + axis.taps; ++tap)
            sum += double{axis.weights[tap]} *
                   source[axis.indices[tap] * inner + k];
          to[row * inner + k] =
              static_cast<uint8_t>(std::clamp(sum, 0.0, 255.0));
        }
      }
    });
  }
  // As in Paddle, the rows are rounded to bytes before the columns are resized.
  void AntialiasBytes(KernelContext& c,
                      const compute::ResizeShape& plan) const {
    const auto& [depth, height, width] = plan.axes;
    const int64_t rows = plan.images * height.in;
    const int64_t row_size = width.out() * plan.channels;
    auto* narrow = c.Scratch<uint8_t>(CheckedMul(rows, row_size));
    ResizeBytes(width, rows, plan.channels, c.Read<uint8_t>(x), narrow,
                c.pool());
    ResizeBytes(height, plan.images, row_size, narrow, c.Write<uint8_t>(out),
                c.pool());
  }

  template <class T>
  void Run(KernelContext& c, const compute::ResizeShape& plan) const {
    if (c[out].shape() == c[x].shape()) {
      c.device().Copy(c.WriteBytes(out), c.ReadBytes(x), c[x].bytes());
    } else if (std::is_same_v<T, uint8_t> && antialiases) {
      AntialiasBytes(c, plan);
    } else if (method == Method::kNearest) {
      compute::ResizeNearest(plan, c.ReadBytes(x), c.WriteBytes(out), sizeof(T),
                             c.pool());
    } else if constexpr (std::is_floating_point_v<T>) {
      compute::Resize(plan, c.Read<T>(x), c.Write<T>(out), c.pool());
    } else {
      auto* reals = c.Scratch<float>(c[out].numel());
      compute::Resize(plan, c.Values<float>(x).data(), reals, c.pool());
      std::transform(reals, reals + c[out].numel(), c.Write<T>(out),
                     ConvertElement<T, float>);
    }
  }
};

struct InterpGrad : GradOf<Interp> {
  using GradOf::GradOf;

  void Describe(Schema& s) {
    GradOf::Describe(s);
    DescribeImages(s);
  }

  // Undoes one axis at a time, from the first.
  template <class T>
  void Run(KernelContext& c, const compute::ResizeShape& plan) const {
    if (c[out_grad].shape() == c[x].shape())
      return c.device().Copy(c.Write<T>(x_grad), c.Read<T>(out_grad),
                             c[x].bytes());
    Tensor from = c.tensor(out_grad);
    int64_t outer = plan.images;
    for (int i = 0; i < 3; ++i) {
      const compute::ResizeAxis& axis = plan.axes[i];
      int64_t inner = plan.channels;
      for (int later = i + 1; later < 3; ++later)
        inner *= plan.axes[later].out();
      if (axis.in > 1 || axis.out() > 1) {
        Tensor to(kDTypeOf<T>, {outer, axis.in, inner});
        c.pool().ParallelRanges(
            outer, 1,
            [&, source = from.data<T>(), target = to.mutable_data<T>()](
                int64_t begin, int64_t end) {
              for (int64_t row = begin; row < end; ++row) {
                for (int64_t tap = 0; tap < std::ssize(axis.indices); ++tap) {
                  const T* a =
                      source + (row * axis.out() + tap / axis.taps) * inner;
                  T* b = target + (row * axis.in + axis.indices[tap]) * inner;
                  for (int64_t k = 0; k < inner; ++k)
                    b[k] += a[k] * axis.weights[tap];
                }
              }
            });
        from = std::move(to);
      }
      outer *= axis.in;
    }
    c.device().Copy(c.Write<T>(x_grad), from.data<T>(), c[x].bytes());
  }
};

}  // namespace

void RegisterInterp(OpRegistry& r) {
  using enum Interp::Name;
  for (const auto& [name, method] : {std::pair("nearest", kNearest),
                                     {"linear", kLinear},
                                     {"bilinear", kBilinear},
                                     {"trilinear", kTrilinear},
                                     {"bicubic", kBicubic}}) {
    for (const bool is_v2 : {false, true}) {
      AddWithGradient(
          r,
          OpDef<Interp>(StrCat(name, "_interp", is_v2 ? "_v2" : ""),
                        "Resizes to size, or else by scale, or else to "
                        "out_d, out_h and out_w.",
                        {.name = method, .is_v2 = is_v2})
              .Kernels(Types<uint8_t, int32_t, int64_t, Half, float, double>())
              .InCudaModule(kDeviceFloats)
              .Trait([](const Interp& op) { return op.onednn.KeepsRange(); })
              .Trait(kByRows),
          InterpGrad(Interp{.name = method, .is_v2 = is_v2}));
    }
  }

  r.Add(OpDef<Interp>("interp_antialias",
                      "Resizes an image with a filter that widens as it "
                      "shrinks, as Pillow does.",
                      {.name = kBilinear, .is_v2 = true, .antialiases = true})
            .Kernels(Types<uint8_t, Half, float, double>()));

  for (const auto& [name, type] :
       {std::pair("nearest_interp", "nearest_interp_v2"),
        {"linear_interp", "linear_interp_v2"},
        {"bilinear_interp", "bilinear_interp_v2"},
        {"trilinear_interp", "trilinear_interp_v2"},
        {"bicubic_interp", "bicubic_interp_v2"}})
    r.Add(PirForm{.name = name,
                  .type = type,
                  .operands = {"X", "OutSize", "SizeTensor", "Scale"},
                  .renamed = {{"data_format", "data_layout"}}});
  r.Add(PirForm{.name = "interp_antialias",
                .operands = {"x", "out_size", "size_tensor", "scale_tensor"},
                .results = {"output"}});
}

}  // namespace paddle_ops
