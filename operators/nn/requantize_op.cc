#include "paddle_ops/operators/nn/requantize_op.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/nn/fused_activation.h"
#include "paddle_ops/operators/schedule/rows.h"
#include "paddle_ops/operators/tensor/broadcast.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

using compute::RequantizeStage;

// Each stage has a name in the attribute `stages`, and this many `values`.
constexpr size_t kValuesPerStage = 4;

RequantizeStage ParseStage(const std::string& name, const double* values) {
  const auto at = [&](int i) { return static_cast<float>(values[i]); };
  const compute::Rounding rounding{at(0), at(1), at(2), at(3),
                                   name == "round_to_even"};
  if (name == "add") return {RequantizeStage::Kind::kAdd, rounding};
  if (name == "round" || name == "round_to_even")
    return {RequantizeStage::Kind::kRound, rounding};
  const auto found = std::ranges::find(kActivationNames, name);
  Require(found != kActivationNames.end(), "there is no stage '", name, "'");
  return {.activation = {static_cast<compute::ActivationKind>(
                             found - kActivationNames.begin()),
                         at(0), at(1), at(2), at(3)}};
}

struct Requantize {
  using Plan = RequantizePlan;

  Input x;
  Input addend;
  Output out;
  Strings names;
  Reals values;
  bool gives_levels = false;
  std::vector<RequantizeStage> stages;

  void Describe(Schema& s) {
    s.In("X", x).Elementwise();
    s.In("Addend", addend).Optional().Elementwise();
    s.Out("Out", out).Image().MayReuse(x).MayReuse(addend);
    s.Attr("stages", names);
    s.Attr("values", values);
    s.Attr("gives_levels", gives_levels);
  }
  void Bind(BindContext& /*c*/) {
    Require(!names.empty() && values.size() == names.size() * kValuesPerStage,
            "each stage needs ", kValuesPerStage, " values");
    for (size_t i = 0; i < names.size(); ++i)
      stages.push_back(ParseStage(names[i], &values[i * kValuesPerStage]));
    Require(std::ranges::count(names, "add") == (addend ? 1 : 0),
            "one stage must add Addend");
    Require(
        !gives_levels || stages.back().kind == RequantizeStage::Kind::kRound,
        "the last stage must round");
  }
  Plan Infer(InferContext& c) const {
    const TensorMeta& other = c[addend ? addend : x];
    Require(other.dtype() == DType::kFloat32 || other.dtype() == DType::kInt8,
            "the inputs must be float32 or int8");
    c.Set(out, gives_levels ? DType::kInt8 : DType::kFloat32,
          BroadcastShapes(c[x].shape(), other.shape()), x);
    return {c[x].shape() != other.shape(),
            When(stages.size() == 1 && !addend && !gives_levels, stages[0])};
  }
  bool UseRows(const InferContext& /*c*/, const Plan& plan, RowUse& use) const {
    use.ReadSameRows(x);
    if (addend) use.ReadSameRows(addend);
    return !plan.broadcasts;
  }

  // Passes do not know shapes, so an addend that broadcasts takes a slow path.
  compute::FloatsOrLevels<const void> Operand(KernelContext& c, Input input,
                                              AlignedArray<float>& copy) const {
    if (!input) return {};
    if (c[input].numel() == c[out].numel())
      return {c.ReadBytes(input), c[input].dtype() == DType::kInt8};
    const CountedVector<float> elements = c.Values<float>(input);
    copy = AlignedArray<float>(c[out].numel());
    BroadcastLoop(c[out].shape(), c[input].shape())
        .ForEach(0, c[out].numel(),
                 [&](const auto& at) { copy[at[0]] = elements[at[1]]; });
    return {copy.data()};
  }
  void Run(KernelContext& c, const Plan& /*plan*/) const {
    if (c[out].numel() == 0) return;
    AlignedArray<float> copies[2];
    const auto first = Operand(c, x, copies[0]);
    const auto second = Operand(c, addend, copies[1]);
    c.pool().ParallelRanges(
        c[out].numel(), compute::kElementGrain / 2,
        [&](int64_t begin, int64_t end) {
          compute::Requantize(stages, first, second,
                              {c.WriteBytes(out), gives_levels}, begin, end);
        });
  }
};

}  // namespace

void RequantizeChain::Append(const RequantizeStage& stage) {
  RequantizeStage* last = stages.empty() ? nullptr : &stages.back();
  if (last != nullptr && stage.OnlyScales() &&
      last->kind == RequantizeStage::Kind::kRound) {
    last->rounding.step *= stage.activation.post_scale;
  } else if (last != nullptr && stage.OnlyScales() && last->OnlyScales()) {
    last->activation.post_scale *= stage.activation.post_scale;
  } else {
    stages.push_back(stage);
  }
}

OpDesc RequantizeChain::Writing(const std::string& out,
                                bool gives_levels) const {
  Strings names;
  Reals values;
  for (const auto& [kind, rounding, activation] : stages) {
    if (kind == RequantizeStage::Kind::kActivate) {
      names.emplace_back(kActivationNames[static_cast<int>(activation.kind)]);
      values.insert(values.end(),
                    {activation.alpha, activation.beta, activation.post_scale,
                     activation.post_shift});
    } else {
      names.emplace_back(kind == RequantizeStage::Kind::kAdd ? "add"
                         : rounding.halves_to_even           ? "round_to_even"
                                                             : "round");
      values.insert(values.end(), {rounding.factor, rounding.low, rounding.high,
                                   rounding.step});
    }
  }
  OpDesc op{
      "@requantize",
      {{"X", {in}}},
      {{"Out", {out}}},
      {{"stages", names}, {"values", values}, {"gives_levels", gives_levels}}};
  if (!addend.empty()) op.inputs["Addend"] = {addend};
  return op;
}

void RegisterRequantize(OpRegistry& r) {
  r.Add(OpDef<Requantize>("@requantize",
                          "Rounds, activates and adds in turn, from and to "
                          "floats or int8 levels.")
            .SharedKernel(Types<int8_t, float>())
            .InCudaModule(kOnlyFloat)
            .Trait([](const Requantize& op) {
              return std::optional(traits::Requantization{op.stages, op.addend,
                                                          op.gives_levels});
            })
            .Trait([](const Requantize& op) {
              return When(
                  op.stages.size() == 1 &&
                      op.stages[0].kind == RequantizeStage::Kind::kActivate,
                  op.stages[0].activation);
            })
            .Trait(kByRows)
            .Internal());
}

}  // namespace paddle_ops
