#include <cstdint>
#include <optional>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/products.h"
#include "paddle_ops/operators/sequence/rnn_op.h"

namespace paddle_ops::cuda {
namespace {

// One time step of the `rnn` operator, for each element of [batch, width].
struct RecurrentBody {
  using Cell = Rnn::Mode;
  Cell cell;
  int64_t width;
  // The products of the input and of the state, [batch, gates, width], and
  // their biases.
  FloatReader products[2];
  FloatReader biases[2];
  // With null, every sample takes every step.
  const int64_t* lengths;
  int64_t step;
  FloatWriter hidden;
  FloatWriter memory;
  FloatWriter out;
  int64_t out_stride;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const int64_t sample = i / width;
    const bool has_ended = lengths != nullptr && step >= lengths[sample];
    const float result = has_ended ? 0 : Advance(i);
    out.Set(sample * out_stride + i % width, result);
    if (!has_ended) hidden.Set(i, result);
  }

  // Returns the next hidden state, and updates an LSTM's memory.
  PADDLE_OPS_ON_DEVICE float Advance(int64_t i) const {
    using compute::float32::Sigmoid;
    const int gates = cell == Cell::kLstm ? 4 : cell == Cell::kGru ? 3 : 1;
    float parts[2][4] = {};
    for (int k = 0; k < 2 * gates; ++k) {
      const int64_t at = k / 2 * width + i % width;
      parts[k % 2][k / 2] =
          products[k % 2][i / width * gates * width + at] + biases[k % 2][at];
    }
    const float first = parts[0][0] + parts[1][0];
    const float second = Sigmoid::Value(parts[0][1] + parts[1][1]);
    if (cell == Cell::kLstm) {
      const float kept =
          second * memory.reader()[i] +
          Sigmoid::Value(first) * tanhf(parts[0][2] + parts[1][2]);
      memory.Set(i, kept);
      return tanhf(kept) * Sigmoid::Value(parts[0][3] + parts[1][3]);
    }
    if (cell == Cell::kGru)
      return second * hidden.reader()[i] +
             (1 - second) *
                 tanhf(parts[0][2] + Sigmoid::Value(first) * parts[1][2]);
    return cell == Cell::kTanh ? tanhf(first) : first < 0 ? 0 : first;
  }
};

struct RnnKernel {
  using Op = Rnn;
  // These project all the inputs of a layer, and one step's state.
  struct Plan {
    Product first_layer;
    Product later_layers;
    Product state;
  };

  std::optional<Plan> Specialize(const Op& op, const InferContext& c) const {
    const Shape& shape = c[op.input].shape();
    const auto projection = [&](int64_t rows, int64_t depth) {
      return Product({.size = {rows, depth, op.gate_size(), false, true}});
    };
    return Plan{
        projection(shape[0] * shape[1], shape[2]),
        projection(shape[0] * shape[1], op.directions() * op.hidden_size),
        projection(shape[1], op.hidden_size)};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    const int64_t steps = c[op.input].dim(0);
    const int64_t batch = c[op.input].dim(1);
    const int64_t state_size = batch * op.hidden_size;
    const int64_t step_gates = batch * op.gate_size();
    const int64_t out_width = op.directions() * op.hidden_size;
    const FloatWriter out = WriteFloats(c, op.out);
    const size_t size = SizeOf(out.dtype);
    const Ints lengths = op.sequence_length ? op.Lengths(c) : Ints();
    const Scratch limits(c, std::span<const int64_t>(lengths));
    const Scratch gates(c, CheckedMul(steps, step_gates), size);
    const Scratch recurrent(c, step_gates, size);
    const Scratch states(c, 2 * state_size, size);
    const Scratch between(c, op.num_layers > 1 ? c[op.out].numel() : 0, size);
    const auto floats = [&](const Scratch& memory) {
      return FloatWriter{memory.data(), out.dtype};
    };
    FloatReader in = ReadFloats(c, op.input);
    for (int64_t cell = 0; cell < op.cell_count(); ++cell) {
      const int64_t layer = cell / op.directions();
      const int64_t direction = cell % op.directions();
      const FloatWriter result =
          (op.num_layers - layer) % 2 != 0 ? out : floats(between);
      const auto weights = [&](int64_t index) {
        return ReadFloats(c, op.weights[index]);
      };
      const int64_t biases = 2 * (op.cell_count() + cell);
      for (int64_t k = 0; k < std::ssize(op.pre_state); ++k)
        LaunchEach(
            c.device(), state_size,
            EpilogueBody{ReadFloats(c, op.pre_state[k]) + cell * state_size,
                         {},
                         floats(states) + k * state_size});
      (layer == 0 ? plan.first_layer : plan.later_layers)
          .Run(c, in, weights(2 * cell), floats(gates));
      for (int64_t i = 0; i < steps; ++i) {
        const int64_t step = direction == 0 ? i : steps - 1 - i;
        plan.state.Run(c, floats(states).reader(), weights(2 * cell + 1),
                       floats(recurrent));
        LaunchEach(
            c.device(), state_size,
            RecurrentBody{op.mode,
                          op.hidden_size,
                          {floats(gates).reader() + step * step_gates,
                           floats(recurrent).reader()},
                          {weights(biases), weights(biases + 1)},
                          lengths.empty() ? nullptr : limits.data<int64_t>(),
                          step,
                          floats(states),
                          floats(states) + state_size,
                          result + (step * batch * out_width +
                                    direction * op.hidden_size),
                          out_width});
      }
      for (int64_t k = 0; k < std::ssize(op.state); ++k)
        c.device().Copy((WriteFloats(c, op.state[k]) + cell * state_size).data,
                        (floats(states) + k * state_size).data,
                        state_size * size);
      if (direction + 1 == op.directions()) in = result.reader();
    }
  }
};

}  // namespace

void RegisterRnnKernels(OpRegistry& r) {
  r.Add(KernelDef<RnnKernel>("rnn", kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda
