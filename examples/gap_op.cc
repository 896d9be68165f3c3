// An operator of a host's own. As a plugin:
//
//   paddle-ops bench MODEL --plugin=libgap_op.so
//
// A host that compiles this file in calls RegisterGap(OpRegistry::Global()).
#include <numeric>

#include "paddle_ops/framework/op.h"

namespace po = paddle_ops;

namespace {

struct Gap {
  po::Input x;
  po::Output out;

  void Describe(po::Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
  }
  void Infer(po::InferContext& c) const {
    c.RequireRank(x, 4, "X");
    c.Set(out, c[x].dtype(), {c[x].dim(0), c[x].dim(1), 1, 1});
  }
  template <class T>
  void Run(po::KernelContext& c) const {
    const int64_t pixels = c[x].dim(2) * c[x].dim(3);
    for (int64_t i = 0; i < c[out].numel(); ++i) {
      const T* plane = c.Read<T>(x) + i * pixels;
      c.Write<T>(out)[i] =
          std::reduce(plane, plane + pixels) / static_cast<T>(pixels);
    }
  }
};

}  // namespace

void RegisterGap(po::OpRegistry& registry) {
  registry.Add(po::OpDef<Gap>("gap", "The mean of each channel of an image.")
                   .Kernels(po::kFloats));
}

PADDLE_OPS_PLUGIN(RegisterGap)
