#include "paddle_ops/operators/compute/elementwise/requantize.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE \
  "paddle_ops/operators/compute/elementwise/requantize.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

using IntTag = hn::RebindToSigned<FloatTag>;
using Kind = RequantizeStage::Kind;

// Each stage takes this many elements at a time, which stay in the first cache.
constexpr int64_t kChunk = 1024;

HWY_INLINE Floats ZeroForNan(Floats x) {
  return hn::IfThenElseZero(hn::Eq(x, x), x);
}

template <bool kToEven>
struct Round {
  HWY_INLINE explicit Round(const Rounding& given)
      : factor(Splat(given.factor)),
        low(Splat(given.low)),
        high(Splat(given.high)),
        step(Splat(given.step)) {}

  // To the nearest, or else towards zero, this rounds to the level.
  HWY_INLINE Floats Unrounded(Floats x) const {
    x = AtMost(high, AtLeast(low, hn::Mul(x, factor)));
    // With 0.5 itself, the sum would round up from just below a half.
    return kToEven ? x : hn::Add(x, hn::CopySignToAbs(Splat(0.49999997F), x));
  }
  HWY_INLINE Floats Level(Floats x) const {
    return kToEven ? hn::Round(Unrounded(x)) : hn::Trunc(Unrounded(x));
  }
  HWY_INLINE void Write(Floats x, float* to) const {
    StoreAll(hn::Mul(Level(x), step), to);
  }
  HWY_INLINE void Write(Floats x, int8_t* to) const {
    hn::StoreU(
        hn::DemoteTo(LevelTag(), hn::ConvertTo(IntTag(), Level(ZeroForNan(x)))),
        LevelTag(), to);
  }

#if HWY_TARGET == HWY_AVX2
  // Narrowing one vector at a time would take as long as all the rest.
  HWY_INLINE void WriteFour(const float* from, int8_t* to) const {
    __m256i levels[4];
    PADDLE_OPS_UNROLL
    for (int i = 0; i < 4; ++i) {
      const __m256 x = Unrounded(ZeroForNan(LoadAll(from + i * kLanes))).raw;
      levels[i] = kToEven ? _mm256_cvtps_epi32(x) : _mm256_cvttps_epi32(x);
    }
    const __m256i bytes =
        _mm256_packs_epi16(_mm256_packs_epi32(levels[0], levels[1]),
                           _mm256_packs_epi32(levels[2], levels[3]));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm256_permutevar8x32_epi32(
                            bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }
#endif

  Floats factor;
  Floats low;
  Floats high;
  Floats step;
};

// The counts of these loops are whole vectors.
template <bool kToEven, class Out>
void RoundAll(const Rounding& rounding, const float* in, Out* out,
              int64_t count) {
  const Round<kToEven> round(rounding);
  int64_t i = 0;
  if constexpr (requires { round.WriteFour(in, out); }) {
    for (; i + int64_t{4} * kLanes <= count; i += int64_t{4} * kLanes)
      round.WriteFour(in + i, out + i);
  }
  for (; i < count; i += kLanes) round.Write(LoadAll(in + i), out + i);
}

template <class Out>
void RoundAll(const Rounding& rounding, const float* in, Out* out,
              int64_t count) {
  (rounding.halves_to_even ? RoundAll<true, Out>
                           : RoundAll<false, Out>)(rounding, in, out, count);
}

void ScaleAll(const int8_t* in, float step, float* out, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes)
    StoreAll(hn::Mul(LoadAll(in + i), Splat(step)), out + i);
}

template <class Addend>
void AddAll(const float* in, const Addend* addend, float step, float* out,
            int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes)
    StoreAll(hn::MulAdd(LoadAll(addend + i), Splat(step), LoadAll(in + i)),
             out + i);
}

struct Operands {
  FloatsOrLevels<const void> in;
  FloatsOrLevels<const void> addend;
  FloatsOrLevels<void> out;
};

void RunChunk(std::span<const RequantizeStage> stages, const Operands& all,
              int64_t at, int64_t count) {
  HWY_ALIGN float buffer[kChunk];
  const auto target = [&](size_t stages_left) {
    return stages_left > 0 ? buffer : static_cast<float*>(all.out.data) + at;
  };
  const float* in = nullptr;
  if (all.in.are_levels) {
    // Levels are nearly always scaled first, and the conversion does that too.
    const bool scales = stages[0].OnlyScales();
    const float step = scales ? stages[0].activation.post_scale : 1;
    if (scales) stages = stages.subspan(1);
    float* out = target(stages.size());
    ScaleAll(static_cast<const int8_t*>(all.in.data) + at, step, out, count);
    in = out;
  } else {
    in = static_cast<const float*>(all.in.data) + at;
  }
  for (; !stages.empty(); stages = stages.subspan(1)) {
    const RequantizeStage& stage = stages[0];
    if (stages.size() == 1 && all.out.are_levels)
      return RoundAll(stage.rounding, in,
                      static_cast<int8_t*>(all.out.data) + at, count);
    float* out = target(stages.size() - 1);
    if (stage.kind == Kind::kRound) {
      RoundAll(stage.rounding, in, out, count);
    } else if (stage.kind == Kind::kActivate) {
      Activate(stage.activation, in, out, count);
    } else if (all.addend.are_levels) {
      AddAll(in, static_cast<const int8_t*>(all.addend.data) + at,
             stage.rounding.step, out, count);
    } else {
      AddAll(in, static_cast<const float*>(all.addend.data) + at,
             stage.rounding.step, out, count);
    }
    in = out;
  }
}

void RequantizeVectors(std::span<const RequantizeStage> stages,
                       FloatsOrLevels<const void> in,
                       FloatsOrLevels<const void> addend,
                       FloatsOrLevels<void> out, int64_t begin, int64_t end) {
  const int64_t rest = (end - begin) % kLanes;
  for (end -= rest; begin < end; begin += kChunk)
    RunChunk(stages, {in, addend, out}, begin, std::min(kChunk, end - begin));
  if (rest == 0) return;
  // The last few elements go through copies of a whole vector.
  float copies[3][kLanes] = {};
  const auto size = [](auto operand) { return operand.are_levels ? 1 : 4; };
  const auto copy = [&](FloatsOrLevels<const void> from, float* to) {
    if (from.data != nullptr)
      std::memcpy(to,
                  static_cast<const std::byte*>(from.data) + end * size(from),
                  rest * size(from));
    return FloatsOrLevels<const void>{to, from.are_levels};
  };
  RunChunk(stages,
           {copy(in, copies[0]),
            copy(addend, copies[1]),
            {copies[2], out.are_levels}},
           0, kLanes);
  std::memcpy(static_cast<std::byte*>(out.data) + end * size(out), copies[2],
              rest * size(out));
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(RequantizeVectors);

void Requantize(std::span<const RequantizeStage> stages,
                FloatsOrLevels<const void> in,
                FloatsOrLevels<const void> addend, FloatsOrLevels<void> out,
                int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(RequantizeVectors)(stages, in, addend, out, begin, end);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
