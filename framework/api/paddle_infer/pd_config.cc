#include "pd_config.h"

#include <cstdlib>
#include <cstring>
#include <functional>
#include <new>
#include <string>
#include <unordered_set>

#include "paddle_ops/framework/api/paddle_infer/pd_arrays.h"
#include "paddle_ops/framework/api/paddle_infer/pd_handles.h"

namespace {

using paddle_infer::Config;
using paddle_infer::ops_internal::Array;
using paddle_infer::ops_internal::Deref;
using paddle_infer::ops_internal::Guarded;
using paddle_infer::ops_internal::NewCstr;
using paddle_infer::ops_internal::NewCstrArray;
using paddle_infer::ops_internal::Text;
using paddle_infer::ops_internal::Try;

template <class Edit>
void Set(PD_Config* config, const Edit& edit) {
  const auto failure = Try([&] { edit(Deref(config).settings); });
  if (config != nullptr && !config->failure) config->failure = failure;
}

template <class Read>
auto Get(PD_Config* config, const Read& read) {
  return Guarded([&] { return std::invoke(read, Deref(config).settings); });
}

std::unordered_set<std::string> Names(const char** names, size_t count) {
  std::unordered_set<std::string> result;
  for (const char* name : Array(names, count)) result.insert(Text(name));
  return result;
}

const char* MallocCopy(const std::string& text) {
  void* copy = std::malloc(text.size() + 1);
  if (copy == nullptr) throw std::bad_alloc();
  return static_cast<char*>(std::memcpy(copy, text.c_str(), text.size() + 1));
}

}  // namespace

PD_Config* PD_ConfigCreate() {
  return Guarded([] { return new PD_Config(); });
}

void PD_ConfigDestroy(PD_Config* config) { delete config; }

void PD_ConfigSetModel(PD_Config* config, const char* program,
                       const char* parameters) {
  Set(config, [&](Config& c) { c.SetModel(Text(program), Text(parameters)); });
}

void PD_ConfigSetModelDir(PD_Config* config, const char* folder) {
  Set(config, [&](Config& c) { c.SetModel(Text(folder)); });
}

void PD_ConfigSetProgFile(PD_Config* config, const char* program) {
  Set(config, [&](Config& c) { c.SetProgFile(Text(program)); });
}

void PD_ConfigSetParamsFile(PD_Config* config, const char* parameters) {
  Set(config, [&](Config& c) { c.SetParamsFile(Text(parameters)); });
}

void PD_ConfigSetModelBuffer(PD_Config* config, const char* program,
                             size_t program_size, const char* parameters,
                             size_t parameters_size) {
  Set(config, [&](Config& c) {
    c.SetModelBuffer(Array(program, program_size).data(), program_size,
                     Array(parameters, parameters_size).data(),
                     parameters_size);
  });
}

void PD_ConfigPartiallyRelease(PD_Config* config) {
  Set(config, [&](Config& c) { c.PartiallyRelease(); });
}

void PD_ConfigSetInvalid(PD_Config* config) {
  Set(config, [&](Config& c) { c.SetInValid(); });
}

const char* PD_ConfigGetModelDir(PD_Config* config) {
  return Get(config, [](const Config& c) { return c.model_dir().c_str(); });
}

const char* PD_ConfigGetProgFile(PD_Config* config) {
  return Get(config, [](const Config& c) { return c.prog_file().c_str(); });
}

const char* PD_ConfigGetParamsFile(PD_Config* config) {
  return Get(config, [](const Config& c) { return c.params_file().c_str(); });
}

PD_Bool PD_ConfigModelFromMemory(PD_Config* config) {
  return Get(config, &Config::model_from_memory);
}

PD_Bool PD_ConfigIsValid(PD_Config* config) {
  return Get(config, &Config::is_valid);
}

void PD_ConfigSetCpuMathLibraryNumThreads(PD_Config* config, int32_t threads) {
  Set(config, [&](Config& c) { c.SetCpuMathLibraryNumThreads(threads); });
}

void PD_ConfigSwitchIrOptim(PD_Config* config, PD_Bool on) {
  Set(config, [&](Config& c) { c.SwitchIrOptim(on); });
}

void PD_ConfigEnableUseGpu(PD_Config* config, uint64_t pool_mb,
                           int32_t device_id, PD_PrecisionType precision) {
  Set(config, [&](Config& c) {
    c.EnableUseGpu(pool_mb, device_id,
                   static_cast<Config::Precision>(precision));
  });
}

void PD_ConfigDisableGpu(PD_Config* config) {
  Set(config, [&](Config& c) { c.DisableGpu(); });
}

void PD_ConfigSetExecStream(PD_Config* config, void* stream) {
  Set(config, [&](Config& c) { c.SetExecStream(stream); });
}

void PD_ConfigEnableMkldnnBfloat16(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableMkldnnBfloat16(); });
}

void PD_ConfigSetBfloat16Op(PD_Config* config, size_t count,
                            const char** types) {
  Set(config, [&](Config& c) { c.SetBfloat16Op(Names(types, count)); });
}

void PD_ConfigEnableMkldnnInt8(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableMkldnnInt8(); });
}

void PD_ConfigEnableVarseqlen(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableVarseqlen(); });
}

void PD_ConfigEnableProfile(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableProfile(); });
}

int32_t PD_ConfigGetCpuMathLibraryNumThreads(PD_Config* config) {
  return Get(config, &Config::cpu_math_library_num_threads);
}

int32_t PD_ConfigGpuDeviceId(PD_Config* config) {
  return Get(config, &Config::gpu_device_id);
}

PD_Bool PD_ConfigIrOptim(PD_Config* config) {
  return Get(config, &Config::ir_optim);
}

PD_Bool PD_ConfigUseGpu(PD_Config* config) {
  return Get(config, &Config::use_gpu);
}

PD_Bool PD_ConfigMkldnnBfloat16Enabled(PD_Config* config) {
  return Get(config, &Config::mkldnn_bfloat16_enabled);
}

PD_Bool PD_ConfigMkldnnInt8Enabled(PD_Config* config) {
  return Get(config, &Config::mkldnn_int8_enabled);
}

PD_Bool PD_ConfigTensorRtOssEnabled(PD_Config* config) {
  return Get(config, &Config::tensorrt_varseqlen_enabled);
}

PD_Bool PD_ConfigProfileEnabled(PD_Config* config) {
  return Get(config, &Config::profile_enabled);
}

PD_Cstr* PD_ConfigSummary(PD_Config* config) {
  return Get(config, [](const Config& c) { return NewCstr(c.Summary()); });
}

void PD_ConfigEnableXpu(PD_Config* config, int32_t /*l3_size*/,
                        PD_Bool /*l3_locked*/, PD_Bool /*autotune*/,
                        const char* /*autotune_file*/,
                        const char* /*precision*/, PD_Bool /*adaptive_seqlen*/,
                        PD_Bool /*multi_stream*/) {
  Set(config, [&](Config& c) { c.EnableXpu(); });
}

void PD_ConfigEnableNpu(PD_Config* config, int32_t device_id) {
  Set(config, [&](Config& c) { c.EnableNpu(device_id); });
}

void PD_ConfigEnableCustomDevice(PD_Config* config, const char* type,
                                 int32_t device_id) {
  Set(config, [&](Config& c) { c.EnableCustomDevice(Text(type), device_id); });
}

PD_Bool PD_ConfigUseXpu(PD_Config* config) {
  return Get(config, &Config::use_xpu);
}

PD_Bool PD_ConfigUseNpu(PD_Config* config) {
  return Get(config, &Config::use_npu);
}

PD_Bool PD_ConfigUseCustomDevice(PD_Config* config) {
  return Get(config, &Config::use_custom_device);
}

int32_t PD_ConfigXpuDeviceId(PD_Config* /*config*/) { return 0; }

int32_t PD_ConfigNpuDeviceId(PD_Config* /*config*/) { return 0; }

int32_t PD_ConfigCustomDeviceId(PD_Config* /*config*/) { return 0; }

const char* PD_ConfigCustomDeviceType(PD_Config* /*config*/) { return ""; }

void PD_ConfigDisableFCPadding(PD_Config* config) {
  Set(config, [&](Config& c) { c.DisableFCPadding(); });
}

void PD_ConfigDisableGlogInfo(PD_Config* config) {
  Set(config, [&](Config& c) { c.DisableGlogInfo(); });
}

void PD_ConfigEnableONNXRuntime(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableONNXRuntime(); });
}

void PD_ConfigDisableONNXRuntime(PD_Config* config) {
  Set(config, [&](Config& c) { c.DisableONNXRuntime(); });
}

void PD_ConfigEnableORTOptimization(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableORTOptimization(); });
}

void PD_ConfigEnableMKLDNN(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableMKLDNN(); });
}

void PD_ConfigEnableMkldnnQuantizer(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableMkldnnQuantizer(); });
}

void PD_ConfigEnableGpuMultiStream(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableGpuMultiStream(); });
}

void PD_ConfigEnableCudnn(PD_Config* config) {
  Set(config, [&](Config& c) { c.EnableCUDNN(); });
}

void PD_ConfigSwitchIrDebug(PD_Config* config, PD_Bool on) {
  Set(config, [&](Config& c) { c.SwitchIrDebug(on != 0); });
}

void PD_ConfigEnableMemoryOptim(PD_Config* config, PD_Bool on) {
  Set(config, [&](Config& c) { c.EnableMemoryOptim(on != 0); });
}

void PD_ConfigEnableNewIR(PD_Config* config, PD_Bool on) {
  Set(config, [&](Config& c) { c.EnableNewIR(on != 0); });
}

void PD_ConfigEnableNewExecutor(PD_Config* config, PD_Bool on) {
  Set(config, [&](Config& c) { c.EnableNewExecutor(on != 0); });
}

void PD_ConfigUseOptimizedModel(PD_Config* config, PD_Bool on) {
  Set(config, [&](Config& c) { c.UseOptimizedModel(on != 0); });
}

void PD_ConfigSetOptimCacheDir(PD_Config* config, const char* folder) {
  Set(config, [&](Config& c) { c.SetOptimCacheDir(Text(folder)); });
}

void PD_ConfigSetMkldnnCacheCapacity(PD_Config* config, int32_t shapes) {
  Set(config, [&](Config& c) { c.SetMkldnnCacheCapacity(shapes); });
}

void PD_ConfigSetMkldnnOp(PD_Config* config, size_t /*count*/,
                          const char** /*types*/) {
  Set(config, [&](Config& c) { c.SetMKLDNNOp({}); });
}

void PD_ConfigEnableLiteEngine(PD_Config* config,
                               PD_PrecisionType /*precision*/,
                               PD_Bool /*zero_copy*/, size_t /*pass_count*/,
                               const char** /*passes*/, size_t /*type_count*/,
                               const char** /*types*/) {
  Set(config, [&](Config& c) { c.EnableLiteEngine(); });
}

void PD_ConfigEnableTensorRtEngine(PD_Config* config, int64_t /*workspace*/,
                                   int32_t /*max_batch*/,
                                   int32_t /*min_subgraph*/,
                                   PD_PrecisionType /*precision*/,
                                   PD_Bool /*use_static*/,
                                   PD_Bool /*use_calib*/) {
  Set(config, [&](Config& c) { c.EnableTensorRtEngine(); });
}

void PD_ConfigEnableTensorRtDla(PD_Config* config, int32_t core) {
  Set(config, [&](Config& c) { c.EnableTensorRtDLA(core); });
}

void PD_ConfigDisableTensorRtOPs(PD_Config* config, size_t /*count*/,
                                 const char** /*types*/) {
  Set(config, [&](Config& c) { c.Exp_DisableTensorRtOPs({}); });
}

void PD_ConfigSetTrtDynamicShapeInfo(PD_Config* config, size_t /*count*/,
                                     const char** /*names*/, size_t* /*ranks*/,
                                     int32_t** /*min*/, int32_t** /*max*/,
                                     int32_t** /*opt*/,
                                     PD_Bool /*disable_plugin_fp16*/) {
  Set(config, [&](Config& c) { c.SetTRTDynamicShapeInfo({}, {}, {}); });
}

void PD_ConfigEnableTunedTensorRtDynamicShape(PD_Config* config,
                                              const char* path,
                                              PD_Bool build_at_runtime) {
  Set(config, [&](Config& c) {
    c.EnableTunedTensorRtDynamicShape(Text(path), build_at_runtime != 0);
  });
}

void PD_ConfigCollectShapeRangeInfo(PD_Config* config, const char* path) {
  Set(config, [&](Config& c) { c.CollectShapeRangeInfo(Text(path)); });
}

void PD_ConfigDeletePass(PD_Config* config, const char* name) {
  Set(config, [&](Config& c) { c.DeletePass(Text(name)); });
}

void PD_ConfigAppendPass(PD_Config* config, const char* name) {
  Set(config, [&](Config& c) { c.pass_builder()->AppendPass(Text(name)); });
}

void PD_ConfigInsertPass(PD_Config* config, size_t index, const char* name) {
  Set(config,
      [&](Config& c) { c.pass_builder()->InsertPass(index, Text(name)); });
}

PD_Bool PD_ConfigUseFcPadding(PD_Config* config) {
  return Get(config, &Config::use_fc_padding);
}

PD_Bool PD_ConfigGlogInfoDisabled(PD_Config* config) {
  return Get(config, &Config::glog_info_disabled);
}

PD_Bool PD_ConfigONNXRuntimeEnabled(PD_Config* config) {
  return Get(config, &Config::use_onnxruntime);
}

PD_Bool PD_ConfigMkldnnEnabled(PD_Config* config) {
  return Get(config, &Config::mkldnn_enabled);
}

PD_Bool PD_ConfigMkldnnQuantizerEnabled(PD_Config* config) {
  return Get(config, &Config::mkldnn_quantizer_enabled);
}

PD_Bool PD_ConfigThreadLocalStreamEnabled(PD_Config* config) {
  return Get(config, &Config::thread_local_stream_enabled);
}

PD_Bool PD_ConfigCudnnEnabled(PD_Config* config) {
  return Get(config, &Config::cudnn_enabled);
}

PD_Bool PD_ConfigMemoryOptimEnabled(PD_Config* config) {
  return Get(config, &Config::enable_memory_optim);
}

PD_Bool PD_ConfigNewIREnabled(PD_Config* config) {
  return Get(config, &Config::new_ir_enabled);
}

PD_Bool PD_ConfigNewExecutorEnabled(PD_Config* config) {
  return Get(config, &Config::new_executor_enabled);
}

PD_Bool PD_ConfigLiteEngineEnabled(PD_Config* config) {
  return Get(config, &Config::lite_engine_enabled);
}

PD_Bool PD_ConfigTensorRtEngineEnabled(PD_Config* config) {
  return Get(config, &Config::tensorrt_engine_enabled);
}

PD_Bool PD_ConfigTensorRtDlaEnabled(PD_Config* config) {
  return Get(config, &Config::tensorrt_dla_enabled);
}

PD_Bool PD_ConfigTensorRtDynamicShapeEnabled(PD_Config* config) {
  return Get(config, &Config::tensorrt_dynamic_shape_enabled);
}

PD_Bool PD_ConfigTunedTensorRtDynamicShape(PD_Config* config) {
  return Get(config, &Config::tuned_tensorrt_dynamic_shape);
}

PD_Bool PD_ConfigTrtAllowBuildAtRuntime(PD_Config* config) {
  return Get(config, &Config::trt_allow_build_at_runtime);
}

PD_Bool PD_ConfigShapeRangeInfoCollected(PD_Config* config) {
  return Get(config, &Config::shape_range_info_collected);
}

int32_t PD_ConfigMemoryPoolInitSizeMb(PD_Config* config) {
  return Get(config, &Config::memory_pool_init_size_mb);
}

float PD_ConfigFractionOfGpuMemoryForPool(PD_Config* config) {
  return Get(config, &Config::fraction_of_gpu_memory_for_pool);
}

PD_OneDimArrayCstr* PD_ConfigAllPasses(PD_Config* config) {
  return Get(config, [](const Config& c) {
    return NewCstrArray(c.pass_builder()->AllPasses());
  });
}

const char* PD_ConfigShapeRangeInfoPath(PD_Config* config) {
  return Get(config, [](const Config& c) {
    return MallocCopy(c.shape_range_info_path());
  });
}
