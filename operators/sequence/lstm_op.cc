#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"
#include "paddle_ops/operators/sequence/projection.h"
#include "paddle_ops/operators/sequence/projection_grad.h"
#include "paddle_ops/operators/sequence/recurrence.h"

namespace paddle_ops {
namespace {

struct Lstm : Recurrence {
  Input first_cell;
  Output cell;
  Gate cell_gate = Gate::kTanh;
  bool use_peepholes = true;

  void Describe(Schema& s) {
    Recurrence::Describe(s, "H0");
    s.In("C0", first_cell).Optional();
    s.Out("Cell", cell);
    s.Attr("use_peepholes", use_peepholes);
    s.Attr("is_reverse", is_reverse);
    DescribeGate(s, "gate_activation", gate);
    DescribeGate(s, "cell_activation", cell_gate);
    DescribeGate(s, "candidate_activation", candidate);
  }
  void Infer(InferContext& c) const {
    const int64_t sequences =
        std::ssize(SequenceOffsets(c[input], "Input")) - 1;
    const Shape shape = Check(c, 4, use_peepholes ? 7 : 4, sequences);
    Require(bias && (!first_cell ||
                     c[first_cell].shape() == Shape{sequences, shape[1]}),
            "Bias is needed, and C0 must have a row for each sequence");
    c.Set(cell, c[input].dtype(), shape, input);
  }
  // Takes the sums of the candidate, input, forget and output gates, without
  // their peepholes, and leaves their activations.
  template <class T>
  void Step(KernelContext& c, T* gates, const T* old_cell, T* new_cell) const {
    const int64_t n = c[weight].dim(0);
    const T* peepholes = c.Read<T>(bias) + 4 * n;
    for (int64_t i = 0; use_peepholes && i < 2 * n; ++i)
      gates[n + i] += old_cell[i % n] * peepholes[i];
    ApplyGate(candidate, gates, gates, n);
    ApplyGate(gate, gates + n, gates + n, 2 * n);
    for (int64_t i = 0; i < n; ++i)
      new_cell[i] = gates[i] * gates[n + i] + old_cell[i] * gates[2 * n + i];
    for (int64_t i = 0; use_peepholes && i < n; ++i)
      gates[3 * n + i] += new_cell[i] * peepholes[2 * n + i];
    ApplyGate(gate, gates + 3 * n, gates + 3 * n, n);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t n = c[weight].dim(0);
    const Projection<T> recurrent(c.Read<T>(weight), n, 4 * n, false);
    const CountedVector<T> zeros(n);
    T* gates = c.Scratch<T>(4 * n);
    Walk(c[input].lod().back(),
         [&](int64_t row, int64_t sequence, int64_t previous) {
           const auto before = [&](Output states, Input first) -> const T* {
             return previous >= 0 ? c.Write<T>(states) + previous * n
                    : first       ? c.Read<T>(first) + sequence * n
                                  : zeros.data();
           };
           T* new_cell = c.Write<T>(cell) + row * n;
           T* new_hidden = c.Write<T>(hidden) + row * n;
           recurrent.Apply(before(hidden, first_hidden), 1, c.Read<T>(bias),
                           c.Read<T>(input) + row * 4 * n, gates, c.pool());
           Step(c, gates, before(cell, first_cell), new_cell);
           ApplyGate(cell_gate, new_cell, new_hidden, n);
           for (int64_t i = 0; i < n; ++i) new_hidden[i] *= gates[3 * n + i];
         });
  }
};

// It finds the gates again from the states.
struct LstmGrad : Lstm {
  // Each pair is for the hidden state and the cell.
  std::array<Input, 2> states;
  std::array<Input, 2> state_grads;
  std::array<Output, 2> first_grads;
  Output input_grad;
  Output weight_grad;
  Output bias_grad;

  void Describe(Schema& s) {
    Lstm::Describe(s);
    s.DropOutputs();
    s.input("Hidden").single = &states[0];
    s.input("Cell").single = &states[1];
    s.Unused({"BatchGate", "BatchCellPreAct"});
    s.In("Hidden@GRAD", state_grads[0]);
    s.In("Cell@GRAD", state_grads[1]).Optional();
    s.Out("Input@GRAD", input_grad).Optional();
    s.Out("Weight@GRAD", weight_grad).Optional();
    s.Out("Bias@GRAD", bias_grad).Optional();
    s.Out("H0@GRAD", first_grads[0]).Optional();
    s.Out("C0@GRAD", first_grads[1]).Optional();
  }
  void Infer(InferContext& c) const {
    Lstm::Infer(c);
    const DType dtype = c[input].dtype();
    const int64_t n = c[weight].dim(0);
    Require(states[0] && states[1], "Hidden and Cell are needed");
    for (const Input rows :
         {states[0], states[1], state_grads[0], state_grads[1]}) {
      if (rows) RequireGradientOf(c[rows], {dtype, {c[input].dim(0), n}});
    }
    for (const Output first : first_grads)
      c.Set(first, dtype, {std::ssize(c[input].lod().back()) - 1, n});
    c.Set(input_grad, c[input]);
    c.Set(weight_grad, c[weight]);
    c.Set(bias_grad, c[bias]);
  }

  // Turns one row's gates into their gradients, and `by_cell` into the gradient
  // of `old_cell`. `by_peepholes` gets the row's terms. `work` has two states.
  template <class T>
  void StepBack(KernelContext& c, T* gates, const T* old_cell,
                const T* by_hidden, T* by_cell, T* by_peepholes,
                T* work) const {
    const int64_t n = c[weight].dim(0);
    const auto peephole = [&, all = c.Read<T>(bias)](int64_t i) {
      return use_peepholes ? all[4 * n + i] : 0;
    };
    T* squashed = work + n;
    Step(c, gates, old_cell, work);
    ApplyGate(cell_gate, work, squashed, n);
    for (int64_t i = 0; i < n; ++i) {
      const T fresh = gates[i];
      const T admit = gates[n + i];
      const T keep = gates[2 * n + i];
      const T show = gates[3 * n + i];
      gates[3 * n + i] = by_hidden[i] * squashed[i] * Slope(gate, show);
      const T total = by_cell[i] +
                      by_hidden[i] * show * Slope(cell_gate, squashed[i]) +
                      gates[3 * n + i] * peephole(2 * n + i);
      gates[i] = total * admit * Slope(candidate, fresh);
      gates[n + i] = total * fresh * Slope(gate, admit);
      gates[2 * n + i] = total * old_cell[i] * Slope(gate, keep);
      by_cell[i] = total * keep + gates[n + i] * peephole(i) +
                   gates[2 * n + i] * peephole(n + i);
      for (int64_t k = 0; k < 3; ++k)
        by_peepholes[k * n + i] =
            gates[(k + 1) * n + i] * (k < 2 ? old_cell[i] : work[i]);
    }
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t n = c[weight].dim(0);
    const int64_t rows = c[input].dim(0);
    const Ints& offsets = c[input].lod().back();
    CountedVector<T> gates(rows * 4 * n);
    CountedVector<T> by_peepholes(rows * 3 * n);
    // For each row, the hidden state before it, and then all the cells.
    CountedVector<T> before(rows * 2 * n);
    // The gradients of both states, and room for two more.
    CountedVector<T> carried(4 * n);
    for (int k = 0; k < 2; ++k) {
      Zeroed<T>(c, first_grads[k]);
      const Input first = k == 0 ? first_hidden : first_cell;
      Walk(offsets, [&](int64_t row, int64_t sequence, int64_t previous) {
        if (previous < 0 && !first) return;
        std::copy_n(previous < 0 ? c.Read<T>(first) + sequence * n
                                 : c.Read<T>(states[k]) + previous * n,
                    n, before.data() + (k * rows + row) * n);
      });
    }
    Projection<T>(c.Read<T>(weight), n, 4 * n, false)
        .Apply(before.data(), rows, c.Read<T>(bias), c.Read<T>(input),
               gates.data(), c.pool());
    const Projection<T> to_hidden(c.Read<T>(weight), 4 * n, n, true);
    Recurrence backwards = *this;
    backwards.is_reverse = !is_reverse;
    backwards.Walk(offsets, [&](int64_t row, int64_t sequence, int64_t later) {
      T* by_state = carried.data();
      T* own = gates.data() + row * 4 * n;
      if (later < 0) std::fill_n(by_state, 2 * n, T{0});
      for (int k = 0; k < 2 && state_grads[k]; ++k)
        std::transform(by_state + k * n, by_state + (k + 1) * n,
                       c.Read<T>(state_grads[k]) + row * n, by_state + k * n,
                       std::plus<>());
      StepBack(c, own, before.data() + (rows + row) * n, by_state, by_state + n,
               by_peepholes.data() + row * 3 * n, by_state + 2 * n);
      to_hidden.Apply(own, 1, nullptr, nullptr, by_state, c.pool());
      // The sequence's first row writes these last.
      for (int k = 0; k < 2; ++k) {
        if (first_grads[k])
          std::copy_n(by_state + k * n, n,
                      c.Write<T>(first_grads[k]) + sequence * n);
      }
    });
    if (input_grad) std::ranges::copy(gates, c.Write<T>(input_grad));
    if (weight_grad)
      SumOuterProducts(rows, before.data(), n, gates.data(), 4 * n,
                       c.Write<T>(weight_grad), c.pool());
    if (!bias_grad) return;
    SumRows(rows, gates.data(), 4 * n, c.Write<T>(bias_grad), c.pool());
    if (use_peepholes)
      SumRows(rows, by_peepholes.data(), 3 * n, c.Write<T>(bias_grad) + 4 * n,
              c.pool());
  }
};

}  // namespace

void RegisterLstm(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<Lstm>("lstm",
                  "An LSTM over each sequence, with gates in the order "
                  "candidate, input, forget, output.")
          .Kernels(kFloats),
      LstmGrad());
}

}  // namespace paddle_ops
