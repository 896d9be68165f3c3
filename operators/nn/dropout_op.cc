#include "paddle_ops/operators/nn/dropout_op.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"

namespace paddle_ops {
namespace {

bool DropsAtRandom(const OpDesc& op) {
  return !op.Attr("is_test", false) && op.Attr("dropout_prob", 0.5F) != 0;
}

}  // namespace

void Dropout::Describe(Schema& s) {
  DescribeSlots(s);
  s.input(slots.from).Elementwise();
  s.output(slots.to).Image();
}

void Dropout::DescribeSlots(Schema& s) {
  s.In(slots.from, x);
  s.Unused({"Seed", "Mask"});
  s.Out(slots.to, out).MayReuse(x);
  s.Attr("dropout_prob", probability);
  s.Choice("dropout_implementation", upscales_in_training,
           {"downgrade_in_infer", "upscale_in_train"});
  s.Attr("is_test", is_test);
}

void Dropout::Infer(InferContext& c) const { c.Set(out, c[x]); }

template <class T>
void Dropout::Run(KernelContext& c) const {
  const MathType<T> factor = upscales_in_training ? 1 : 1 - probability;

  std::transform(c.Read<T>(x), c.Read<T>(x) + c[x].numel(), c.Write<T>(out),
                 [&](T value) { return static_cast<T>(value * factor); });
}

template <class T>
void Dropout::Keep(KernelContext& c, const uint8_t* mask) const {
  const T factor =
      upscales_in_training ? 1 / (1 - static_cast<T>(probability)) : 1;
  const T* in = c.Read<T>(x);
  T* result = c.Write<T>(out);
  for (int64_t i = 0, count = c[x].numel(); i < count; ++i)
    result[i] = mask[i] != 0 ? in[i] * factor : 0;
}

namespace {

struct DropoutTrain : Dropout {
  Input seed_tensor;
  Output mask;
  bool fix_seed = false;
  int64_t seed = 0;

  void Describe(Schema& s) {
    DescribeSlots(s);
    s.In("Seed", seed_tensor).Optional();
    s.Out("Mask", mask);
    s.Attr("fix_seed", fix_seed);
    s.Attr("seed", seed);
  }
  void Infer(InferContext& c) const {
    Require(probability >= 0 && probability <= 1,
            "dropout_prob must be from 0 to 1");
    Require(!seed_tensor || c[seed_tensor].numel() == 1,
            "Seed must have one element");
    c.Set(out, c[x]);
    c.Set(mask, DType::kUInt8, c[x].shape());
  }
  template <class T>
  void Run(KernelContext& c) const {
    const uint64_t chosen = seed_tensor ? c.Values<int64_t>(seed_tensor)[0]
                            : fix_seed  ? 0
                                        : std::random_device()();
    std::seed_seq both{chosen, chosen >> 32, static_cast<uint64_t>(seed)};
    std::mt19937 engine(both);
    const double threshold = probability * 0x1p32;
    auto* kept = c.Write<uint8_t>(mask);
    std::generate_n(kept, c[mask].numel(),
                    [&] { return static_cast<double>(engine()) >= threshold; });
    Keep<T>(c, kept);
  }
};

struct DropoutTrainGrad : Dropout {
  Input mask;

  void Describe(Schema& s) {
    DescribeSlots(s);
    s.In("Mask", mask);
  }
  void Infer(InferContext& c) const {
    RequireGradientOf(c[x], c[mask]);
    c.Set(out, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    Keep<T>(c, c.Read<uint8_t>(mask));
  }
};

std::vector<OpDesc> DropoutGradient(const OpDesc& forward) {
  return ByGradOperator(
      {"dropout", forward.inputs, forward.outputs, forward.attrs});
}

}  // namespace

void RegisterDropout(OpRegistry& r) {
  r.Add(OpDef<Dropout>("dropout",
                       "X, times 1 - dropout_prob unless it upscales in "
                       "training. In training mode it runs as dropout_train.")
            .Kernels(kFloatsAndHalf)
            .InCudaModule(kDeviceFloats)
            .Trait(kKeepsRange)
            .Trait([](const Dropout& op) {
              return When(op.is_test && op.upscales_in_training,
                          traits::Copy());
            })
            .RunsAs("dropout_train", DropsAtRandom)
            .Gradient(DropoutGradient));
  r.Add(OpDef<DropoutTrain>(
            "dropout_train",
            "Sets elements to 0 at random. With Seed or fix_seed, the same "
            "seeds give the same Mask, though not Paddle's.")
            .Kernels(kFloats)
            .SideEffects()
            .Gradient(DropoutGradient));
  r.Add(GradDef<Dropout>("dropout", {.slots = kGradientSlots})
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .RunsAs("dropout_train_grad", DropsAtRandom));
  r.Add(GradDef<DropoutTrainGrad>("dropout_train", {{.slots = kGradientSlots}})
            .Kernels(kFloats));

  r.Add(PirForm{
      .name = "dropout",
      .operands = {"X", "", "dropout_prob"},
      .renamed = {{"p", "dropout_prob"}, {"mode", "dropout_implementation"}}});
}

}  // namespace paddle_ops
