// The float vector of the current Highway target, and partial loads and stores
// that never touch memory past the given count. Include after foreach_target.h.

#if defined(PADDLE_OPS_OPERATORS_COMPUTE_VECTOR_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_OPS_OPERATORS_COMPUTE_VECTOR_INL_H_
#undef PADDLE_OPS_OPERATORS_COMPUTE_VECTOR_INL_H_
#else
#define PADDLE_OPS_OPERATORS_COMPUTE_VECTOR_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

// Arrays of vectors stay in registers only if every loop over them is unrolled.
// With a sanitizer's checks on every copy, that would take minutes to compile.
#if defined(PADDLE_OPS_SANITIZED) || HWY_COMPILER_MSVC
#define PADDLE_OPS_UNROLL
#else
#define PADDLE_OPS_UNROLL _Pragma("GCC unroll 32")
#endif

// HWY_TARGET where the compiler has inline assembly. MSVC has none, so it gets
// the kernels that are written in Highway alone.
#define PADDLE_OPS_ASM_TARGET (HWY_COMPILER_MSVC ? 0 : HWY_TARGET)

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
// As many int8 levels as there are floats.
using LevelTag = hn::Rebind<int8_t, FloatTag>;

inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));
inline constexpr int kVectorRegisters =
    (HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)) ? 32 : 16;

HWY_INLINE Floats Splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Floats Zeros() { return hn::Zero(FloatTag()); }
HWY_INLINE Floats Widen(hn::Vec<LevelTag> levels) {
  return hn::ConvertTo(FloatTag(),
                       hn::PromoteTo(hn::RebindToSigned<FloatTag>(), levels));
}
HWY_INLINE Floats LoadAll(const float* from) {
  return hn::LoadU(FloatTag(), from);
}
HWY_INLINE Floats LoadAll(const int8_t* from) {
  return Widen(hn::LoadU(LevelTag(), from));
}
HWY_INLINE void StoreAll(Floats v, float* to) { hn::StoreU(v, FloatTag(), to); }

// The first `count` lanes of a vector, where 0 < count <= kLanes. Loads set the
// other lanes to zero.
class LeadingLanes {
 public:
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  HWY_INLINE explicit LeadingLanes(int64_t count)
      : mask_(hn::FirstN(FloatTag(), static_cast<size_t>(count))) {}
  HWY_INLINE Floats Load(const float* from) const {
    return hn::MaskedLoad(mask_, FloatTag(), from);
  }
  HWY_INLINE Floats Load(const int8_t* from) const {
    return Widen(
        hn::MaskedLoad(hn::Mask<LevelTag>{mask_.raw}, LevelTag(), from));
  }
  HWY_INLINE void Store(Floats v, float* to) const {
    hn::BlendedStore(v, mask_, FloatTag(), to);
  }

 private:
  hn::Mask<FloatTag> mask_;
#else
  // Masked moves are slow or missing here, so whole vectors avoid them.
  HWY_INLINE explicit LeadingLanes(int64_t count)
      : count_(static_cast<size_t>(count)) {}
  template <class T>
  HWY_INLINE Floats Load(const T* from) const {
    return HWY_LIKELY(count_ == kLanes) ? LoadAll(from)
                                        : LoadPart(from, count_);
  }
  HWY_INLINE void Store(Floats v, float* to) const {
    if (HWY_LIKELY(count_ == kLanes)) {
      StoreAll(v, to);
    } else {
      StorePart(v, to, count_);
    }
  }

 private:
  template <class T>
  static HWY_NOINLINE Floats LoadPart(const T* from, size_t count) {
    T lanes[kLanes] = {};
    for (size_t i = 0; i < count && i < kLanes; ++i) lanes[i] = from[i];
    return LoadAll(lanes);
  }
#if HWY_TARGET == HWY_AVX2
  static HWY_INLINE Floats LoadPart(const float* from, size_t count) {
    return hn::MaskedLoad(hn::FirstN(FloatTag(), count), FloatTag(), from);
  }
  static HWY_INLINE void StorePart(Floats v, float* to, size_t count) {
    hn::BlendedStore(v, hn::FirstN(FloatTag(), count), FloatTag(), to);
  }
#else
  static HWY_NOINLINE void StorePart(Floats v, float* to, size_t count) {
    float lanes[kLanes];
    StoreAll(v, lanes);
    for (size_t i = 0; i < count && i < kLanes; ++i) to[i] = lanes[i];
  }
#endif
  size_t count_;
#endif
};

// The lanes that exist when `remaining` > 0 elements are left.
HWY_INLINE LeadingLanes LanesFor(int64_t remaining) {
  return LeadingLanes(remaining < kLanes ? remaining : kLanes);
}

}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_VECTOR_INL_H_
