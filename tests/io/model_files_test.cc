#include <filesystem>
#include <map>
#include <string>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

using namespace std::string_literals;

Model Adder(const Tensor& weight = Floats({2}, {1, 2})) {
  Model model =
      WithPorts(MainBlock({Op("elementwise_add", "X=x Y=w", "Out=y")}), "x",
                "y", {{"w", weight}});
  model.program.blocks[0].vars[0].dtype = weight.dtype();
  model.program.blocks[0].vars[0].dims = Ints{weight.numel()};
  return model;
}

class ModelFiles : public testing::Test {
 protected:
  ModelFiles() {
    const TempFolder original;
    SaveModel(Adder(), original / "a.pdmodel");
    SaveModel(Adder(), original / "a.pbtxt");
    program_ = ReadFile(original / "a.pdmodel");
    text_ = ReadFile(original / "a.pbtxt");
    parameters_ = ReadFile(original / "a.pdiparams");
  }
  void Write(const std::map<std::string, std::string>& files) {
    for (const auto& [name, contents] : files)
      WriteFile(folder_ / name, contents);
  }
  void ExpectRuns(const std::string& name) {
    Predictor predictor = Predictor::Load(folder_ / name);
    predictor.SetInput("x", Floats({2}, {10, 20}));
    predictor.Run();
    EXPECT_TRUE(Matches(predictor.Output(0), Floats({2}, {11, 22}))) << name;
  }
  testing::AssertionResult Refused(const std::string& name,
                                   const Strings& parts) {
    return Throws([&] { Predictor::Load(folder_ / name); }, parts);
  }

  TempFolder folder_;
  std::string program_;
  std::string text_;
  std::string parameters_;
};

TEST_F(ModelFiles, AreFoundTheWayPeopleHaveThem) {
  Write({{"文字 识别/inference.pdmodel", program_},
         {"文字 识别/inference.pdiparams", parameters_},
         {"文字 识别/._inference.pdmodel", "junk"},
         {"文字 识别/inference.pdiparams.info", "junk"},
         {"文字 识别/inference.yml", "a: 1"},
         {"文字 识别/config.json", "{}"},
         {"odd.json", "{}"},
         {"odd/model.pdmodel", program_},
         {"odd/params.pdiparams", parameters_},
         {"bare/model", program_},
         {"bare/params", parameters_},
         {"fluid/__model__", program_},
         {"fluid/w", parameters_},
         {"text/a.pbtxt", text_},
         {"text/a.pdiparams", parameters_}});
  for (const char* name :
       {"文字 识别", "文字 识别/inference", "文字 识别/inference.pdmodel",
        "文字 识别/inference.pdiparams", "odd", "odd/params.pdiparams", "bare",
        "bare/params", "fluid", "fluid/__model__", "text/"})
    ExpectRuns(name);
}

TEST_F(ModelFiles, SeveralInOneFolderAreListed) {
  Write({{"two/det.pdmodel", program_}, {"two/rec.pdmodel", program_}});
  EXPECT_TRUE(Refused("two", {"several", "det.pdmodel, rec.pdmodel"}));
  EXPECT_TRUE(Refused("two/det", {"det.pdiparams"}));
  EXPECT_TRUE(Refused("three", {"there is no file", "three"}));
}

TEST_F(ModelFiles, PaddlesOptimisedCopyIsPassedOver) {
  Write({{"left/net.pdmodel", program_},
         {"left/net.pdiparams", parameters_},
         {"left/_optimized.json", "{}"},
         {"left/_optimized.pdiparams", "x"},
         {"alone/_optimized.pdmodel", program_},
         {"alone/_optimized.pdiparams", parameters_}});
  ExpectRuns("left");
  ExpectRuns("alone");
}

TEST_F(ModelFiles, ABadBufferIsNamed) {
  EXPECT_TRUE(Throws([&] { ParseModel(parameters_, program_); },
                     {"the program buffer"}));
  EXPECT_TRUE(Throws([&] { ParseModel(program_, parameters_.substr(1)); },
                     {"the parameter buffer"}));
}

TEST_F(ModelFiles, LookalikesAreNamed) {
  Write({{"lfs/a.pdmodel", program_},
         {"lfs/a.pdiparams", "version https://git-lfs.github.com/spec/v1\n"},
         {"tar/a.tar", std::string(257, 'a') + "ustar  "},
         {"a.pdparams", "\x80\x04"},
         {"b.nb", "\2\0v2"s},
         {"c.onnx", "\x08\x07"},
         {"old/__model__", "\x80\x02}q"}});
  EXPECT_TRUE(Refused("lfs", {"Git LFS", "git lfs pull"}));
  EXPECT_TRUE(Refused("tar", {"unpack"}));
  EXPECT_TRUE(Refused("a", {"checkpoint", "export"}));
  EXPECT_TRUE(Refused("b.nb", {"Paddle Lite"}));
  EXPECT_TRUE(Refused("c.onnx", {"ONNX"}));
  EXPECT_TRUE(Refused("old", {"pickle"}));
}

TEST_F(ModelFiles, AProgramPastTheLimitIsRefused) {
  Write({{"huge.pdmodel", program_}});
  std::filesystem::resize_file(folder_ / "huge.pdmodel", uint64_t{3} << 30);
  EXPECT_TRUE(Refused("huge.pdmodel", {"limit of 2 GB"}));
}

TEST_F(ModelFiles, EveryCutIsAnError) {
  for (size_t size = 0; size < parameters_.size(); ++size) {
    Write({{"a.pdmodel", program_},
           {"a.pdiparams", parameters_.substr(0, size)}});
    EXPECT_TRUE(Refused("a", {"a.pdiparams"})) << size;
  }
  // The last field is the version, which old programs lack.
  for (size_t size = 0; size + 8 < program_.size(); ++size) {
    Write({{"a.pdmodel", program_.substr(0, size)},
           {"a.pdiparams", parameters_}});
    EXPECT_TRUE(Refused("a", {"a.pdmodel"})) << size;
  }
}

TEST_F(ModelFiles, ParametersOfAnotherModelAreRefused) {
  SaveModel(Adder(Floats({3}, {1, 2, 3})), folder_ / "a.pdmodel");
  Write({{"a.pdmodel", program_},
         {"b.pdmodel", program_},
         {"b.pdiparams", parameters_ + parameters_}});
  EXPECT_TRUE(Refused("a", {"'w'", "float32[3]", "another model"}));
  EXPECT_TRUE(Refused("b", {"another model"}));
}

TEST_F(ModelFiles, TextIsReadAsWindowsSavesIt) {
  std::string crlf;
  for (const char c : text_) crlf += c == '\n' ? "\r\n" : std::string(1, c);
  std::string utf16 = "\xFF\xFE";
  for (const char c : crlf) utf16 += {c, '\0'};
  std::string bare = "# A comment.\r" + crlf;
  std::erase(bare, '\n');
  for (const std::string& contents :
       {crlf, "\xEF\xBB\xBF" + crlf, utf16, bare}) {
    Write({{"a.pbtxt", contents}, {"a.pdiparams", parameters_}});
    ExpectRuns("a");
  }
}

TEST_F(ModelFiles, AFailedSaveLeavesTheOldFiles) {
  SaveModel(Adder(), folder_ / "a.pdmodel");
  EXPECT_THROW(SaveModel({Adder().program}, folder_ / "a.pdmodel"), Error);
  ExpectRuns("a");
  EXPECT_EQ(
      std::distance(std::filesystem::directory_iterator(folder_.path()), {}),
      2);
}

TEST_F(ModelFiles, ASaveNeverChangesWhatTheModelCameFrom) {
  Write({{"a.pdmodel", program_}, {"a.pdiparams", parameters_}});
  Model model = LoadModel(folder_ / "a");
  SaveModel(model, folder_ / "a.pbtxt");
  model.parameters["w"] = Floats({2}, {0, 0});
  for (const char* name : {"a.pdmodel", "./a.pbtxt"})
    EXPECT_TRUE(Throws([&] { SaveModel(model, folder_ / name); },
                       {"a.pdiparams", "loaded from"}));
  ExpectRuns("a");

  std::filesystem::rename(folder_ / "a.pdiparams", folder_ / "params");
  model.sources = LoadModel(folder_ / "a").sources;
  EXPECT_TRUE(Throws([&] { SaveModel(model, folder_ / "a.pbtxt"); }, {"hide"}));
  ExpectRuns("a");
}

TEST_F(ModelFiles, AReplacedFileKeepsItsMode) {
  Write({{"a.pdmodel", "old"}, {"a.pdiparams", "old"}});
  const std::map<std::string, std::filesystem::perms> modes = {
      {"a.pdmodel", std::filesystem::perms{0664}},
      {"a.pdiparams", std::filesystem::perms{0600}}};
  for (const auto& [name, mode] : modes)
    std::filesystem::permissions(folder_ / name, mode);
  SaveModel(Adder(), folder_ / "a.pdmodel");
  ExpectRuns("a");
  for (const auto& [name, mode] : modes)
    EXPECT_EQ(std::filesystem::status(folder_ / name).permissions(), mode);
}

TEST_F(ModelFiles, ALinkLeadsOnlyIntoTheFolderOrItsHubCache) {
  const std::string repository = "hub/models--someone--adder/";
  const std::string snapshot = repository + "snapshots/0123/inner/";
  for (const std::string& name :
       {snapshot, repository + "blobs", std::string("m/data"),
        std::string("hub/models--someone--other/blobs")})
    std::filesystem::create_directories(folder_ / name);
  const auto link = [&](const std::string& name, const std::string& target) {
    Write({{target, parameters_}});
    std::filesystem::remove(folder_ / name);
    std::filesystem::create_symlink(folder_ / target, folder_ / name);
  };
  Write({{"m/a.pdmodel", program_}, {snapshot + "a.pdmodel", program_}});
  link("m/a.pdiparams", "m/data/weights");
  ExpectRuns("m");
  link(snapshot + "a.pdiparams", repository + "blobs/4567");
  ExpectRuns(snapshot);
  link(snapshot + "a.pdiparams", "hub/models--someone--other/blobs/89");
  EXPECT_TRUE(Refused(snapshot, {"outside the model's folder"}));
  link("m/a.pdiparams", "elsewhere");
  EXPECT_TRUE(Refused("m", {"a.pdiparams", "outside the model's folder"}));
  EXPECT_EQ(LoadModel(folder_ / "m", folder_ / "elsewhere").parameters.size(),
            1);
  std::filesystem::rename(folder_ / "m/a.pdiparams", folder_ / "m/w");
  EXPECT_TRUE(Refused("m", {"m/w", "outside the model's folder"}));
}

}  // namespace
}  // namespace paddle_ops
