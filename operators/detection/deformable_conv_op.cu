#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/products.h"
#include "paddle_ops/operators/detection/deformable_conv_op.h"

namespace paddle_ops::cuda {
namespace {

// It samples one image into [channels, taps, pixels]. The mask may be null.
struct DeformedColumnsBody {
  compute::ConvAxis y;
  compute::ConvAxis x;
  // This many channels move together.
  int64_t channels;
  FloatReader image;
  FloatReader moves;
  FloatReader mask;
  FloatWriter columns;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const int64_t pixels = y.out * x.out;
    const int64_t taps = y.kernel * x.kernel;
    const int64_t pixel = i % pixels;
    const int64_t tap = i / pixels % taps;
    const int64_t channel = i / pixels / taps;
    const int64_t field = (channel / channels * taps + tap) * pixels;
    const int64_t row =
        pixel / x.out * y.stride - y.pad + tap / x.kernel * y.dilation;
    const int64_t column =
        pixel % x.out * x.stride - x.pad + tap % x.kernel * x.dilation;
    const Bilinear<float> sample(
        static_cast<float>(row) + moves[2 * field + pixel],
        static_cast<float>(column) + moves[2 * field + pixels + pixel], y.in,
        x.in, mask ? mask[field + pixel] : 1);
    columns.Set(i, sample(image + channel * y.in * x.in));
  }
};

struct DeformableConvKernel {
  using Op = DeformableConv;
  struct Plan {
    compute::ConvShape shape;
    // It multiplies every group of one image.
    Product product;
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const compute::ConvShape& s) const {
    const compute::MatMulSize size{s.out_channels / s.groups,
                                   s.in_channels / s.groups * s.taps(),
                                   s.out_pixels()};
    return Plan{s, Product({.size = size,
                            .count = s.groups,
                            .a_step = size.rows * size.depth,
                            .b_step = CheckedMul(size.depth, size.columns)})};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    const compute::ConvShape& s = plan.shape;
    const FloatWriter out = WriteFloats(c, op.output);
    const FloatReader mask = ReadFloats(c, op.mask);
    const int64_t count = CheckedMul(s.in_channels * s.taps(), s.out_pixels());
    const int64_t fields = op.deformable_groups * s.taps() * s.out_pixels();
    const Scratch memory(c, count, SizeOf(out.dtype));
    const FloatWriter columns{memory.data(), out.dtype};
    for (int64_t image = 0; image < s.batch; ++image) {
      LaunchEach(
          c.device(), count,
          DeformedColumnsBody{
              s.height, s.width, s.in_channels / op.deformable_groups,
              ReadFloats(c, op.input) + image * s.in_channels * s.in_pixels(),
              ReadFloats(c, op.offset) + image * 2 * fields,
              mask ? mask + image * fields : mask, columns});
      plan.product.Run(c, ReadFloats(c, op.filter), columns.reader(),
                       out + image * s.out_channels * s.out_pixels());
    }
  }
};

}  // namespace

void RegisterDeformableConvKernels(OpRegistry& r) {
  for (const char* type : {"deformable_conv", "deformable_conv_v1"})
    r.Add(KernelDef<DeformableConvKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda
