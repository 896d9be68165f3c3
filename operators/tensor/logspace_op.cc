#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/creation.h"

namespace paddle_ops {
namespace {

struct Logspace {
  Input start;
  Input stop;
  Input num;
  Input base;
  Output out;
  DType dtype = DType::kFloat32;

  void Describe(Schema& s) {
    s.In("Start", start);
    s.In("Stop", stop);
    s.In("Num", num);
    s.In("Base", base);
    s.Out("Out", out).Dynamic();
    s.Attr("dtype", dtype);
  }
  void Infer(InferContext& c) const { c.SelectKernel(dtype); }
  template <class T>
  void Run(KernelContext& c) const {
    const auto real = [&](Input input) {
      return static_cast<double>(ScalarOf<T>(c, input));
    };
    const auto count = ScalarOf<int64_t>(c, num);
    c.Resize(out, {kDTypeOf<T>, {count}});
    const double root = real(base);
    const double first = real(start);
    const double last = real(stop);
    const double stride =
        count > 1 ? (last - first) / static_cast<double>(count - 1) : 0;
    StopPoller poller;
    for (int64_t i = 0; i < count; ++i) {
      poller.Count();
      const double exponent = i > 0 && i == count - 1
                                  ? last
                                  : first + stride * static_cast<double>(i);
      c.Write<T>(out)[i] = ConvertElement<T>(std::pow(root, exponent));
    }
  }
};

}  // namespace

void RegisterLogspace(OpRegistry& r) {
  r.Add(OpDef<Logspace>("logspace",
                        "Base to Num evenly spaced powers from Start to Stop.")
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "logspace",
                .operands = {"Start", "Stop", "Num", "Base"}});
}

}  // namespace paddle_ops
