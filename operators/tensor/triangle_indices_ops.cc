#include <algorithm>
#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct TriangleIndices {
  bool is_lower = true;
  Output out;
  int rows = 0;
  int columns = 0;
  int offset = 0;
  DType dtype = DType::kInt64;

  void Describe(Schema& s) {
    s.Out("out", out).Dynamic();
    s.Attr(is_lower ? "rows" : "row", rows);
    s.Attr(is_lower ? "cols" : "col", columns);
    s.Attr("offset", offset);
    s.Attr("dtype", dtype);
  }
  void Infer(InferContext& c) const {
    Require(rows >= 0 && columns >= 0, "the extents cannot be negative");
    c.SelectKernel(dtype);
  }
  std::pair<int64_t, int64_t> ColumnsOf(int64_t row) const {
    const int64_t edge =
        std::clamp<int64_t>(row + offset + (is_lower ? 1 : 0), 0, columns);
    return {is_lower ? 0 : edge, is_lower ? edge : columns};
  }
  template <class T>
  void Run(KernelContext& c) const {
    int64_t count = 0;
    StopPoller poller;
    for (int row = 0; row < rows; ++row) {
      poller.Count();
      count += ColumnsOf(row).second - ColumnsOf(row).first;
    }
    c.Resize(out, {dtype, {2, count}});
    T* to = c.Write<T>(out);
    for (int row = 0; row < rows; ++row) {
      poller.Count();
      for (auto [column, end] = ColumnsOf(row); column < end; ++column, ++to) {
        to[0] = row;
        to[count] = static_cast<T>(column);
      }
    }
  }
};

}  // namespace

void RegisterTriangleIndices(OpRegistry& r) {
  constexpr Types<int32_t, int64_t> kIndices;
  r.Add(OpDef<TriangleIndices>(
            "tril_indices",
            "The rows and the columns of the cells on and below a diagonal.")
            .Kernels(kIndices));
  r.Add(OpDef<TriangleIndices>("triu_indices", "The same, on and above it.",
                               {.is_lower = false})
            .Kernels(kIndices));

  for (const char* name : {"tril_indices", "triu_indices"})
    r.Add(PirForm{.name = name, .operands = {}, .results = {"out"}});
}

}  // namespace paddle_ops
