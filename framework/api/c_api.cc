#include "paddle_ops/framework/api/c_api.h"

#include <chrono>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/framework/api/c_api_common.h"
#include "paddle_ops/framework/api/predictor.h"
#include "paddle_ops/framework/api/version.h"
#include "paddle_ops/framework/core/release.h"
#include "paddle_ops/framework/io/chrome_trace.h"
#include "paddle_ops/framework/io/model_io.h"
#include "paddle_ops/framework/op/plugin.h"
#include "paddle_ops/platform/fork.h"
#include "paddle_ops/platform/path.h"

struct PaddleOpsPredictor {
  paddle_ops::Predictor predictor;
  std::map<std::string, paddle_ops::Tensor> inputs;
  mutable paddle_ops::ForkSafeMutex turn;
  std::unique_ptr<paddle_ops::Profiler> profiler;
  std::string profile_table;
};

struct PaddleOpsValue {
  paddle_ops::Tensor tensor;
};

namespace {

// The functions below must be at global scope to be the ones that are declared.
using namespace paddle_ops;  // NOLINT(google-build-using-namespace)

static_assert(kPaddleOpsInternal == static_cast<int>(ErrorCode::kInternal));
static_assert(kPaddleOpsInt8 == static_cast<int>(DType::kInt8));

PaddleOpsStatus GuardInTurn(const PaddleOpsPredictor* handle,
                            FunctionRef<void()> call) {
  return Guard([&] {
    const std::lock_guard lock(NotNull(handle)->turn);
    call();
  });
}

template <class T>
std::span<const T> Elements(const void* data, size_t count) {
  return {static_cast<const T*>(count > 0 ? NotNull(data) : data), count};
}

Options OrDefault(const PaddleOpsOptions* options) {
  return options != nullptr ? options->options : Options();
}

void HandOver(Predictor predictor, PaddleOpsPredictor** handle) {
  PaddleOpsPredictor*& result = *NotNull(handle);
  result = new PaddleOpsPredictor{std::move(predictor)};
}

PaddleOpsPort Describe(const std::vector<VarDesc>& ports, size_t index) {
  Require(index < ports.size(), "index ", index, " is not below ",
          ports.size());
  const VarDesc& port = ports[index];
  return {port.name.c_str(), static_cast<int32_t>(port.dtype),
          port.dims ? static_cast<int32_t>(port.dims->size()) : -1,
          port.dims ? port.dims->data() : nullptr};
}

Tensor Borrow(const PaddleOpsTensor* tensor) {
  Require(NotNull(tensor)->rank >= 0, "the rank cannot be negative");
  const auto dims = Elements<int64_t>(tensor->dims, tensor->rank);
  return Tensor::Borrowing(DTypeFromNumber(tensor->dtype),
                           Shape(dims.data(), dims.data() + dims.size()),
                           tensor->data);
}

PaddleOpsTensor ViewOf(const Tensor& tensor) {
  return {static_cast<int32_t>(tensor.dtype()), tensor.rank(),
          tensor.shape().begin(), tensor.raw_data()};
}

const Profiler& ProfilerOf(const PaddleOpsPredictor* handle) {
  Require(handle->profiler != nullptr, "profiling is off");
  return *handle->profiler;
}

void SetInput(PaddleOpsPredictor* handle, const char* name, Tensor tensor) {
  handle->predictor.SetInput(NotNull(name), tensor);
  handle->inputs[name] = std::move(tensor);
}

}  // namespace

const char* PaddleOpsVersion() { return Version().data(); }

PaddleOpsStatus PaddleOpsLoadPlugin(const char* path) {
  return Guard([&] { LoadPlugin(PathOf(NotNull(path))); });
}

PaddleOpsStatus PaddleOpsLoad(const char* model,
                              const PaddleOpsOptions* options,
                              PaddleOpsPredictor** predictor) {
  return Guard([&] {
    HandOver(Predictor::Load(PathOf(NotNull(model)), OrDefault(options)),
             predictor);
  });
}

PaddleOpsStatus PaddleOpsLoadFromMemory(const void* program,
                                        size_t program_size,
                                        const void* parameters,
                                        size_t parameters_size,
                                        const PaddleOpsOptions* options,
                                        PaddleOpsPredictor** predictor) {
  return Guard([&] {
    const auto text = Elements<char>(program, program_size);
    const auto records = Elements<char>(parameters, parameters_size);
    HandOver(Predictor(ParseModel({text.begin(), text.end()},
                                  {records.data(), records.size()}),
                       OrDefault(options)),
             predictor);
  });
}

PaddleOpsStatus PaddleOpsClone(const PaddleOpsPredictor* predictor,
                               PaddleOpsPredictor** clone) {
  return Guard([&] { HandOver(NotNull(predictor)->predictor.Clone(), clone); });
}

void PaddleOpsDestroy(PaddleOpsPredictor* predictor) { delete predictor; }

size_t PaddleOpsInputCount(const PaddleOpsPredictor* predictor) {
  return predictor != nullptr ? predictor->predictor.inputs().size() : 0;
}

size_t PaddleOpsOutputCount(const PaddleOpsPredictor* predictor) {
  return predictor != nullptr ? predictor->predictor.outputs().size() : 0;
}

PaddleOpsStatus PaddleOpsDescribeInput(const PaddleOpsPredictor* predictor,
                                       size_t index, PaddleOpsPort* port) {
  return Guard([&] {
    *NotNull(port) = Describe(NotNull(predictor)->predictor.inputs(), index);
  });
}

PaddleOpsStatus PaddleOpsDescribeOutput(const PaddleOpsPredictor* predictor,
                                        size_t index, PaddleOpsPort* port) {
  return Guard([&] {
    *NotNull(port) = Describe(NotNull(predictor)->predictor.outputs(), index);
  });
}

PaddleOpsStatus PaddleOpsSetInput(PaddleOpsPredictor* predictor,
                                  const char* name,
                                  const PaddleOpsTensor* tensor) {
  return GuardInTurn(predictor, [&] {
    Tensor copy;
    copy.CopyFrom(Borrow(tensor));
    SetInput(predictor, name, std::move(copy));
  });
}

PaddleOpsStatus PaddleOpsBorrowInput(PaddleOpsPredictor* predictor,
                                     const char* name,
                                     const PaddleOpsTensor* tensor) {
  return GuardInTurn(predictor,
                     [&] { SetInput(predictor, name, Borrow(tensor)); });
}

PaddleOpsStatus PaddleOpsShareInput(PaddleOpsPredictor* predictor,
                                    const char* name,
                                    const PaddleOpsTensor* tensor,
                                    const char* place, void (*release)(void*),
                                    void* owner) {
  return Guard([&] {
    const std::shared_ptr<const void> held(owner, NotNull(release));
    const Tensor view = Borrow(tensor);
    const std::lock_guard lock(NotNull(predictor)->turn);
    SetInput(predictor, name,
             Tensor::Sharing(view.dtype(), view.shape(), view.raw_data(), held,
                             ParsePlace(NotNull(place))));
  });
}

PaddleOpsStatus PaddleOpsAddInputLod(PaddleOpsPredictor* predictor,
                                     const char* name, const int64_t* offsets,
                                     size_t count) {
  return GuardInTurn(predictor, [&] {
    const auto found = predictor->inputs.find(NotNull(name));
    Require(found != predictor->inputs.end(), "input '", name,
            "' has not been set");
    Tensor tensor = found->second;
    const auto level = Elements<int64_t>(offsets, count);
    Lod lod = tensor.lod();
    lod.emplace(lod.begin(), level.begin(), level.end());
    tensor.set_lod(std::move(lod));
    SetInput(predictor, name, std::move(tensor));
  });
}

PaddleOpsStatus PaddleOpsBindOutput(PaddleOpsPredictor* predictor, size_t index,
                                    void* elements, size_t bytes) {
  return GuardInTurn(predictor, [&] {
    predictor->predictor.BindOutput(
        Describe(predictor->predictor.outputs(), index).name, elements, bytes);
  });
}

PaddleOpsStatus PaddleOpsSetProfiling(PaddleOpsPredictor* predictor,
                                      int32_t on) {
  return GuardInTurn(predictor, [&] {
    predictor->profiler = on != 0 ? std::make_unique<Profiler>() : nullptr;
  });
}

PaddleOpsStatus PaddleOpsGetProfileTable(PaddleOpsPredictor* predictor,
                                         const char** table) {
  return GuardInTurn(predictor, [&] {
    predictor->profile_table = ProfilerOf(predictor).SummaryTable();
    *NotNull(table) = predictor->profile_table.c_str();
  });
}

PaddleOpsStatus PaddleOpsSaveTrace(PaddleOpsPredictor* predictor,
                                   const char* path) {
  return GuardInTurn(predictor, [&] {
    SaveChromeTrace(ProfilerOf(predictor), PathOf(NotNull(path)));
  });
}

PaddleOpsStatus PaddleOpsRun(PaddleOpsPredictor* predictor,
                             double timeout_seconds) {
  return GuardInTurn(predictor, [&] {
    RunOptions options{.profiler = predictor->profiler.get()};
    if (timeout_seconds != 0)
      options.timeout = std::chrono::duration<double>(timeout_seconds);
    predictor->predictor.Run(options);
  });
}

PaddleOpsStatus PaddleOpsCancel(PaddleOpsPredictor* predictor) {
  return Guard([&] { NotNull(predictor)->predictor.Cancel(); });
}

PaddleOpsStatus PaddleOpsReleaseMemory(PaddleOpsPredictor* predictor) {
  return GuardInTurn(predictor, [&] {
    std::erase_if(predictor->inputs, [](auto& input) {
      return input.second.capacity() >= kLeastReleasedBytes;
    });
    predictor->predictor.ReleaseMemory();
  });
}

PaddleOpsStatus PaddleOpsGetOutput(const PaddleOpsPredictor* predictor,
                                   size_t index, PaddleOpsTensor* tensor) {
  return GuardInTurn(predictor, [&] {
    *NotNull(tensor) = ViewOf(predictor->predictor.Output(index));
  });
}

PaddleOpsStatus PaddleOpsGetOutputLod(const PaddleOpsPredictor* predictor,
                                      size_t index, size_t level,
                                      const int64_t** offsets, size_t* count) {
  return GuardInTurn(predictor, [&] {
    const Lod& lod = predictor->predictor.Output(index).lod();
    size_t& size = *NotNull(count);
    *NotNull(offsets) = level < lod.size() ? lod[level].data() : nullptr;
    size = level < lod.size() ? lod[level].size() : 0;
  });
}

PaddleOpsStatus PaddleOpsKeepOutput(const PaddleOpsPredictor* predictor,
                                    size_t index, PaddleOpsTensor* tensor,
                                    PaddleOpsValue** value) {
  return GuardInTurn(predictor, [&] {
    PaddleOpsTensor& view = *NotNull(tensor);
    PaddleOpsValue*& result = *NotNull(value);
    auto kept = std::make_unique<PaddleOpsValue>(
        PaddleOpsValue{predictor->predictor.Output(index)});
    // A bound output lies in memory that the next run overwrites.
    if (kept->tensor.IsBorrowed()) kept->tensor.mutable_raw_data();
    view = ViewOf(kept->tensor);
    result = kept.release();
  });
}

void PaddleOpsDestroyValue(PaddleOpsValue* value) { delete value; }
