#include "paddle_ops/platform/files.h"

#include <filesystem>
#include <string>

#include "paddle_ops/framework/api/c_api.h"
#include "paddle_ops/framework/io/file.h"
#include "paddle_ops/framework/io/parameters.h"
#include "paddle_ops/platform/path.h"
#include "tests/support/command.h"
#include "tools/runner/system.h"

namespace paddle_ops {

namespace {

namespace fs = std::filesystem;

// The last character is outside every code page, and takes two UTF-16 units.
constexpr const char* kName = "模型 é\xF0\x9F\x98\x80";

Model AddsAWeight() {
  return WithPorts(MainBlock({Op("elementwise_add", "X=x Y=w", "Out=y")}), "x",
                   "y", {{"w", Floats({2}, {10, 20})}});
}

class InAChineseFolder : public testing::Test {
 protected:
  InAChineseFolder() {
    fs::create_directory(folder_);
    SaveModel(AddsAWeight(), folder_ / "model.pdmodel");
    SaveNpy(Floats({2}, {1, 2}), folder_ / "x.npy");
  }

  TempFolder temporary_;
  const fs::path folder_ = temporary_.path() / PathOf(kName);
  const std::string text_ = StrCat(folder_);
};

TEST_F(InAChineseFolder, TheSystemSeesTheSameName) {
  EXPECT_TRUE(fs::directory_iterator(temporary_.path())
                  ->path()
                  .filename()
                  .u32string() == U"模型 é\U0001F600");
}

TEST_F(InAChineseFolder, TheCApiLoadsAndItsErrorsNameTheFolder) {
  PaddleOpsPredictor* predictor = nullptr;
  ASSERT_EQ(PaddleOpsLoad(text_.c_str(), nullptr, &predictor), kPaddleOpsOk);
  PaddleOpsDestroy(predictor);
  EXPECT_EQ(PaddleOpsLoad((text_ + "/none").c_str(), nullptr, &predictor),
            kPaddleOpsNotFound);
  EXPECT_THAT(PaddleOpsLastError(), testing::HasSubstr(kName));
}

TEST_F(InAChineseFolder, TheRunnerReadsAndReplacesItsOutputs) {
  for (int round = 0; round < 2; ++round) {
    const CommandResult result = Runner({"run", text_, "x=" + text_ + "/x.npy",
                                         "--output_dir=" + text_ + "/输出"});
    ASSERT_EQ(result.status, 0) << result.error;
    EXPECT_TRUE(Matches(LoadNpy(folder_ / PathOf("输出/0.npy")),
                        Floats({2}, {11, 22})));
  }
  EXPECT_TRUE(Refuses({"run", text_ + "/none"}, {kName}));
}

TEST_F(InAChineseFolder, ASourceIsNotOverwritten) {
  Model model = LoadModel(folder_);
  model.parameters["w"] = Floats({2}, {0, 0});
  EXPECT_TRUE(
      Throws([&] { SaveModel(model, folder_ / "model.pdmodel"); }, {kName}));
}

TEST_F(InAChineseFolder, AFileChangesOnlyAtTheCommitAndNothingIsLeft) {
  const fs::path file = folder_ / "new" / "file";
  WriteFile(file, "old");
  AtomicFileWriter(file).Write("abandoned");
  AtomicFileWriter writer(file);
  writer.Write("a\nb\r\n\x1a");
  writer.Close();
  EXPECT_EQ(ReadFile(file), "old");
  writer.Commit();
  EXPECT_EQ(ReadFile(file), "a\nb\r\n\x1a");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_ / "new"), {}), 1);
  EXPECT_TRUE(Throws([&] { AtomicFileWriter(folder_ / "none" / "file"); },
                     {kName, "No such file"}));
}

TEST_F(InAChineseFolder, ARealPathMayEndInWhatIsMissing) {
  std::error_code error;
  const fs::path real = RealPath(folder_ / "." / "x.npy", error);
  EXPECT_TRUE(fs::equivalent(real, folder_ / "x.npy"));
  EXPECT_EQ(RealPathOfAny(folder_ / "a" / "b", error),
            real.parent_path() / "a" / "b");
  EXPECT_FALSE(error);
  RealPath(folder_ / "a", error);
  EXPECT_EQ(error, std::errc::no_such_file_or_directory);
}

TEST_F(InAChineseFolder, OneLockHoldsItAtATime) {
  {
    const runner::FolderLock first(folder_, false);
    EXPECT_TRUE(first.is_held());
    EXPECT_FALSE(runner::FolderLock(folder_, false).is_held());
  }
  EXPECT_TRUE(runner::FolderLock(folder_, false).is_held());
}

TEST(ParameterNames, NoneLeadsOutOfTheFolder) {
  Strings names = {"/w", "../w", "a/../../w"};
#ifdef _WIN32
  names.insert(names.end(), {"C:w", R"(C:\w)", R"(\w)", R"(..\w)"});
#endif
  for (const std::string& name : names)
    EXPECT_TRUE(Throws([&] { ParameterPath("model", name); }, {"outside"}))
        << name;
}

}  // namespace

}  // namespace paddle_ops
