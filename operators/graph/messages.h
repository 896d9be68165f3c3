// How the rows that reach one node of a graph, or one segment, are combined.

#ifndef PADDLE_OPS_OPERATORS_GRAPH_MESSAGES_H_
#define PADDLE_OPS_OPERATORS_GRAPH_MESSAGES_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {

// The order is that of the names in Describe().
struct Aggregation {
  enum class Kind { kSum, kMean, kMin, kMax };

  void Describe(Schema& s, std::string_view name) {
    s.Choice(name, kind, {"SUM", "MEAN", "MIN", "MAX"});
  }

  // Row `targets[i]` of `out` takes in message(i, column). A row that takes
  // none is 0.
  template <class T, class Message>
  void Run(KernelContext& c, const IndexList& targets, Output out,
           const Message& message) const {
    const int64_t rows = c[out].dim(0);
    const int64_t width = c[out].shape().Product(1, c[out].rank());
    T* all = c.Write<T>(out);
    std::fill_n(all, rows * width, 0);
    IndexList counts(rows);
    StopPoller poller;
    for (int64_t i = 0; i < std::ssize(targets); ++i) {
      poller.Count(width);
      const bool is_first = counts[CheckId(targets[i], rows)]++ == 0;
      T* row = all + targets[i] * width;
      for (int64_t j = 0; j < width; ++j) {
        const T given = message(i, j);
        row[j] = is_first             ? given
                 : kind == Kind::kMax ? Maximum(row[j], given)
                 : kind == Kind::kMin ? Minimum(row[j], given)
                                      : Add(row[j], given);
      }
    }
    for (int64_t i = 0; kind == Kind::kMean && i < rows * width; ++i)
      all[i] /= static_cast<T>(std::max<int64_t>(counts[i / width], 1));
  }

  Kind kind = Kind::kSum;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_GRAPH_MESSAGES_H_
