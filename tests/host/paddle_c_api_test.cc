#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "pd_inference_api.h"
#include "tests/host/paddle_infer_fixture.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PaddleCApi : public PaddleInferTest {
 protected:
  void TearDown() override {
    Close();
    PD_ConfigDestroy(c_config_);
  }
  // y is x twice over.
  void Open(DType dtype = DType::kFloat32) {
    Close();
    Model model =
        WithPorts(MainBlock({Op("concat", "X=x,x", "Out=y")}), "x", "y");
    model.program.blocks[0].vars = {
        {.name = "x", .dtype = dtype, .dims = Ints{-1}}};
    Save(model);
    PD_ConfigSetModel(c_config_, config_.prog_file().c_str(),
                      config_.params_file().c_str());
    predictor_ = PD_PredictorCreate(c_config_);
    ASSERT_NE(predictor_, nullptr) << PD_GetLastError();
    x_ = PD_PredictorGetInputHandle(predictor_, "x");
    y_ = PD_PredictorGetOutputHandle(predictor_, "y");
  }
  void Close() {
    PD_PredictorDestroy(std::exchange(predictor_, nullptr));
    PD_TensorDestroy(std::exchange(x_, nullptr));
    PD_TensorDestroy(std::exchange(y_, nullptr));
  }
  void Reshape(std::vector<int32_t> shape) {
    PD_TensorReshape(x_, shape.size(), shape.data());
  }
  bool RunOnOne(float x) {
    Reshape({1});
    PD_TensorCopyFromCpuFloat(x_, &x);
    return PD_PredictorRun(predictor_) != 0;
  }

  template <class T>
  void ExpectRoundTrip(PD_DataType type, void (*copy_in)(PD_Tensor*, const T*),
                       void (*copy_out)(PD_Tensor*, T*),
                       T* (*mutable_data)(PD_Tensor*, PD_PlaceType),
                       T* (*data)(PD_Tensor*, PD_PlaceType*, int32_t*)) {
    Open(kDTypeOf<T>);
    const T x[] = {3, 4};
    Reshape({2});
    copy_in(x_, x);
    ASSERT_TRUE(PD_PredictorRun(predictor_)) << PD_GetLastError();
    EXPECT_EQ(PD_TensorGetDataType(y_), type);
    T y[4] = {};
    copy_out(y_, y);
    EXPECT_THAT(y, ElementsAre(3, 4, 3, 4));

    Reshape({1});
    *mutable_data(x_, PD_PLACE_CPU) = 7;
    ASSERT_TRUE(PD_PredictorRun(predictor_));
    PD_PlaceType place = PD_PLACE_UNK;
    int32_t count = 0;
    const T* result = data(y_, &place, &count);
    EXPECT_THAT(std::vector<T>(result, result + count), ElementsAre(7, 7));
    EXPECT_EQ(place, 0);
  }

  PD_Config* c_config_ = PD_ConfigCreate();
  PD_Predictor* predictor_ = nullptr;
  PD_Tensor* x_ = nullptr;
  PD_Tensor* y_ = nullptr;
};

// The numbers are spelled out, since bindings have their own copies.
TEST_F(PaddleCApi, CarriesEachType) {
  ExpectRoundTrip(0, PD_TensorCopyFromCpuFloat, PD_TensorCopyToCpuFloat,
                  PD_TensorMutableDataFloat, PD_TensorDataFloat);
  ExpectRoundTrip(1, PD_TensorCopyFromCpuInt32, PD_TensorCopyToCpuInt32,
                  PD_TensorMutableDataInt32, PD_TensorDataInt32);
  ExpectRoundTrip(2, PD_TensorCopyFromCpuInt64, PD_TensorCopyToCpuInt64,
                  PD_TensorMutableDataInt64, PD_TensorDataInt64);
  ExpectRoundTrip(3, PD_TensorCopyFromCpuUint8, PD_TensorCopyToCpuUint8,
                  PD_TensorMutableDataUint8, PD_TensorDataUint8);
  ExpectRoundTrip(4, PD_TensorCopyFromCpuInt8, PD_TensorCopyToCpuInt8,
                  PD_TensorMutableDataInt8, PD_TensorDataInt8);
}

TEST_F(PaddleCApi, DescribesItsPorts) {
  Open(DType::kInt64);
  EXPECT_EQ(PD_PredictorGetInputNum(predictor_), 1);
  EXPECT_EQ(PD_PredictorGetOutputNum(predictor_), 1);
  EXPECT_STREQ(PD_TensorGetName(y_), "y");
  PD_OneDimArrayCstr* names = PD_PredictorGetOutputNames(predictor_);
  EXPECT_THAT(Strings(names->data, names->data + names->size),
              ElementsAre("y"));
  PD_OneDimArrayCstrDestroy(names);
  PD_IOInfos* infos = PD_PredictorGetInputInfos(predictor_);
  ASSERT_EQ(infos->size, 1);
  const PD_IOInfo& info = *infos->io_info[0];
  EXPECT_STREQ(info.name->data, "x");
  EXPECT_EQ(info.name->size, 2);
  EXPECT_THAT(Ints(info.shape->data, info.shape->data + info.shape->size),
              ElementsAre(-1));
  EXPECT_EQ(info.dtype, PD_DATA_INT64);
  PD_IOInfosDestroy(infos);
  PD_IOInfosDestroy(nullptr);
  EXPECT_THAT(
      PD_GetVersion(),
      testing::MatchesRegex("version: 3\\.0\\.0\ncommit: .+\nbranch: .+\n"));
}

TEST_F(PaddleCApi, CopiesALod) {
  Open();
  PD_TwoDimArraySize* none = PD_TensorGetLod(x_);
  EXPECT_EQ(none->size, 0);
  EXPECT_EQ(none->data, nullptr);
  PD_TwoDimArraySizeDestroy(none);
  size_t offsets[] = {0, 1, 3};
  PD_OneDimArraySize level{3, offsets};
  PD_OneDimArraySize* levels[] = {&level};
  PD_TwoDimArraySize given{1, levels};
  PD_TensorSetLod(x_, &given);
  offsets[1] = 2;
  PD_TwoDimArraySize* lod = PD_TensorGetLod(x_);
  ASSERT_EQ(lod->size, 1);
  EXPECT_THAT(Ints(lod->data[0]->data, lod->data[0]->data + lod->data[0]->size),
              ElementsAre(0, 1, 3));
  PD_TwoDimArraySizeDestroy(lod);
}

TEST_F(PaddleCApi, AFailedSetterFailsTheRunAndHidesTheOldOutput) {
  Open();
  ASSERT_TRUE(RunOnOne(1));
  // The shape of one element is still there, but no longer the host's.
  Reshape(std::vector<int32_t>(20, 1));
  const float x = 2;
  PD_TensorCopyFromCpuFloat(x_, &x);
  EXPECT_FALSE(PD_PredictorRun(predictor_));
  EXPECT_FALSE(PD_PredictorRun(predictor_));
  EXPECT_THAT(PD_GetLastError(), HasSubstr("rank"));
  EXPECT_EQ(PD_TensorGetShape(y_), nullptr);
  EXPECT_EQ(PD_TensorDataFloat(y_, nullptr, nullptr), nullptr);
  EXPECT_EQ(PD_TensorGetDataType(y_), PD_DATA_UNK);

  ASSERT_TRUE(RunOnOne(3));
  EXPECT_EQ(*PD_TensorDataFloat(y_, nullptr, nullptr), 3);
  PD_TensorCopyFromCpuFloat(x_, nullptr);
  EXPECT_FALSE(PD_PredictorRun(predictor_));
  EXPECT_THAT(PD_GetLastError(), HasSubstr("null"));
}

TEST_F(PaddleCApi, ACopyOfTheWrongTypeLeavesNothingThatLooksRight) {
  Open(DType::kInt64);
  Reshape({1});
  *PD_TensorMutableDataInt64(x_, PD_PLACE_CPU) = 1;
  ASSERT_TRUE(PD_PredictorRun(predictor_));
  float y[3] = {};
  PD_TensorCopyToCpuFloat(y_, y);
  EXPECT_THAT(y, ElementsAre(testing::IsNan(), testing::IsNan(), 0));
  EXPECT_THAT(PD_GetLastError(), HasSubstr("is int64, not float32"));
}

TEST_F(PaddleCApi, NullsAndDeadHandlesOnlyFail) {
  Open();
  EXPECT_EQ(PD_PredictorGetInputHandle(predictor_, "z"), nullptr);
  EXPECT_THAT(PD_GetLastError(), HasSubstr("no input 'z'"));
  EXPECT_EQ(PD_PredictorGetInputHandle(predictor_, nullptr), nullptr);
  EXPECT_EQ(PD_PredictorCreate(nullptr), nullptr);
  EXPECT_FALSE(PD_PredictorRun(nullptr));
  EXPECT_FALSE(PD_ConfigIrOptim(nullptr));
  PD_ConfigEnableMKLDNN(nullptr);
  PD_TensorReshape(nullptr, 0, nullptr);

  PD_Predictor* clone = PD_PredictorClone(predictor_);
  PD_PredictorDestroy(std::exchange(predictor_, clone));
  EXPECT_EQ(PD_TensorGetShape(x_), nullptr);
  EXPECT_THAT(PD_GetLastError(), HasSubstr("destroyed"));
  PD_TensorDestroy(std::exchange(x_, PD_PredictorGetInputHandle(clone, "x")));
  EXPECT_TRUE(RunOnOne(1));
}

TEST_F(PaddleCApi, AFailedSettingFailsTheCreation) {
  Open();
  PD_ConfigEnableCustomDevice(c_config_, "npu", 0);
  PD_ConfigEnableMKLDNN(c_config_);
  PD_PredictorRun(nullptr);
  EXPECT_EQ(PD_PredictorCreate(c_config_), nullptr);
  EXPECT_THAT(PD_GetLastError(), HasSubstr("no back end for npu"));
}

TEST_F(PaddleCApi, TakesAModelFromMemory) {
  Open();
  const std::string program = ReadFile(config_.prog_file());
  PD_ConfigSetModelBuffer(c_config_, program.data(), program.size(), nullptr,
                          0);
  EXPECT_TRUE(PD_ConfigModelFromMemory(c_config_));
  PD_PredictorDestroy(std::exchange(predictor_, PD_PredictorCreate(c_config_)));
  EXPECT_EQ(PD_PredictorGetInputNum(predictor_), 1) << PD_GetLastError();
  PD_ConfigSetInvalid(c_config_);
  EXPECT_FALSE(PD_ConfigIsValid(c_config_));
  EXPECT_EQ(PD_PredictorCreate(c_config_), nullptr);
}

TEST_F(PaddleCApi, EachSwitchShowsInItsOwnGetter) {
  using Switch = std::pair<void (*)(PD_Config*), PD_Bool (*)(PD_Config*)>;
  const std::vector<Switch> switches = {
      {PD_ConfigDisableFCPadding, PD_ConfigUseFcPadding},
      {PD_ConfigDisableGlogInfo, PD_ConfigGlogInfoDisabled},
      {PD_ConfigEnableONNXRuntime, PD_ConfigONNXRuntimeEnabled},
      {PD_ConfigEnableCudnn, PD_ConfigCudnnEnabled},
      {PD_ConfigEnableVarseqlen, PD_ConfigTensorRtOssEnabled},
      {PD_ConfigEnableMKLDNN, PD_ConfigMkldnnEnabled},
      {PD_ConfigEnableMkldnnQuantizer, PD_ConfigMkldnnQuantizerEnabled},
      {PD_ConfigEnableMkldnnBfloat16, PD_ConfigMkldnnBfloat16Enabled},
      {PD_ConfigEnableMkldnnInt8, PD_ConfigMkldnnInt8Enabled},
      {PD_ConfigEnableGpuMultiStream, PD_ConfigThreadLocalStreamEnabled},
      {PD_ConfigEnableProfile, PD_ConfigProfileEnabled},
      {[](PD_Config* c) { PD_ConfigSwitchIrOptim(c, FALSE); },
       PD_ConfigIrOptim},
      {[](PD_Config* c) { PD_ConfigEnableMemoryOptim(c, TRUE); },
       PD_ConfigMemoryOptimEnabled},
      {[](PD_Config* c) { PD_ConfigEnableNewIR(c, TRUE); },
       PD_ConfigNewIREnabled},
      {[](PD_Config* c) { PD_ConfigEnableNewExecutor(c, TRUE); },
       PD_ConfigNewExecutorEnabled},
      {[](PD_Config* c) { PD_ConfigEnableUseGpu(c, 50, 1, PD_PRECISION_HALF); },
       PD_ConfigUseGpu},
      // PaddleSharp gives this count whatever the arrays hold.
      {[](PD_Config* c) {
         PD_ConfigSetTrtDynamicShapeInfo(c, 10, nullptr, nullptr, nullptr,
                                         nullptr, nullptr, FALSE);
       },
       PD_ConfigTensorRtDynamicShapeEnabled},
      {[](PD_Config* c) { PD_ConfigCollectShapeRangeInfo(c, "shapes"); },
       PD_ConfigShapeRangeInfoCollected}};
  for (const auto& [flip, get] : switches) {
    const PD_Bool before = get(c_config_);
    flip(c_config_);
    EXPECT_EQ(get(c_config_), 1 - before);
  }
  EXPECT_EQ(PD_ConfigGpuDeviceId(c_config_), 1);
  EXPECT_EQ(PD_ConfigMemoryPoolInitSizeMb(c_config_), 50);
  const char* path = PD_ConfigShapeRangeInfoPath(c_config_);
  EXPECT_STREQ(path, "shapes");
  std::free(const_cast<char*>(path));

  PD_ConfigAppendPass(c_config_, "a");
  PD_ConfigAppendPass(c_config_, "b");
  PD_ConfigInsertPass(c_config_, 0, "c");
  PD_ConfigDeletePass(c_config_, "a");
  PD_OneDimArrayCstr* passes = PD_ConfigAllPasses(c_config_);
  EXPECT_THAT(Strings(passes->data, passes->data + passes->size),
              ElementsAre("c", "b"));
  PD_OneDimArrayCstrDestroy(passes);
  PD_Cstr* summary = PD_ConfigSummary(c_config_);
  EXPECT_THAT(summary->data, HasSubstr("cuda:1"));
  PD_CstrDestroy(summary);
}

}  // namespace
}  // namespace paddle_ops
