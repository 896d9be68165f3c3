// Weights have lost their quantisers by now, whatever form those had, so their
// levels are found from their values.

#include "paddle_ops/operators/passes/int8_products.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/gemm/levels.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// With a shorter sum, the conversions cost more than the narrow products save.
bool IsInt8Depth(int64_t depth) {
  return depth >= 16 && depth <= compute::kMostInt8Depth;
}

// A channels-first image is converted a level at a time, which pays only if
// each then takes part in this many products.
constexpr int64_t kLeastPlanarProducts = 1024;

bool SuitsInt8(const ConvGeometry& geometry, const Tensor* filter) {
  if (filter == nullptr || geometry.transposed) return false;
  const compute::ConvShape shape = geometry.FromFilter(filter->shape());
  const bool channels_last = geometry.layout.channels_last();
  if (shape.groups > 1)
    return shape.IsDepthwise() && channels_last &&
           shape.taps() <= compute::kMostInt8Taps;
  return IsInt8Depth(shape.in_channels * shape.taps()) &&
         (channels_last ||
          shape.out_channels * shape.taps() >= kLeastPlanarProducts) &&
         (compute::FastestWinogradTile(shape) != 4 ||
          compute::BestInt8Kernels(/*has_negatives=*/true).outruns_winograd);
}

// A product whose shape suits the int8 kernels.
struct Int8Candidate {
  const char* type;
  Input weight;
  // The weight is [depth, columns], and not the reverse.
  bool needs_transpose = false;
};

std::optional<Int8Candidate> AsInt8Candidate(const Node& node,
                                             const Value& in) {
  if (node.inputs.empty() || node.inputs[0] != &in) return std::nullopt;
  if (const auto conv = node.As<traits::FusedConvolution>()) {
    const Tensor* filter = FloatConstant(node[conv->filter]);
    return When(SuitsInt8(conv->geometry, filter),
                Int8Candidate{"@int8_conv2d", conv->filter});
  }
  const auto product = node.As<traits::FusedProduct>();
  const Tensor* weight =
      product ? FloatConstant(node[product->weight]) : nullptr;
  if (weight == nullptr || weight->numel() == 0) return std::nullopt;
  return When(IsInt8Depth(weight->dim(product->transposes_weight ? 1 : 0)),
              Int8Candidate{"@int8_linear", product->weight,
                            !product->transposes_weight});
}

// Finds the levels of each output channel, which then lie side by side.
bool FindWeightLevels(const Tensor& weight, bool needs_transpose,
                      Tensor& levels, Tensor& steps) {
  constexpr int64_t kStrip = 16;
  const int64_t columns = weight.dim(needs_transpose ? 1 : 0);
  const int64_t depth = weight.numel() / columns;
  levels.Allocate(
      {DType::kInt8, needs_transpose ? Shape{columns, depth} : weight.shape()});
  steps.Allocate({DType::kFloat32, {columns}});
  AlignedArray<float> strip(needs_transpose ? kStrip * depth : 0);
  for (int64_t i = 0; i < columns; ++i) {
    if (needs_transpose && i % kStrip == 0)
      compute::Transpose2D(weight.data<float>() + i, columns, depth,
                           std::min(kStrip, columns - i), strip.data(), depth);
    const float* column = needs_transpose ? strip.data() + i % kStrip * depth
                                          : weight.data<float>() + i * depth;
    if (!compute::FindLevels(column, depth,
                             levels.mutable_data<int8_t>() + i * depth,
                             steps.mutable_data<float>()[i]))
      return false;
  }
  return true;
}

}  // namespace

bool CanMultiplyLevels(const Node& node, const Value& floats) {
  return AsInt8Candidate(node, floats).has_value();
}

void MultiplyLevels(Rewriter& rewriter, Node& product, const Value& in,
                    float step, bool has_negatives) {
  const Int8Candidate candidate =
      AsInt8Candidate(product, *product.inputs[0]).value();
  const Value& weight = *product[candidate.weight];
  Tensor levels;
  Tensor scales;
  if (!FindWeightLevels(*weight.constant(), candidate.needs_transpose, levels,
                        scales)) {
    rewriter.Miss(product, "its weights are not quantised to 8 bits");
    return;
  }
  compute::Activate({.post_scale = step}, scales.data<float>(),
                    scales.mutable_data<float>(), scales.numel());
  OpDesc desc = product.desc;
  desc.type = candidate.type;
  const auto connect = [&](int input, std::string name) {
    desc.inputs[std::string(product.bound.inputs[input].slot)] = {
        std::move(name)};
  };
  connect(0, in.name());
  connect(candidate.weight.index,
          rewriter.AddConstant(product, weight.name(), std::move(levels)));
  desc.inputs["Scales"] = {
      rewriter.AddConstant(product, "scales", std::move(scales))};
  desc.attrs["has_negatives"] = has_negatives;
  if (candidate.needs_transpose) desc.attrs["transpose_weight"] = true;
  rewriter.Fuse({&product}, std::move(desc));
}

}  // namespace paddle_ops
