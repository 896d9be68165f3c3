#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"
#include "paddle_ops/operators/sequence/on_sequences.h"

namespace paddle_ops {
namespace {

struct SequencePool : OnSequences {
  enum class Type { kAverage, kSum, kSqrt, kMax, kLast, kFirst };

  Type type = Type::kAverage;
  double pad_value = 0;

  void Describe(Schema& s) {
    OnSequences::Describe(s);
    s.Choice("pooltype", type,
             {"AVERAGE", "SUM", "SQRT", "MAX", "LAST", "FIRST"});
    s.Attr("pad_value", pad_value);
  }
  void Infer(InferContext& c) const {
    const int64_t count = std::ssize(SequenceOffsets(c[x], "X")) - 1;
    Shape shape = c[x].shape();
    shape[0] = count;
    TensorMeta meta(c[x].dtype(), shape);
    meta.set_lod({c[x].lod().begin(), c[x].lod().end() - 1});
    c.Set(out, meta);
  }
  double Divisor(int64_t length) const {
    return type == Type::kAverage ? static_cast<double>(length)
           : type == Type::kSqrt  ? std::sqrt(length)
                                  : 1;
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Ints& offsets = c[x].lod().back();
    const int64_t width = RowSize(c[x]);
    T* to = c.Write<T>(out);
    for (size_t s = 0; s + 1 < offsets.size(); ++s, to += width) {
      const int64_t length = offsets[s + 1] - offsets[s];
      const T* rows = c.Read<T>(x) + offsets[s] * width;
      if (length == 0) {
        std::fill_n(to, width, static_cast<T>(pad_value));
        continue;
      }
      std::copy_n(rows + (type == Type::kLast ? length - 1 : 0) * width, width,
                  to);
      for (int64_t row = 1; type <= Type::kMax && row < length; ++row) {
        for (int64_t i = 0; i < width; ++i)
          to[i] = type == Type::kMax ? std::max(to[i], rows[row * width + i])
                                     : to[i] + rows[row * width + i];
      }
      const auto divisor = static_cast<T>(Divisor(length));
      for (int64_t i = 0; i < width; ++i) to[i] /= divisor;
    }
  }
};

struct SequencePoolGrad : GradOf<SequencePool> {
  void Describe(Schema& s) {
    GradOf::Describe(s);
    s.Unused({"MaxIndex"});
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Ints& offsets = c[x].lod().back();
    const int64_t width = RowSize(c[x]);
    const T* in = c.Read<T>(x);
    const T* from = c.Read<T>(out_grad);
    T* to = Zeroed<T>(c, x_grad);
    for (size_t s = 0; s + 1 < offsets.size(); ++s, from += width) {
      const int64_t length = offsets[s + 1] - offsets[s];
      const int64_t end = offsets[s + 1] * width;
      for (int64_t i = 0; length > 0 && i < width; ++i) {
        const int64_t first = offsets[s] * width + i;
        int64_t picked = type == Type::kLast ? end - width + i : first;
        const auto share = static_cast<T>(from[i] / Divisor(length));
        for (int64_t at = first; at < end; at += width) {
          if (type < Type::kMax) to[at] = share;
          if (type == Type::kMax && in[at] > in[picked]) picked = at;
        }
        to[picked] = share;
      }
    }
  }
};

}  // namespace

void RegisterSequencePool(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<SequencePool>(
          "sequence_pool",
          "One row for each sequence. An empty one gives pad_value.")
          .Kernels(kFloats),
      SequencePoolGrad());
}

}  // namespace paddle_ops
