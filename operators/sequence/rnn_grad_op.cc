#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/sequence/projection.h"
#include "paddle_ops/operators/sequence/projection_grad.h"
#include "paddle_ops/operators/sequence/rnn_op.h"

namespace paddle_ops {
namespace {

// It runs the layers again, so that inference keeps nothing for it.
struct RnnGrad : Rnn {
  Input out_grad;
  Inputs state_grad;
  Output input_grad;
  Outputs pre_state_grad;
  Outputs weight_grads;

  // One direction of one layer. Each array has a row for each step and sample.
  template <class T>
  struct Trace {
    // After their activations, and later their gradients before those.
    T* gates;
    // The projection of the hidden state, and later its gradient. Only a GRU
    // needs it apart from the gates.
    T* recurrent;
    // The states before each step.
    T* hidden;
    T* memory;
    // The layer's input, and this direction's part of its gradient.
    const T* in;
    T* in_grad;
    // The layer's result, which has both directions.
    T* result;
    // Room for both states of the batch.
    T* states;
  };

  void Describe(Schema& s) {
    Rnn::Describe(s);
    s.DropOutputs();
    s.Unused({"Reserve", "DropoutState"});
    s.In("Out@GRAD", out_grad);
    s.In("State@GRAD", state_grad).Optional();
    s.Out("Input@GRAD", input_grad).Optional();
    s.Out("PreState@GRAD", pre_state_grad).Optional();
    s.Out("WeightList@GRAD", weight_grads).Optional();
  }
  void Bind(BindContext& c) const {
    Rnn::Bind(c);
    const auto fits = [](const auto& grads, const Inputs& values) {
      return grads.empty() || grads.size() == values.size();
    };
    Require(fits(state_grad, pre_state) && fits(pre_state_grad, pre_state) &&
                fits(weight_grads, weights),
            "there must be a gradient for each state and each weight");
  }
  // The weights are needed as they are, to be multiplied both ways.
  void Prepare(PrepareContext& /*c*/) {}
  void Infer(InferContext& c) const {
    Rnn::Infer(c);
    RequireGradientOf(c[out_grad], {c[input].dtype(),
                                    {c[input].dim(0), c[input].dim(1),
                                     directions() * hidden_size}});
    for (const Input last : state_grad)
      RequireGradientOf(c[last], c[pre_state[0]]);
    c.Set(input_grad, c[input]);
    for (const Output first : pre_state_grad) c.Set(first, c[pre_state[0]]);
    for (size_t i = 0; i < weight_grads.size(); ++i)
      c.Set(weight_grads[i], c[weights[i]]);
    c.SetFlops(3 * c.flops());
  }

  template <class T>
  Projection<T> Projecting(KernelContext& c, int64_t weight, bool back) const {
    const int64_t width = c[weights[weight]].dim(1);
    return {c.Read<T>(weights[weight]), back ? gate_size() : width,
            back ? width : gate_size(), !back};
  }
  int64_t BiasesOf(int64_t cell) const { return 2 * (cell_count() + cell); }

  template <class T>
  void Record(KernelContext& c, int64_t cell, const Ints& lengths,
              const Trace<T>& trace) const {
    const int64_t steps = c[input].dim(0);
    const int64_t batch = c[input].dim(1);
    const int64_t n = hidden_size;
    const int64_t size = batch * n;
    for (int64_t k = 0; k < std::ssize(pre_state); ++k)
      std::copy_n(c.Read<T>(pre_state[k]) + cell * size, size,
                  trace.states + k * size);
    Projecting<T>(c, 2 * cell, false)
        .Apply(trace.in, steps * batch, c.Read<T>(weights[BiasesOf(cell)]),
               nullptr, trace.gates, c.pool());
    const Projection<T> from_hidden = Projecting<T>(c, 2 * cell + 1, false);
    const int64_t direction = cell % directions();
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = direction == 0 ? i : steps - 1 - i;
      T* recurrent = trace.recurrent +
                     (mode == Mode::kGru ? step * batch * gate_size() : 0);
      std::copy_n(trace.states, size, trace.hidden + step * size);
      if (mode == Mode::kLstm)
        std::copy_n(trace.states + size, size, trace.memory + step * size);
      from_hidden.Apply(trace.states, batch,
                        c.Read<T>(weights[BiasesOf(cell) + 1]), nullptr,
                        recurrent, c.pool());
      for (int64_t sample = 0; sample < batch; ++sample) {
        const int64_t row = step * batch + sample;
        T* hidden = trace.states + sample * n;
        T* to = trace.result + (row * directions() + direction) * n;
        if (step >= lengths[sample]) {
          std::fill_n(to, n, T{0});
          continue;
        }
        Step(trace.gates + row * gate_size(), recurrent + sample * gate_size(),
             hidden, hidden + size);
        std::copy_n(hidden, n, to);
      }
    }
  }

  // Takes one sample's gradients back over one step. `by_hidden` is left with
  // the part that does not pass through the recurrent weights.
  template <class T>
  void StepBack(const Trace<T>& trace, int64_t row, const T* result,
                T* by_hidden, T* by_memory) const {
    const int64_t n = hidden_size;
    T* gates = trace.gates + row * gate_size();
    if (mode == Mode::kLstm) {
      const T* memory = trace.memory + row * n;
      T* squashed = trace.recurrent;
      for (int64_t i = 0; i < n; ++i)
        squashed[i] = gates[n + i] * memory[i] + gates[i] * gates[2 * n + i];
      ApplyGate(Gate::kTanh, squashed, squashed, n);
      for (int64_t i = 0; i < n; ++i) {
        const T admit = gates[i];
        const T keep = gates[n + i];
        const T candidate = gates[2 * n + i];
        const T show = gates[3 * n + i];
        const T total = by_memory[i] +
                        by_hidden[i] * show * Slope(Gate::kTanh, squashed[i]);
        gates[i] = total * candidate * Slope(Gate::kSigmoid, admit);
        gates[n + i] = total * memory[i] * Slope(Gate::kSigmoid, keep);
        gates[2 * n + i] = total * admit * Slope(Gate::kTanh, candidate);
        gates[3 * n + i] =
            by_hidden[i] * squashed[i] * Slope(Gate::kSigmoid, show);
        by_memory[i] = total * keep;
      }
    } else if (mode == Mode::kGru) {
      T* recurrent = trace.recurrent + row * gate_size();
      for (int64_t i = 0; i < n; ++i) {
        const T reset = gates[i];
        const T keep = gates[n + i];
        const T candidate = gates[2 * n + i];
        const T inner =
            by_hidden[i] * (1 - keep) * Slope(Gate::kTanh, candidate);
        recurrent[i] = gates[i] =
            inner * recurrent[2 * n + i] * Slope(Gate::kSigmoid, reset);
        recurrent[n + i] = gates[n + i] =
            by_hidden[i] * (trace.hidden[row * n + i] - candidate) *
            Slope(Gate::kSigmoid, keep);
        gates[2 * n + i] = inner;
        recurrent[2 * n + i] = inner * reset;
        by_hidden[i] *= keep;
      }
      return;
    } else {
      for (int64_t i = 0; i < n; ++i)
        gates[i] =
            by_hidden[i] *
            Slope(mode == Mode::kTanh ? Gate::kTanh : Gate::kRelu, result[i]);
    }
    std::fill_n(by_hidden, n, T{0});
  }

  template <class T>
  void Rewind(KernelContext& c, int64_t cell, const Ints& lengths,
              const Trace<T>& trace, const T* result_grad) const {
    const int64_t steps = c[input].dim(0);
    const int64_t batch = c[input].dim(1);
    const int64_t n = hidden_size;
    const int64_t size = batch * n;
    T* by_state = trace.states;
    T* by_earlier = trace.states + 2 * size;
    std::fill_n(by_state, 2 * size, T{0});
    for (int64_t k = 0; k < std::ssize(state_grad); ++k)
      std::copy_n(c.Read<T>(state_grad[k]) + cell * size, size,
                  by_state + k * size);
    T* by_recurrent = mode == Mode::kGru ? trace.recurrent : trace.gates;
    const Projection<T> to_hidden = Projecting<T>(c, 2 * cell + 1, true);
    const int64_t direction = cell % directions();
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = direction == 0 ? steps - 1 - i : i;
      for (int64_t sample = 0; sample < batch; ++sample) {
        const int64_t row = step * batch + sample;
        if (step >= lengths[sample]) {
          for (T* grads : {trace.gates, by_recurrent})
            std::fill_n(grads + row * gate_size(), gate_size(), T{0});
          continue;
        }
        const int64_t at = (row * directions() + direction) * n;
        T* by_hidden = by_state + sample * n;
        std::transform(by_hidden, by_hidden + n, result_grad + at, by_hidden,
                       std::plus<>());
        StepBack(trace, row, trace.result + at, by_hidden, by_hidden + size);
      }
      to_hidden.Apply(by_recurrent + step * batch * gate_size(), batch, nullptr,
                      by_state, by_earlier, c.pool());
      std::copy_n(by_earlier, size, by_state);
    }
    for (int64_t k = 0; k < std::ssize(pre_state_grad); ++k)
      std::copy_n(by_state + k * size, size,
                  c.Write<T>(pre_state_grad[k]) + cell * size);
    const int64_t rows = steps * batch;
    if (trace.in_grad != nullptr)
      Projecting<T>(c, 2 * cell, true)
          .Apply(trace.gates, rows, nullptr, nullptr, trace.in_grad, c.pool());
    for (int side = 0; side < 2 && !weight_grads.empty(); ++side) {
      const T* grads = side == 0 ? trace.gates : by_recurrent;
      SumOuterProducts(rows, grads, gate_size(),
                       side == 0 ? trace.in : trace.hidden,
                       c[weights[2 * cell + side]].dim(1),
                       c.Write<T>(weight_grads[2 * cell + side]), c.pool());
      SumRows(rows, grads, gate_size(),
              c.Write<T>(weight_grads[BiasesOf(cell) + side]), c.pool());
    }
  }

  template <class T>
  void Run(KernelContext& c) const {
    const Ints lengths = Lengths(c);
    const int64_t batch = c[input].dim(1);
    const int64_t rows = c[input].dim(0) * batch;
    std::vector<Trace<T>> traces(cell_count());
    // The first round only measures the scratch.
    T* scratch = nullptr;
    for (const bool measures : {true, false}) {
      int64_t used = 0;
      const auto take = [&](int64_t count, int64_t width) -> T* {
        const int64_t first = used;
        used += compute::WholeCacheLines(CheckedMul(count, width));
        RequireMemory(used, sizeof(T));
        return measures ? nullptr : scratch + first;
      };
      for (int64_t cell = 0; cell < cell_count(); ++cell) {
        const bool is_first = cell < directions();
        traces[cell] = {
            take(rows, gate_size()),
            take(mode == Mode::kGru ? rows : batch, gate_size()),
            take(rows, hidden_size),
            take(mode == Mode::kLstm ? rows : 0, hidden_size),
            is_first ? c.Read<T>(input) : traces[cell - directions()].result,
            cell == 0 || (is_first && !input_grad)
                ? c.Write<T>(input_grad)
                : take(rows, c[weights[2 * cell]].dim(1)),
            cell % directions() == 0 ? take(rows, directions() * hidden_size)
                                     : traces[cell - 1].result,
            take(3 * batch, hidden_size)};
      }
      if (measures) scratch = c.Scratch<T>(used);
    }
    for (int64_t first = 0; first < cell_count(); first += directions()) {
      c.pool().ParallelFor(directions(), [&](int64_t direction, int) {
        Record(c, first + direction, lengths, traces[first + direction]);
      });
    }
    const T* result_grad = c.Read<T>(out_grad);
    for (int64_t first = cell_count() - directions(); first >= 0;
         first -= directions()) {
      c.pool().ParallelFor(directions(), [&](int64_t direction, int) {
        Rewind(c, first + direction, lengths, traces[first + direction],
               result_grad);
      });
      T* total = traces[first].in_grad;
      if (is_bidirec && total != nullptr)
        std::transform(total, total + rows * c[weights[2 * first]].dim(1),
                       traces[first + 1].in_grad, total, std::plus<>());
      result_grad = total;
    }
  }
};

}  // namespace

void RegisterRnnGrad(OpRegistry& r) {
  r.Add(GradDef<RnnGrad>("rnn").Kernels(kFloats));
}

}  // namespace paddle_ops
