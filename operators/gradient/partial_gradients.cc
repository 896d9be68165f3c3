#include "paddle_ops/operators/gradient/partial_gradients.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"

namespace paddle_ops {

namespace {

// Adds run i of `term` to run targets[i] of `total`.
void AddRuns(Tensor& total, const Tensor& term, const Ints& targets) {
  if (term.numel() == 0) return;
  const int64_t length = term.numel() / std::ssize(targets);
  VisitDType(total.dtype(), [&]<class T>(T) {
    const T* from = term.data<T>();
    T* whole = total.mutable_data<T>();
    for (const int64_t target : targets) {
      T* to = whole + target * length;
      for (int64_t i = 0; i < length; ++i)
        to[i] = static_cast<T>(Add<MathType<T>>(to[i], *from++));
    }
  });
}

void AddTensor(Tensor& total, const Tensor& term) {
  if (!term.has_value()) return;
  if (!total.has_value()) {
    total = term;
    return;
  }
  Require(total.shape() == term.shape() ||
              (total.numel() == 1 && term.numel() == 1),
          "cannot add ", term, " to ", total);
  AddRuns(total, term, {0});
}

Tensor ZeroRows(const SelectedRows& like, int64_t rows) {
  Shape shape = like.value.shape();
  shape[0] = rows;
  return {like.value.dtype(), shape};
}

}  // namespace

void CheckRows(const SelectedRows& sparse) {
  Require(sparse.value.has_value() &&
              sparse.value.dim(0) == std::ssize(sparse.rows),
          sparse.rows.size(), " selected rows do not match ", sparse.value);
  for (const int64_t row : sparse.rows)
    Require(row >= 0 && row < sparse.height, "row ", row,
            " is out of range for a height of ", sparse.height);
}

Tensor ToDense(const SelectedRows& sparse) {
  CheckRows(sparse);
  Tensor dense = ZeroRows(sparse, sparse.height);
  AddRuns(dense, sparse.value, sparse.rows);
  return dense;
}

SelectedRows MergeRows(const SelectedRows& sparse) {
  CheckRows(sparse);
  SelectedRows merged{sparse.rows, sparse.height};
  Ints& rows = merged.rows;
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  Ints targets;
  for (const int64_t row : sparse.rows)
    targets.push_back(std::lower_bound(rows.begin(), rows.end(), row) -
                      rows.begin());
  merged.value = ZeroRows(sparse, std::ssize(rows));
  AddRuns(merged.value, sparse.value, targets);
  return merged;
}

void AddInto(Variable& total, const Variable& term) {
  if (!term.has_value()) return;
  const auto* sparse = term.GetIf<SelectedRows>();
  if (!total.has_value()) {
    total = term;
  } else if (const auto* terms = term.GetIf<TensorArray>()) {
    auto& totals = total.Mutable<TensorArray>();
    totals.resize(std::max(totals.size(), terms->size()));
    for (size_t i = 0; i < terms->size(); ++i)
      AddTensor(totals[i], (*terms)[i]);
  } else if (sparse != nullptr && total.kind() == VarKind::kSelectedRows) {
    auto& joined = total.Mutable<SelectedRows>();
    Require(joined.height == sparse->height,
            "the heights of the selected rows differ");
    joined.value = ConcatItems({joined.value, sparse->value});
    joined.rows.insert(joined.rows.end(), sparse->rows.begin(),
                       sparse->rows.end());
  } else {
    if (const auto* rows = total.GetIf<SelectedRows>()) total = ToDense(*rows);
    AddTensor(total.Mutable<Tensor>(),
              sparse != nullptr ? ToDense(*sparse) : term.Get<Tensor>());
  }
}

Variable ReadOnHost(ScopeContext& c, Input input) {
  const Variable& value = c.Read(input);
  return value.kind() == VarKind::kTensor ? Variable(c.Get<Tensor>(input))
                                          : value;
}

}  // namespace paddle_ops
