#include "paddle_ops/operators/nn/conv_ops.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/conv/conv2d_grad.h"
#include "paddle_ops/operators/compute/conv/conv_shape.h"
#include "paddle_ops/operators/compute/conv/general_conv.h"
#include "paddle_ops/operators/compute/gemm/epilogue.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/conv_geometry.h"
#include "paddle_ops/operators/nn/fused_conv_ops.h"
#include "paddle_ops/operators/saved/onednn_fusion.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

Schema::OutputSlot& ConvBase::DescribeOperands(Schema& s) {
  s.In("Input", input);
  s.In("Filter", filter);
  geometry.Describe(s);
  return s.Out("Output", output);
}

std::shared_ptr<const ConvBase::FloatConv> ConvBase::Pack(
    const compute::ConvShape& shape, const float* data, bool fastest) const {
  if (geometry.transposed) return compute::PackTransposedConv2d(shape, data);

  return fastest ? compute::PackFastestConv2d(shape, data)
                 : compute::PackConv2d(shape, data);
}

void ConvBase::PackConstant(PrepareContext& c, bool fastest) {
  const Tensor* constant = c.Constant(filter);
  if (constant == nullptr || constant->dtype() != DType::kFloat32 ||
      geometry.rank != 2)
    return;
  packed = Pack(geometry.FromFilter(constant->shape()), constant->data<float>(),
                fastest);
  c.Release(filter);
}

compute::ConvShape ConvBase::Resolve(InferContext& c) const {
  c.RequireSameDType(input, filter);
  return geometry.Resolve(c[input].shape(), c[filter].shape());
}

void ConvBase::RunChannelsLast(KernelContext& c,
                               const compute::ConvShape& shape,
                               const FloatConv& conv,
                               const compute::Epilogue& epilogue,
                               float* out) const {
  const bool channels_first = !geometry.layout.channels_last();
  const size_t bytes =
      conv.ScratchBytes(shape, channels_first, c.pool().size());
  conv.Run(shape, c.Read<float>(input), channels_first, epilogue, out,
           c.Scratch<std::byte>(static_cast<int64_t>(bytes)), c.pool());
}

void ConvBase::RunChannelsFirst(KernelContext& c,
                                const compute::ConvShape& shape,
                                const FloatConv& conv, float* out) const {
  AlignedArray<float> pixels(shape.batch * shape.out_pixels() *
                             shape.out_channels);
  RunChannelsLast(c, shape, conv, {}, pixels.data());
  compute::TransposeBatched(pixels.data(), shape.batch, shape.out_pixels(),
                            shape.out_channels, out, c.pool());
}

void Conv::Describe(Schema& s) {
  DescribeOperands(s);
  // Only Paddle's oneDNN kernels read it.
  s.Unused({"Bias"});
  s.Neutral("fuse_relu_before_depthwise_conv", false);
}

void Conv::Prepare(PrepareContext& c) { PackConstant(c, /*fastest=*/false); }

compute::ConvShape Conv::Infer(InferContext& c) const {
  const compute::ConvShape shape = Resolve(c);
  c.Set(output, c[input].dtype(),
        geometry.OutputShape(shape, geometry.layout.channels_last()));
  c.SetFlops(geometry.Flops(shape));
  return shape;
}

void Conv::RunPacked(KernelContext& c, const compute::ConvShape& shape,
                     const FloatConv& conv) const {
  if (shape.batch == 0) return;
  if (geometry.layout.channels_last())
    return RunChannelsLast(c, shape, conv, {}, c.Write<float>(output));
  RunChannelsFirst(c, shape, conv, c.Write<float>(output));
}

template <class T>
void Conv::Run(KernelContext& c, const compute::ConvShape& shape) const {
  if (shape.batch == 0) return;
  const bool channels_last = geometry.layout.channels_last();
  T* out = c.Write<T>(output);
  if constexpr (std::is_same_v<T, float>) {
    if (geometry.rank == 2)
      return RunPacked(c, shape,
                       packed ? *packed : *Pack(shape, c.Read<float>(filter)));
  }
  const auto convolve = geometry.transposed ? compute::GeneralTransposedConv<T>
                                            : compute::GeneralConv<T>;
  if (!channels_last)
    return convolve(shape, c.Read<T>(input), c.Read<T>(filter), out, c.pool());
  T* planes = c.Scratch<T>(c[input].numel() + c[output].numel());
  compute::SwapLastTwoAxes(c.Read<T>(input), shape.batch, shape.in_pixels(),
                           shape.in_channels, planes);
  convolve(shape, planes, c.Read<T>(filter), planes + c[input].numel(),
           c.pool());
  compute::SwapLastTwoAxes(planes + c[input].numel(), shape.batch,
                           shape.out_channels, shape.out_pixels(), out);
}

namespace {

// A transposed convolution is the input gradient of a plain one, so here its
// images trade places.
struct ConvGrad {
  ConvGeometry geometry;
  Input input;
  Input filter;
  Input output_grad;
  Output input_grad;
  Output filter_grad;

  void Describe(Schema& s) {
    const bool is_planar = geometry.rank == 2;
    s.In("Input", input).Image(is_planar);
    s.In("Filter", filter);
    s.In("Output@GRAD", output_grad).Image(is_planar);
    s.Unused({"Bias"});
    s.Out("Input@GRAD", input_grad).Optional().Image(is_planar);
    s.Out("Filter@GRAD", filter_grad).Optional();
    geometry.Describe(s);
  }
  compute::ConvShape Infer(InferContext& c) const {
    const compute::ConvShape shape =
        geometry.Resolve(c[input].shape(), c[filter].shape());
    RequireGradientOf(
        c[output_grad],
        {c[input].dtype(),
         geometry.OutputShape(shape, geometry.layout.channels_last())});
    c.Set(input_grad, c[input]);
    c.Set(filter_grad, c[filter]);
    c.SetFlops(geometry.Flops(shape) * (input_grad && filter_grad ? 2 : 1));
    return shape;
  }

  // Channels-last.
  void RunTuned(KernelContext& c, const compute::ConvShape& shape,
                const float* in, const float* grad, float* in_grad) const {
    const auto* weights = c.Read<float>(filter);
    if (!geometry.transposed) {
      if (filter_grad)
        compute::Conv2dFilterGrad(shape, in, grad, c.Write<float>(filter_grad),
                                  c.pool());
      if (input_grad)
        compute::Conv2dInputGrad(shape, weights, grad, in_grad, c.pool());
      return;
    }
    const compute::ConvShape plain = compute::Reversed(shape);
    if (filter_grad)
      compute::Conv2dFilterGrad(plain, grad, in, c.Write<float>(filter_grad),
                                c.pool());
    if (!input_grad) return;
    const auto conv = compute::PackConv2d(plain, weights);
    conv->Convolve(
        plain, grad, false, {}, in_grad,
        c.Scratch<float>(conv->ScratchFloats(plain, false, c.pool().size())),
        c.pool());
  }
  // Channels-first.
  template <class T>
  void RunGeneral(KernelContext& c, const compute::ConvShape& shape,
                  const T* in, const T* grad, T* in_grad) const {
    const compute::ConvShape reversed = compute::Reversed(shape);
    if (input_grad)
      (geometry.transposed
           ? compute::GeneralConv<T>
           : compute::GeneralTransposedConv<T>)(reversed, grad,
                                                c.Read<T>(filter), in_grad,
                                                c.pool());
    if (geometry.transposed) std::swap(in, grad);
    if (filter_grad)
      compute::GeneralFilterGrad(geometry.transposed ? reversed : shape, in,
                                 grad, c.Write<T>(filter_grad), c.pool());
  }

  template <class T>
  void Run(KernelContext& c, const compute::ConvShape& shape) const {
    if (shape.batch == 0) {
      Zeroed<T>(c, filter_grad);
      return;
    }
    constexpr bool kIsFloat32 = std::is_same_v<T, float>;
    const bool tuned = kIsFloat32 && geometry.rank == 2;
    const auto run = [&](const T* in, const T* grad, T* in_grad) {
      if constexpr (kIsFloat32) {
        if (tuned) return RunTuned(c, shape, in, grad, in_grad);
      }
      RunGeneral(c, shape, in, grad, in_grad);
    };
    if (geometry.layout.channels_last() == tuned)
      return run(c.Read<T>(input), c.Read<T>(output_grad),
                 c.Write<T>(input_grad));
    const auto convert = [&](const T* from, bool to_last, int64_t channels,
                             int64_t pixels, T* to) {
      if (!to_last) std::swap(channels, pixels);
      if constexpr (kIsFloat32) {
        compute::TransposeBatched(from, shape.batch, channels, pixels, to,
                                  c.pool());
      } else {
        compute::SwapLastTwoAxes(from, shape.batch, channels, pixels, to);
      }
    };
    AlignedArray<T> in(c[input].numel());
    AlignedArray<T> grad(c[output_grad].numel());
    AlignedArray<T> in_grad(input_grad ? in.size() : 0);
    convert(c.Read<T>(input), tuned, shape.in_channels, shape.in_pixels(),
            in.data());
    convert(c.Read<T>(output_grad), tuned, shape.out_channels,
            shape.out_pixels(), grad.data());
    run(in.data(), grad.data(), in_grad.data());
    if (input_grad)
      convert(in_grad.data(), !tuned, shape.in_channels, shape.in_pixels(),
              c.Write<T>(input_grad));
  }
};

}  // namespace

void RegisterConv(OpRegistry& r) {
  const auto add = [&](const char* type, int rank, bool transposed) {
    const char* summary =
        transposed
            ? "Transposed convolution. Filter is [in, out / groups, ...]."
            : "Convolution. Filter is [out, in / groups, ...].";
    OpDef<Conv> def(type, summary,
                    {{.geometry = {.rank = rank, .transposed = transposed}}});
    def.Kernels(kFloats).Gradient(ByGradOperator);
    def.Trait([](const Conv& op) {
      return When(op.geometry.rank == 2,
                  traits::Convolution{op.geometry, op.filter});
    });
    if (rank == 2 && transposed) def.Expands(ExpandTransposedConv);
    r.Add(def.InCudaModule(kDeviceFloats).PrefersDevice());
    r.Add(GradDef<ConvGrad>(
              type, {.geometry = {.rank = rank, .transposed = transposed}})
              .Kernels(kFloats));
  };
  add("conv2d", 2, false);
  add("depthwise_conv2d", 2, false);
  add("conv3d", 3, false);
  add("conv2d_transpose", 2, true);
  add("depthwise_conv2d_transpose", 2, true);
  add("conv3d_transpose", 3, true);

  for (const char* name :
       {"conv2d", "depthwise_conv2d", "conv3d", "conv3d_transpose"})
    r.Add(PirForm{
        .name = name, .operands = {"Input", "Filter"}, .results = {"Output"}});
  for (const char* name : {"conv2d_transpose", "depthwise_conv2d_transpose"})
    r.Add(PirForm{.name = name,
                  .operands = {"Input", "Filter", "output_size"},
                  .results = {"Output"}});
}

}  // namespace paddle_ops
