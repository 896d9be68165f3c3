#include "paddle_ops/framework/api/predictor.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/gpu_arrays.h"
#include "python/src/interrupt.h"
#include "python/src/profiler.h"
#include "python/src/values.h"

namespace paddle_ops::python {
namespace {

// A predictor for any number of Python threads: each call that overlaps another
// gets a clone. The GIL guards the list, so no fork finds it locked.
class SharedPredictor {
 public:
  SharedPredictor(Predictor predictor, Place place) : place_(place) {
    clones_.push_back({std::move(predictor)});
  }
  SharedPredictor(SharedPredictor&&) noexcept = default;

  const Predictor& first() const { return clones_.front().predictor; }
  SharedPredictor Cloned() const { return {first().Clone(), place_}; }

  // `inputs` has a value or None for each of the model's inputs.
  nb::list Run(const nb::tuple& inputs, std::optional<double> timeout,
               GuardedProfiler* profiler, std::optional<uintptr_t> stream,
               bool outputs_on_device) {
    const std::vector<VarDesc>& ports = first().inputs();
    Require(inputs.size() == ports.size(), "the model takes ", ports.size(),
            " inputs, not ", inputs.size());
    BorrowedArrays arrays;
    GpuArrays gpu_arrays(place_, stream);
    std::vector<Variable> values(ports.size());
    for (size_t i = 0; i < ports.size(); ++i) {
      const nb::handle input = inputs[i];
      if (input.is_none()) continue;
      std::optional<Tensor> on_gpu = gpu_arrays.Borrow(input, ports[i]);
      values[i] =
          on_gpu ? std::move(*on_gpu) : arrays.ToVariable(input, ports[i]);
    }
    const ActiveRun run(timeout, profiler);
    RunOptions options = run.options();
    options.outputs_on_device = outputs_on_device;
    if (stream || outputs_on_device || !gpu_arrays.empty())
      options.stream = gpu_arrays.stream();
    nb::list outputs;
    for (Variable& output : RunOnIdleClone(std::move(values), options))
      outputs.append(ToPython(std::move(output)));
    return outputs;
  }

  void Cancel() {
    for (Clone& clone : clones_) clone.predictor.Cancel();
  }

  size_t ReleaseMemory() {
    size_t freed = 0;
    for (Clone& clone : clones_) {
      if (clone.is_busy) continue;
      const Lease lease(clone);
      freed += WithoutGil([&] { return clone.predictor.ReleaseMemory(); });
    }
    return freed;
  }

 private:
  struct Clone {
    Predictor predictor;
    bool is_busy = false;
  };

  // Gives one thread the use of a clone, and then takes back what it lent.
  class Lease {
   public:
    explicit Lease(Clone& clone) : clone_(clone) { clone.is_busy = true; }
    ~Lease() {
      clone_.predictor.ClearInputs();
      clone_.is_busy = false;
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

   private:
    Clone& clone_;
  };

  // Calls that do not overlap all get the first, and so see its state.
  Clone& IdleClone() {
    for (Clone& clone : clones_) {
      if (!clone.is_busy) return clone;
    }
    clones_.push_back({first().Clone()});
    return clones_.back();
  }

  std::vector<Variable> RunOnIdleClone(std::vector<Variable> values,
                                       const RunOptions& options) {
    Clone& clone = IdleClone();
    const Lease lease(clone);
    Predictor& predictor = clone.predictor;
    const CancelOnInterrupt interrupt(predictor);
    RaisePendingSignals();
    try {
      const ReleasedGil released;
      for (size_t i = 0; i < values.size(); ++i) {
        if (values[i].has_value())
          predictor.SetInput(predictor.inputs()[i].name, std::move(values[i]));
      }
      predictor.Run(options);
      return predictor.TakeOutputs();
    } catch (const Error&) {
      RaisePendingSignals();
      throw;
    }
  }

  static void RaisePendingSignals() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

  Place place_;
  // Its iterators stay valid while other threads add to it.
  std::list<Clone> clones_;
};

// With `consumes`, each weight is freed once it is packed, and `model` is left
// empty.
SharedPredictor Compile(Model& model, bool consumes, const Options& chosen) {
  Options options = chosen;
  const ReleasedGil released;
  // Clones share the threads, or many callers would multiply them.
  options.pool = std::make_shared<ThreadPool>(options.threads);
  return {Predictor(consumes ? std::exchange(model, {}) : model, options),
          options.place};
}

}  // namespace

void BindPredictor(nb::module_& module) {
  nb::class_<SharedPredictor>(module, "Predictor")
      .def("inputs",
           [](const SharedPredictor& shared) {
             return DescribePorts(shared.first().inputs());
           })
      .def("outputs",
           [](const SharedPredictor& shared) {
             return DescribePorts(shared.first().outputs());
           })
      .def("run", &SharedPredictor::Run, nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::arg().none(), nb::arg())
      .def("clone", &SharedPredictor::Cloned)
      .def("cancel", &SharedPredictor::Cancel)
      .def("release_memory", &SharedPredictor::ReleaseMemory);
  module.def("compile_model", Compile);
}

}  // namespace paddle_ops::python
