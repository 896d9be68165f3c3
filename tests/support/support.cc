#include "tests/support/support.h"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

Strings Split(const std::string& text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

SlotMap Slots(const std::string& text) {
  SlotMap slots;
  for (const std::string& slot : Split(text, ' '))
    slots[Split(slot, '=')[0]] = Split(Split(slot, '=')[1], ',');
  return slots;
}

}  // namespace

OpDesc Op(const std::string& type, const std::string& inputs,
          const std::string& outputs, AttrMap attrs) {
  return {type, Slots(inputs), Slots(outputs), std::move(attrs)};
}
OpDesc Fill(const std::string& name, double value, DType dtype) {
  return Op("fill_constant", "", "Out=" + name,
            {{"shape", Ints{1}}, {"value", value}, {"dtype", dtype}});
}
OpDesc If(const std::string& condition, int block) {
  return Op(
      "conditional_block", "Cond=" + condition, "",
      {{"sub_block", Attribute::Block(block)}, {"is_scalar_condition", true}});
}
OpDesc While(const std::string& condition, int block) {
  return Op("while", "Condition=" + condition, "",
            {{"sub_block", Attribute::Block(block)}});
}
OpDesc Go(int block) {
  return Op("go", "", "", {{"sub_block", Attribute::Block(block)}});
}
OpDesc MakeChannel(const std::string& name, int capacity, VarKind kind) {
  return Op("channel_create", "", "Out=" + name,
            {{"data_type", static_cast<int>(kind)}, {"capacity", capacity}});
}
OpDesc Send(const std::string& channel, const std::string& value) {
  return Op("channel_send", "Channel=" + channel + " X=" + value, "");
}
OpDesc Receive(const std::string& channel, const std::string& value) {
  return Op("channel_recv", "Channel=" + channel, "Out=" + value);
}

Program MainBlock(std::vector<OpDesc> ops) {
  Program program;
  program.blocks[0].ops = std::move(ops);
  return program;
}

Model WithPorts(Program program, const std::string& feeds,
                const std::string& fetches, ParameterMap parameters) {
  auto& ops = program.blocks[0].ops;
  int column = 0;
  for (const std::string& name : Split(feeds, ','))
    ops.insert(ops.begin(), Op("feed", "", "Out=" + name, {{"col", column++}}));
  for (const std::string& name : Split(fetches, ','))
    ops.push_back(Op("fetch", "X=" + name, ""));
  for (const auto& [name, value] : parameters)
    program.blocks[0].vars.push_back(
        {.name = name, .kind = value.kind(), .persistable = true});
  return {std::move(program), std::move(parameters)};
}

Tensor Floats(const Shape& shape, const std::vector<float>& values) {
  return Tensor::Of(shape, values);
}
Tensor Longs(const Shape& shape, const Ints& values) {
  return Tensor::Of(shape, values);
}
Tensor Bool(bool value) { return Tensor::Of<bool>({1}, {value}); }
Tensor WithLod(Tensor tensor, Lod lod) {
  tensor.set_lod(std::move(lod));
  return tensor;
}

Tensor RandomFloats(const Shape& shape, std::mt19937& random) {
  Tensor tensor(DType::kFloat32, shape);
  for (float& value : std::span(tensor.mutable_data<float>(), tensor.numel()))
    value = static_cast<float>(random() % 4096) / 2048 - 1;
  return tensor;
}

Reals ValuesOf(Scope& scope, const std::string& name) {
  return scope.Get(name).Get<Tensor>().ToVector<double>();
}

testing::AssertionResult Matches(const Tensor& got, const Tensor& want,
                                 double tolerance) {
  if (got.dtype() != want.dtype() || got.shape() != want.shape() ||
      got.lod() != want.lod()) {
    return testing::AssertionFailure()
           << StrCat("got ", got, " with LoD ", got.lod(), ", want ", want,
                     " with LoD ", want.lod());
  }
  if (tolerance == 0 && !IsFloat(got.dtype()) &&
      got.ToVector<int64_t>() != want.ToVector<int64_t>()) {
    return testing::AssertionFailure()
           << StrCat("got ", got.ToVector<int64_t>(), ", want ",
                     want.ToVector<int64_t>());
  }
  const Reals a = got.ToVector<double>();
  const Reals b = want.ToVector<double>();
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i])) ||
        (std::isfinite(b[i]) &&
         std::abs(a[i] - b[i]) <= tolerance * (1 + std::abs(b[i]))))
      continue;
    return testing::AssertionFailure()
           << StrCat("element ", i, " of ", got, " is ", a[i], ", not ", b[i]);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Throws(FunctionRef<void()> action,
                                const Strings& message_parts,
                                std::optional<ErrorCode> code) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (code && error.code() != *code)
      return testing::AssertionFailure()
             << "code " << static_cast<int>(error.code()) << ": " << message;
    for (const std::string& part : message_parts) {
      if (message.find(part) == std::string::npos)
        return testing::AssertionFailure()
               << "no \"" << part << "\" in: " << message;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

std::map<std::string, int64_t> CountSteps(Predictor& predictor) {
  Profiler profiler;
  predictor.Run({.profiler = &profiler});
  std::map<std::string, int64_t> counts;
  for (const Profiler::Row& row : profiler.Summary()) {
    if (row.category == Profiler::Category::kOperator)
      counts[row.name] = row.calls;
  }
  return counts;
}

int CountBanded(Predictor& predictor) {
  Profiler profiler;
  predictor.Run({.profiler = &profiler});
  int count = 0;
  for (const Profiler::Event& event : profiler.tracks()[0].events())
    count += event.detail.ends_with("in bands") ? 1 : 0;
  return count;
}

TempFolder::TempFolder() {
  std::random_device random;
  path_ = std::filesystem::temp_directory_path() /
          StrCat("paddle-ops-test-", random(), random());
  Require(std::filesystem::create_directory(path_),
          "cannot make a temporary folder");
  std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
}

TempFolder::~TempFolder() { std::filesystem::remove_all(path_); }

std::filesystem::path SourcePath(const std::string& name) {
#ifdef _WIN32
  // The narrow environment has lost whatever the code page lacks.
  const wchar_t* moved = _wgetenv(L"PADDLE_OPS_SOURCE_DIR");
#else
  const char* moved = std::getenv("PADDLE_OPS_SOURCE_DIR");
#endif
  return (moved != nullptr ? std::filesystem::path(moved)
                           : PADDLE_OPS_SOURCE_DIR) /
         name;
}

std::string ReadFile(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf())
      .str();
}

void WriteFile(const std::filesystem::path& path, const std::string& contents) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
}

void SharedFilesTest::Need(const char* folder) {
  if (std::filesystem::exists(SharedPath(folder))) return;
  ASSERT_EQ(std::getenv("PADDLE_OPS_REQUIRE_SHARED"), nullptr)
      << "../shared is absent";
  std::cout << "Skipped: this test reads the shared " << folder
            << ", which are absent\n";
  GTEST_SKIP();
}

}  // namespace paddle_ops
