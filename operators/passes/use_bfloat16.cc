// Gives the products that gain by it to the kernels that round their operands.
// Tensors stay float32, so nothing else changes.

#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/passes/passes.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

// With a shorter sum or fewer outputs, rounding the input costs more than the
// narrow products save.
constexpr int64_t kLeastBfloat16Extent = 16;

bool IsWide(const Tensor* weight, int column_axis) {
  return weight != nullptr &&
         weight->dim(column_axis) >= kLeastBfloat16Extent &&
         weight->numel() / weight->dim(column_axis) >= kLeastBfloat16Extent;
}

// Null if the node is better left in float32.
const char* Bfloat16Type(const Node& node,
                         const compute::Bfloat16Kernels& kernels) {
  if (const auto product = node.As<traits::FusedProduct>())
    return IsWide(FloatConstant(node[product->weight]),
                  product->transposes_weight ? 0 : 1)
               ? "@bfloat16_linear"
               : nullptr;
  const auto conv = node.As<traits::FusedConvolution>();
  if (!conv) return nullptr;
  const ConvGeometry& geometry = conv->geometry;
  const Tensor* filter = FloatConstant(node[conv->filter]);
  if (geometry.groups != 1 || geometry.transposed ||
      !geometry.layout.channels_last() || !IsWide(filter, 0))
    return nullptr;
  // Tiles of 2 already take fewer than half of the products.
  return kernels.outruns_winograd ||
                 compute::FastestWinogradTile(
                     geometry.FromFilter(filter->shape())) == 0
             ? "@bfloat16_conv2d"
             : nullptr;
}

}  // namespace

void UseBfloat16(Rewriter& rewriter) {
  const std::span<const compute::Bfloat16Kernels> kernels =
      compute::SupportedBfloat16Kernels();
  const bool gains = kernels.size() > 1 ||
                     std::getenv("PADDLE_OPS_EMULATE_BFLOAT16") != nullptr;
  rewriter.ForEachPureNode([&](Node& node) {
    const char* type = Bfloat16Type(node, kernels.back());
    if (type == nullptr) return;
    if (!gains) {
      rewriter.Miss(node, "this CPU has no bfloat16 instructions");
      return;
    }
    OpDesc desc = node.desc;
    desc.type = type;
    rewriter.Fuse({&node}, std::move(desc));
  });
}

}  // namespace paddle_ops
