#include "pd_predictor.h"

#include <memory>
#include <string>
#include <utility>

#include "paddle_ops/framework/api/paddle_infer/pd_arrays.h"
#include "paddle_ops/framework/api/paddle_infer/pd_handles.h"

namespace {

using paddle_infer::Predictor;
using paddle_infer::ops_internal::CPredictor;
using paddle_infer::ops_internal::Deref;
using paddle_infer::ops_internal::Guarded;
using paddle_infer::ops_internal::NewCstrArray;
using paddle_infer::ops_internal::NewInfos;
using paddle_infer::ops_internal::RethrowIfSet;
using paddle_infer::ops_internal::Text;
using paddle_infer::ops_internal::Try;

PD_Predictor* Wrap(std::unique_ptr<Predictor> predictor) {
  auto shared = std::make_shared<CPredictor>();
  for (const std::string& name : predictor->GetInputNames())
    shared->input_failures[name] = {};
  shared->predictor = std::move(predictor);
  return new PD_Predictor{std::move(shared)};
}

template <class Call>
auto With(PD_Predictor* predictor, const Call& call) {
  return Guarded([&] { return call(*Deref(predictor).shared->predictor); });
}

}  // namespace

PD_Predictor* PD_PredictorCreate(PD_Config* config) {
  return Guarded([&] {
    RethrowIfSet(Deref(config).failure);
    return Wrap(std::make_unique<Predictor>(config->settings));
  });
}

PD_Predictor* PD_PredictorClone(PD_Predictor* predictor) {
  return With(predictor, [](Predictor& p) { return Wrap(p.Clone()); });
}

void PD_PredictorDestroy(PD_Predictor* predictor) { delete predictor; }

size_t PD_PredictorGetInputNum(PD_Predictor* predictor) {
  return With(predictor, [](Predictor& p) { return p.GetInputNames().size(); });
}

size_t PD_PredictorGetOutputNum(PD_Predictor* predictor) {
  return With(predictor,
              [](Predictor& p) { return p.GetOutputNames().size(); });
}

PD_OneDimArrayCstr* PD_PredictorGetInputNames(PD_Predictor* predictor) {
  return With(predictor,
              [](Predictor& p) { return NewCstrArray(p.GetInputNames()); });
}

PD_OneDimArrayCstr* PD_PredictorGetOutputNames(PD_Predictor* predictor) {
  return With(predictor,
              [](Predictor& p) { return NewCstrArray(p.GetOutputNames()); });
}

PD_IOInfos* PD_PredictorGetInputInfos(PD_Predictor* predictor) {
  return With(predictor, [](Predictor& p) {
    return NewInfos(p.GetInputNames(), p.GetInputTensorShape(),
                    p.GetInputTypes());
  });
}

PD_IOInfos* PD_PredictorGetOutputInfos(PD_Predictor* predictor) {
  return With(predictor, [](Predictor& p) {
    return NewInfos(p.GetOutputNames(), p.GetOutputTensorShape(),
                    p.GetOutputTypes());
  });
}

PD_Tensor* PD_PredictorGetInputHandle(PD_Predictor* predictor,
                                      const char* name) {
  return With(predictor, [&](Predictor& p) {
    return new PD_Tensor{predictor->shared, p.GetInputHandle(Text(name)), name};
  });
}

PD_Tensor* PD_PredictorGetOutputHandle(PD_Predictor* predictor,
                                       const char* name) {
  return With(predictor, [&](Predictor& p) {
    return new PD_Tensor{predictor->shared, p.GetOutputHandle(Text(name)),
                         name};
  });
}

PD_Bool PD_PredictorRun(PD_Predictor* predictor) {
  const auto failure = Try([&] {
    const CPredictor& shared = *Deref(predictor).shared;
    for (const auto& [name, parts] : shared.input_failures) {
      for (const auto& part : parts) RethrowIfSet(part);
    }
    shared.predictor->Run();
  });
  if (predictor != nullptr) predictor->shared->run_failure = failure;
  return failure == nullptr;
}

void PD_PredictorClearIntermediateTensor(PD_Predictor* predictor) {
  Try([&] { Deref(predictor).shared->predictor->ClearIntermediateTensor(); });
}

uint64_t PD_PredictorTryShrinkMemory(PD_Predictor* predictor) {
  return With(predictor, [](Predictor& p) { return p.TryShrinkMemory(); });
}

const char* PD_GetVersion() {
  return Guarded([] {
    // It is never freed, since a host may read it while the process exits.
    static const auto* version = new std::string(paddle_infer::GetVersion());
    return version->c_str();
  });
}

const char* PD_GetLastError() {
  return paddle_infer::ops_internal::LastError();
}
