#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_CONFIG_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_CONFIG_H_

// Each call is that of paddle::AnalysisConfig. Use a config on one thread at a
// time. A setter returns nothing, so if one fails, PD_PredictorCreate() fails
// with its message. A getter that fails returns null or 0.
#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

PADDLE_CAPI_EXPORT PD_Config* PD_ConfigCreate(void);
// It accepts null. Predictors that were made from the config do not need it.
PADDLE_CAPI_EXPORT void PD_ConfigDestroy(PD_Config* config);

// The model. The paths that the getters return last until they are set again.
PADDLE_CAPI_EXPORT void PD_ConfigSetModel(PD_Config* config,
                                          const char* program,
                                          const char* parameters);
PADDLE_CAPI_EXPORT void PD_ConfigSetModelDir(PD_Config* config,
                                             const char* folder);
PADDLE_CAPI_EXPORT void PD_ConfigSetProgFile(PD_Config* config,
                                             const char* program);
PADDLE_CAPI_EXPORT void PD_ConfigSetParamsFile(PD_Config* config,
                                               const char* parameters);
PADDLE_CAPI_EXPORT void PD_ConfigSetModelBuffer(PD_Config* config,
                                                const char* program,
                                                size_t program_size,
                                                const char* parameters,
                                                size_t parameters_size);
PADDLE_CAPI_EXPORT void PD_ConfigPartiallyRelease(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigSetInvalid(PD_Config* config);
PADDLE_CAPI_EXPORT const char* PD_ConfigGetModelDir(PD_Config* config);
PADDLE_CAPI_EXPORT const char* PD_ConfigGetProgFile(PD_Config* config);
PADDLE_CAPI_EXPORT const char* PD_ConfigGetParamsFile(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigModelFromMemory(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigIsValid(PD_Config* config);

// How it runs.
PADDLE_CAPI_EXPORT void PD_ConfigSetCpuMathLibraryNumThreads(PD_Config* config,
                                                             int32_t threads);
PADDLE_CAPI_EXPORT void PD_ConfigSwitchIrOptim(PD_Config* config, PD_Bool on);
PADDLE_CAPI_EXPORT void PD_ConfigEnableUseGpu(PD_Config* config,
                                              uint64_t pool_mb,
                                              int32_t device_id,
                                              PD_PrecisionType precision);
PADDLE_CAPI_EXPORT void PD_ConfigDisableGpu(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigSetExecStream(PD_Config* config, void* stream);
PADDLE_CAPI_EXPORT void PD_ConfigEnableMkldnnBfloat16(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigSetBfloat16Op(PD_Config* config, size_t count,
                                               const char** types);
PADDLE_CAPI_EXPORT void PD_ConfigEnableMkldnnInt8(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableVarseqlen(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableProfile(PD_Config* config);
PADDLE_CAPI_EXPORT int32_t
PD_ConfigGetCpuMathLibraryNumThreads(PD_Config* config);
PADDLE_CAPI_EXPORT int32_t PD_ConfigGpuDeviceId(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigIrOptim(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigUseGpu(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigMkldnnBfloat16Enabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigMkldnnInt8Enabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigTensorRtOssEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigProfileEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Cstr* PD_ConfigSummary(PD_Config* config);

// There are no such back ends, so these setters fail.
PADDLE_CAPI_EXPORT void PD_ConfigEnableXpu(PD_Config* config, int32_t l3_size,
                                           PD_Bool l3_locked, PD_Bool autotune,
                                           const char* autotune_file,
                                           const char* precision,
                                           PD_Bool adaptive_seqlen,
                                           PD_Bool multi_stream);
PADDLE_CAPI_EXPORT void PD_ConfigEnableNpu(PD_Config* config,
                                           int32_t device_id);
PADDLE_CAPI_EXPORT void PD_ConfigEnableCustomDevice(PD_Config* config,
                                                    const char* type,
                                                    int32_t device_id);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigUseXpu(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigUseNpu(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigUseCustomDevice(PD_Config* config);
PADDLE_CAPI_EXPORT int32_t PD_ConfigXpuDeviceId(PD_Config* config);
PADDLE_CAPI_EXPORT int32_t PD_ConfigNpuDeviceId(PD_Config* config);
PADDLE_CAPI_EXPORT int32_t PD_ConfigCustomDeviceId(PD_Config* config);
PADDLE_CAPI_EXPORT const char* PD_ConfigCustomDeviceType(PD_Config* config);

// The rest tune Paddle's own engines, and change nothing but the getters. Their
// arrays are never read, since bindings are known to give wrong counts.
PADDLE_CAPI_EXPORT void PD_ConfigDisableFCPadding(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigDisableGlogInfo(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableONNXRuntime(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigDisableONNXRuntime(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableORTOptimization(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableMKLDNN(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableMkldnnQuantizer(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableGpuMultiStream(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigEnableCudnn(PD_Config* config);
PADDLE_CAPI_EXPORT void PD_ConfigSwitchIrDebug(PD_Config* config, PD_Bool on);
PADDLE_CAPI_EXPORT void PD_ConfigEnableMemoryOptim(PD_Config* config,
                                                   PD_Bool on);
PADDLE_CAPI_EXPORT void PD_ConfigEnableNewIR(PD_Config* config, PD_Bool on);
PADDLE_CAPI_EXPORT void PD_ConfigEnableNewExecutor(PD_Config* config,
                                                   PD_Bool on);
PADDLE_CAPI_EXPORT void PD_ConfigUseOptimizedModel(PD_Config* config,
                                                   PD_Bool on);
PADDLE_CAPI_EXPORT void PD_ConfigSetOptimCacheDir(PD_Config* config,
                                                  const char* folder);
PADDLE_CAPI_EXPORT void PD_ConfigSetMkldnnCacheCapacity(PD_Config* config,
                                                        int32_t shapes);
PADDLE_CAPI_EXPORT void PD_ConfigSetMkldnnOp(PD_Config* config, size_t count,
                                             const char** types);
PADDLE_CAPI_EXPORT void PD_ConfigEnableLiteEngine(
    PD_Config* config, PD_PrecisionType precision, PD_Bool zero_copy,
    size_t pass_count, const char** passes, size_t type_count,
    const char** types);
PADDLE_CAPI_EXPORT void PD_ConfigEnableTensorRtEngine(
    PD_Config* config, int64_t workspace, int32_t max_batch,
    int32_t min_subgraph, PD_PrecisionType precision, PD_Bool use_static,
    PD_Bool use_calib);
PADDLE_CAPI_EXPORT void PD_ConfigEnableTensorRtDla(PD_Config* config,
                                                   int32_t core);
PADDLE_CAPI_EXPORT void PD_ConfigDisableTensorRtOPs(PD_Config* config,
                                                    size_t count,
                                                    const char** types);
PADDLE_CAPI_EXPORT void PD_ConfigSetTrtDynamicShapeInfo(
    PD_Config* config, size_t count, const char** names, size_t* ranks,
    int32_t** min, int32_t** max, int32_t** opt, PD_Bool disable_plugin_fp16);
PADDLE_CAPI_EXPORT void PD_ConfigEnableTunedTensorRtDynamicShape(
    PD_Config* config, const char* path, PD_Bool build_at_runtime);
PADDLE_CAPI_EXPORT void PD_ConfigCollectShapeRangeInfo(PD_Config* config,
                                                       const char* path);
PADDLE_CAPI_EXPORT void PD_ConfigDeletePass(PD_Config* config,
                                            const char* name);
PADDLE_CAPI_EXPORT void PD_ConfigAppendPass(PD_Config* config,
                                            const char* name);
PADDLE_CAPI_EXPORT void PD_ConfigInsertPass(PD_Config* config, size_t index,
                                            const char* name);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigUseFcPadding(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigGlogInfoDisabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigONNXRuntimeEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigMkldnnEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigMkldnnQuantizerEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigThreadLocalStreamEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigCudnnEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigMemoryOptimEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigNewIREnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigNewExecutorEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigLiteEngineEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigTensorRtEngineEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigTensorRtDlaEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool
PD_ConfigTensorRtDynamicShapeEnabled(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool
PD_ConfigTunedTensorRtDynamicShape(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigTrtAllowBuildAtRuntime(PD_Config* config);
PADDLE_CAPI_EXPORT PD_Bool PD_ConfigShapeRangeInfoCollected(PD_Config* config);
PADDLE_CAPI_EXPORT int32_t PD_ConfigMemoryPoolInitSizeMb(PD_Config* config);
PADDLE_CAPI_EXPORT float PD_ConfigFractionOfGpuMemoryForPool(PD_Config* config);
PADDLE_CAPI_EXPORT PD_OneDimArrayCstr* PD_ConfigAllPasses(PD_Config* config);
// The caller frees this one with free().
PADDLE_CAPI_EXPORT const char* PD_ConfigShapeRangeInfoPath(PD_Config* config);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PD_CONFIG_H_
