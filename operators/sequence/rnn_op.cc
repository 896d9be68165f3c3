#include "paddle_ops/operators/sequence/rnn_op.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/integer_math.h"
#include "paddle_ops/operators/sequence/projection.h"

namespace paddle_ops {

void Rnn::Describe(Schema& s) {
  s.In("Input", input);
  s.In("PreState", pre_state);
  s.In("WeightList", weights);
  s.In("SequenceLength", sequence_length).Optional().OnHost();
  s.Out("Out", out);
  s.Out("State", state).Optional();
  s.Choice("mode", mode, {"LSTM", "GRU", "RNN_TANH", "RNN_RELU"}).Required();
  s.Attr("hidden_size", hidden_size);
  s.Attr("num_layers", num_layers);
  s.Attr("is_bidirec", is_bidirec);
  s.Attr("is_test", is_test);
  s.Attr("dropout_prob", dropout_prob);
}

void Rnn::Bind(BindContext& /*c*/) const {
  const size_t states = mode == Mode::kLstm ? 2 : 1;
  Require(num_layers > 0 && hidden_size > 0 &&
              std::ssize(weights) == 4 * cell_count(),
          "WeightList must have two weights and two biases for each layer "
          "and direction");
  Require(
      pre_state.size() == states && (state.empty() || state.size() == states),
      "PreState and State must have ", states, " tensors");
  if (!is_test && dropout_prob != 0 && num_layers > 1)
    Fail(ErrorCode::kUnsupported, "dropout in training mode is not supported");
}

template <class T>
Projection<T> Rnn::Pack(const TensorMeta& meta, const T* data) {
  return {data, meta.dim(1), meta.dim(0), true};
}

void Rnn::Prepare(PrepareContext& c) {
  std::vector<RnnCell<float>> cells(cell_count());
  for (int64_t i = 0; i < 2 * cell_count(); ++i) {
    const Tensor* matrix = c.Constant(weights[i]);
    if (matrix == nullptr || matrix->dtype() != DType::kFloat32 ||
        matrix->rank() != 2)
      return;
    (i % 2 == 0 ? cells[i / 2].from_input : cells[i / 2].from_hidden) =
        Pack(*matrix, matrix->data<float>());
  }
  for (int64_t i = 0; i < 2 * cell_count(); ++i) c.Release(weights[i]);
  packed =
      std::make_shared<const std::vector<RnnCell<float>>>(std::move(cells));
}

void Rnn::Infer(InferContext& c) const {
  c.RequireRank(input, 3, "Input");
  const int64_t batch = c[input].dim(1);
  double weight_count = 0;
  for (int64_t i = 0; i < 2 * cell_count(); ++i) {
    const Shape wanted{gate_size(), i % 2 != 0 ? hidden_size
                                    : i / 2 < directions()
                                        ? c[input].dim(2)
                                        : directions() * hidden_size};
    c.RequireSameDType(input, weights[i]);
    Require(c[weights[i]].shape() == wanted &&
                c[weights[2 * cell_count() + i]].numel() == gate_size(),
            "weight ", i, " must have shape ", wanted,
            ", and a bias for each row");
    weight_count += static_cast<double>(wanted.NumElements());
  }
  const Shape state_shape{cell_count(), batch, hidden_size};
  for (const Input first : pre_state)
    Require(c[first].shape() == state_shape, "PreState must have shape ",
            state_shape);
  Require(!sequence_length || c[sequence_length].numel() == batch,
          "SequenceLength must have ", batch, " values");
  c.Set(out, c[input].dtype(),
        {c[input].dim(0), batch, directions() * hidden_size});
  for (const Output last : state) c.Set(last, c[input].dtype(), state_shape);
  c.SetFlops(2 * weight_count * static_cast<double>(c[input].dim(0) * batch));
}

template <class T>
void Rnn::Step(T* gates, const T* recurrent, T* hidden, T* memory) const {
  const int64_t n = hidden_size;
  for (int64_t i = 0; i < (mode == Mode::kGru ? 2 * n : gate_size()); ++i)
    gates[i] += recurrent[i];
  if (mode == Mode::kTanh || mode == Mode::kRelu)
    return ApplyGate(mode == Mode::kTanh ? Gate::kTanh : Gate::kRelu, gates,
                     hidden, n);
  ApplyGate(Gate::kSigmoid, gates, gates, 2 * n);
  T* candidate = gates + 2 * n;
  for (int64_t i = 0; mode == Mode::kGru && i < n; ++i)
    candidate[i] += gates[i] * recurrent[2 * n + i];
  ApplyGate(Gate::kTanh, candidate, candidate, n);
  if (mode == Mode::kGru) {
    for (int64_t i = 0; i < n; ++i)
      hidden[i] = gates[n + i] * hidden[i] + (1 - gates[n + i]) * candidate[i];
    return;
  }
  ApplyGate(Gate::kSigmoid, gates + 3 * n, gates + 3 * n, n);
  for (int64_t i = 0; i < n; ++i)
    memory[i] = gates[n + i] * memory[i] + gates[i] * candidate[i];
  ApplyGate(Gate::kTanh, memory, hidden, n);
  for (int64_t i = 0; i < n; ++i) hidden[i] *= gates[3 * n + i];
}

template void Rnn::Step(float*, const float*, float*, float*) const;
template void Rnn::Step(double*, const double*, double*, double*) const;

template <class T>
void Rnn::RunCell(KernelContext& c, int64_t index, const Ints& lengths,
                  const T* in, T* result, T* work) const {
  RnnCell<T> unpacked;
  const RnnCell<T>* cell = &unpacked;
  if constexpr (std::is_same_v<T, float>) {
    if (packed) cell = &(*packed)[index];
  }
  if (cell == &unpacked) {
    unpacked = {
        Pack(c[weights[2 * index]], c.Read<T>(weights[2 * index])),
        Pack(c[weights[2 * index + 1]], c.Read<T>(weights[2 * index + 1]))};
  }
  const int64_t steps = c[input].dim(0);
  const int64_t batch = c[input].dim(1);
  const int64_t state_size = batch * hidden_size;
  T* recurrent = work + steps * batch * gate_size();
  T* states = recurrent + batch * gate_size();
  for (int64_t k = 0; k < std::ssize(pre_state); ++k)
    std::copy_n(c.Read<T>(pre_state[k]) + index * state_size, state_size,
                states + k * state_size);
  const int64_t biases = 2 * (cell_count() + index);
  cell->from_input.Apply(in, steps * batch, c.Read<T>(weights[biases]), nullptr,
                         work, c.pool());
  const int64_t direction = index % directions();
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t step = direction == 0 ? i : steps - 1 - i;
    cell->from_hidden.Apply(states, batch, c.Read<T>(weights[biases + 1]),
                            nullptr, recurrent, c.pool());
    for (int64_t sample = 0; sample < batch; ++sample) {
      T* hidden = states + sample * hidden_size;
      T* to = result + ((step * batch + sample) * directions() + direction) *
                           hidden_size;
      if (step >= lengths[sample]) {
        std::fill_n(to, hidden_size, T{0});
        continue;
      }
      Step(work + (step * batch + sample) * gate_size(),
           recurrent + sample * gate_size(), hidden, hidden + state_size);
      std::copy_n(hidden, hidden_size, to);
    }
  }
  for (int64_t k = 0; k < std::ssize(state); ++k)
    std::copy_n(states + k * state_size, state_size,
                c.Write<T>(state[k]) + index * state_size);
}

template <class T>
void Rnn::Run(KernelContext& c) const {
  const int64_t batch = c[input].dim(1);
  const Ints lengths = Lengths(c);

  const int64_t work_size = compute::WholeCacheLines(CheckedMul(
      batch, CheckedMul(c[input].dim(0) + 1, gate_size()) + 2 * hidden_size));
  T* work = c.Scratch<T>(directions() * work_size + c[out].numel());
  const T* in = c.Read<T>(input);
  for (int layer = 0; layer < num_layers; ++layer) {
    // Layers alternate between two buffers, and end in Out.
    T* result = (num_layers - layer) % 2 != 0 ? c.Write<T>(out)
                                              : work + directions() * work_size;
    c.pool().ParallelFor(directions(), [&](int64_t direction, int /*worker*/) {
      RunCell(c, layer * directions() + direction, lengths, in, result,
              work + direction * work_size);
    });
    in = result;
  }
}

void RegisterRnn(OpRegistry& r) {
  r.Add(OpDef<Rnn>("rnn",
                   "An LSTM, GRU or plain RNN over time-major input. "
                   "WeightList has all weights, then all biases.")
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .PrefersDevice()
            .Gradient(ByGradOperator));

  r.Add(PirForm{
      .name = "rnn",
      .operands = {"Input", "PreState", "WeightList", "SequenceLength", ""},
      .results = {"Out", "", "State"}});
}

}  // namespace paddle_ops
