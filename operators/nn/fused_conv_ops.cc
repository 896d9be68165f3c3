#include "paddle_ops/operators/nn/fused_conv_ops.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/conv/conv_shape.h"
#include "paddle_ops/operators/compute/gemm/epilogue.h"
#include "paddle_ops/operators/nn/conv_ops.h"
#include "paddle_ops/operators/nn/fused_activation.h"
#include "paddle_ops/operators/nn/residual.h"
#include "paddle_ops/operators/schedule/rows.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void FusedConv::Describe(Schema& s) {
  Schema::OutputSlot& result = DescribeOperands(s);
  if (!geometry.transposed) result.MayReuse(residual);
  s.In("Bias", bias).Optional();
  s.In("Residual", residual).Optional().PerSample();
  // The output has a layout of its own.
  s.input("Input").Image().PerSample();

  DescribeActivation(s, activation);
  s.Choice("output_format", gives_channels_last, {"NCHW", "NHWC"});
}

void FusedConv::Prepare(PrepareContext& c) {
  PackConstant(c, /*fastest=*/true);
}

FusedConv::Plan FusedConv::Infer(InferContext& c) const {
  const compute::ConvShape shape = Resolve(c);
  Require(!bias || c[bias].numel() == shape.out_channels,
          "Bias must have one value for each channel");
  const Plan plan{
      shape, PlanResidual(c, geometry.OutputShape(shape, gives_channels_last),
                          residual)};
  c.Set(output, SumDType(c[input]), plan.residual.result);
  c.SetFlops(geometry.Flops(shape));
  return plan;
}

RowRange FusedConv::Reach(const compute::ConvAxis& y, RowRange rows) const {
  if (geometry.transposed)
    return {rows.begin / y.stride, (rows.end - 1) / y.stride + 1};
  const int64_t top = rows.begin * y.stride - y.pad;
  return {top, top + y.Reach(rows.size())};
}

bool FusedConv::UseRows(const InferContext& c, const Plan& plan,
                        RowUse& use) const {
  return packed &&
         UseRowsWithin(
             packed->Limits(plan.shape, !geometry.layout.channels_last()), c,
             plan, use);
}

bool FusedConv::UseRowsWithin(const compute::BandLimits& limits,
                              const InferContext& c, const Plan& plan,
                              RowUse& use) const {
  const compute::ConvAxis& y = plan.shape.height;
  const bool channels_first = !geometry.layout.channels_last();
  if (!gives_channels_last || plan.residual.broadcast) return false;
  use.step = limits.step;
  use.least_pixels = limits.least_pixels;
  if (residual) use.ReadSameRows(residual);
  if (channels_first) {
    use.ReadAll(input, c[input].dim(1));
  } else {
    use.Read(input, [this, y](RowRange rows) {
      const RowRange reach = Reach(y, rows);
      return RowRange{std::max<int64_t>(reach.begin, 0),
                      std::min(reach.end, y.in)};
    });
  }
  // No row may read only padding.
  return limits.step > 0 && Reach(y, {0, 1}).end > 0 &&
         Reach(y, {y.out - 1, y.out}).begin < y.in;
}

FusedConv::Plan FusedConv::InferBand(InferContext& c, const Plan& whole,
                                     RowRange rows) const {
  compute::ConvShape shape = whole.shape;
  compute::ConvAxis& y = shape.height;
  const int64_t top = Reach(y, rows).begin;
  shape.batch = 1;
  y.out = rows.size();
  y.pad = -top;
  if (geometry.layout.channels_last()) {
    y.in = c[input].dim(1);
    y.pad = std::max<int64_t>(y.pad, 0);
  }
  const Shape result = geometry.OutputShape(shape, true);
  return {shape, {result, result}};
}

void FusedConv::RunPacked(KernelContext& c, const Plan& plan,
                          const FloatConv& conv) const {
  const compute::ConvShape& shape = plan.shape;
  const bool works_in_place =
      gives_channels_last && conv.adds_in_place() && !plan.residual.broadcast;
  AlignedArray<float> saved;
  const compute::Epilogue after{c.Read<float>(bias),
                                works_in_place
                                    ? c.Read<float>(residual)
                                    : ReadUnaliased(c, residual, output, saved),
                                activation};
  RunWithResidual(c, plan.residual, after, output,
                  [&](const compute::Epilogue& epilogue, float* out) {
                    if (gives_channels_last)
                      return RunChannelsLast(c, shape, conv, epilogue, out);
                    RunChannelsFirst(c, shape, conv, out);
                    compute::ApplyEpilogue(
                        epilogue,
                        {shape.batch, shape.out_channels, shape.out_pixels()},
                        out, out, c.pool());
                  });
}

void FusedConv::Run(KernelContext& c, const Plan& plan) const {
  RunPacked(c, plan,
            packed ? *packed : *Pack(plan.shape, c.Read<float>(filter)));
}

void RegisterFusedConv(OpRegistry& r) {
  for (const bool transposed : {false, true}) {
    r.Add(OpDef<FusedConv>(
              transposed ? "@fused_conv2d_transpose" : "@fused_conv2d",
              "activation(convolution + Bias + Residual) post_scale + "
              "post_shift. data_format is the input's.",
              {{.geometry = {.transposed = transposed}}})
              .SharedKernel(DType::kFloat32)
              .InCudaModule(kDeviceFloats)
              .Trait([](const FusedConv& op) {
                return std::optional(traits::FusedConvolution{
                    op.geometry, op.filter, op.residual, op.activation});
              })
              .Trait(kByRows)
              .PrefersDevice()
              .Internal());
  }
}

}  // namespace paddle_ops
