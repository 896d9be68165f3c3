#include "tests/operators/case_files.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <set>

#include "tests/operators/fixtures.h"

namespace paddle_ops {
namespace {

using Json = nlohmann::json;

// Four times what an elementwise kernel keeps on one thread.
constexpr int64_t kLargeCount = 1 << 16;

// Multiples of 1/64, which float16 holds exactly. tools/oracle/case_files.py
// gives the same ones: FNV-1a of the seed, and then SplitMix64.
Tensor SeededValues(const std::string& seed, const Shape& shape,
                    std::pair<double, double> range, DType dtype) {
  uint64_t state = 0xcbf29ce484222325;
  for (const unsigned char byte : seed) state = (state ^ byte) * 0x100000001b3;
  const int64_t low = std::llrint(range.first * 64);
  const uint64_t steps = std::llrint(range.second * 64) - low + 1;
  Tensor tensor(DType::kFloat32, shape);
  for (float& value : std::span(tensor.mutable_data<float>(), tensor.numel())) {
    uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    value = static_cast<float>(
                low + static_cast<int64_t>((mixed ^ (mixed >> 31)) % steps)) /
            64;
  }
  return tensor.Cast(dtype);
}

Json AsList(const Json& slot) {
  return slot.is_array() ? slot : Json::array({slot});
}

DType DTypeNamed(const std::string& name) {
  const std::optional<DType> dtype = DTypeFromName(name);
  Require(dtype.has_value(), "'", name, "' is not a dtype");
  return *dtype;
}

Tensor InDType(const Tensor& tensor, DType dtype) {
  Reals values = tensor.ToVector<double>();
  for (double& value : values)
    value = dtype == DType::kUInt8 ? std::abs(value) : value;
  return WithLod(Tensor::Of(tensor.shape(), values).Cast(dtype), tensor.lod());
}

TensorSlots ReadInputs(const Json& slots, DType varied, NamedCase& test) {
  TensorSlots inputs;
  for (const auto& slot : slots.items()) {
    std::vector<Tensor>& tensors = inputs[slot.key()];
    for (const Json& given : AsList(slot.value())) {
      Tensor tensor;
      if (given.contains("data")) {
        tensor = ReadTensor(given);
      } else {
        const auto range = given.value("range", std::pair(-1.0, 1.0));
        test.ranges[{slot.key(), tensors.size()}] = range;
        tensor =
            WithLod(SeededValues(
                        StrCat(test.name, "/", slot.key(), "/", tensors.size()),
                        Shape(given.at("shape").get<Ints>()), range,
                        DTypeNamed(given.value("dtype", "float32"))),
                    given.value("lod", Lod()));
      }
      tensors.push_back(given.value("varies", false) ? InDType(tensor, varied)
                                                     : tensor);
    }
  }
  return inputs;
}

// Paddle keeps a single real as a float.
Attribute ReadAttribute(const std::string& name, const Json& value,
                        bool is_from_paddle) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<int64_t>();
  const bool is_special = value == "inf" || value == "-inf" || value == "nan";
  if (value.is_string() && (!is_special || name == "str_value"))
    return value.get<std::string>();
  if (!value.is_array())
    return is_from_paddle ? Attribute(static_cast<float>(ReadReal(value)))
                          : Attribute(ReadReal(value));
  if (std::all_of(value.begin(), value.end(),
                  [](const Json& item) { return item.is_number_integer(); }))
    return value.get<Ints>();
  Reals reals;
  for (const Json& item : value) reals.push_back(ReadReal(item));
  return reals;
}

void ReadCase(const Json& given, NamedCase& test) {
  for (const auto& field : given.items()) {
    static const std::set<std::string> kKnown = {
        "type",    "attrs", "inputs",       "outputs",  "oracle",
        "release", "error", "float32_only", "can_grow", "answers"};
    Require(kKnown.contains(field.key()), "there is no field '", field.key(),
            "'");
  }
  OpCase base{.type = given.at("type"),
              .error = given.value("error", ""),
              .oracle = given.value("oracle", "worked examples"),
              .name = test.name};
  const bool is_from_paddle = base.oracle.starts_with("Paddle");
  const Ints release =
      given.value("release", is_from_paddle ? Ints{2, 6} : Ints{0, 0});
  base.program_version = release.at(0) * 1'000'000 + release.at(1) * 1'000;
  const Json attrs = given.value("attrs", Json::object());
  for (const auto& attr : attrs.items())
    base.attrs[attr.key()] =
        ReadAttribute(attr.key(), attr.value(), is_from_paddle);
  test.is_float32_only = given.value("float32_only", false);
  test.can_grow = given.value("can_grow", true);
  const Json inputs = given.value("inputs", Json::object());
  if (!base.error.empty()) {
    base.inputs = ReadInputs(inputs, DType::kFloat32, test);
    for (const std::string& slot : given.value("outputs", Strings{"Out"}))
      base.outputs[slot].push_back(Floats({1}, {0}));
    return test.variants.push_back(base);
  }
  Require(given.contains("answers"),
          "it has no answers; run: tools/oracle.sh 2.6.2 record_operators ",
          test.file);
  for (const auto& answer : given["answers"].items()) {
    OpCase variant = base;
    variant.inputs = ReadInputs(inputs, DTypeNamed(answer.key()), test);
    for (const auto& slot : answer.value().items()) {
      for (const Json& tensor : AsList(slot.value()))
        variant.outputs[slot.key()].push_back(ReadTensor(tensor));
    }
    test.variants.insert(
        answer.key() == "float32" ? test.variants.begin() : test.variants.end(),
        variant);
  }
  Require(!test.variants.empty(), "it has no answers");
}

std::vector<NamedCase> ReadFiles() {
  const std::filesystem::path root = SourcePath("tests/operators");
  std::set<std::filesystem::path> paths;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() == ".json") paths.insert(entry.path());
  }
  std::vector<NamedCase> cases;
  for (const std::filesystem::path& path : paths) {
    std::string name;
    try {
      const Json file = Json::parse(ReadFile(path));
      for (const auto& entry : file.items()) {
        name = entry.key();
        ReadCase(entry.value(), cases.emplace_back(NamedCase{
                                    name, path.lexically_relative(root)
                                              .replace_extension()
                                              .generic_string()}));
      }
    } catch (const std::exception& error) {
      Fail(ErrorCode::kBadFile, path.string(), name.empty() ? "" : ", case ",
           name, ": ", error.what());
    }
  }
  return cases;
}

Tensor Tiled(const Tensor& tensor, int axis, const Shape& shape) {
  Tensor tiled(tensor.dtype(), shape);
  const int64_t outer = shape.Product(0, axis);
  const size_t run = tensor.bytes() / outer;
  const size_t copies = tiled.bytes() / tensor.bytes();
  for (size_t i = 0; i < outer * copies; ++i)
    std::memcpy(static_cast<char*>(tiled.mutable_raw_data()) + i * run,
                static_cast<const char*>(tensor.raw_data()) + i / copies * run,
                run);
  return tiled;
}

// It stretches `largest` along the axis, and with `together` each other input
// that has the same extent there. -1 is the last axis.
OpCase Stretched(const NamedCase& test, const Tensor& largest, int axis,
                 bool together) {
  OpCase large = test.variants[0];
  for (const auto& [slot, tensors] : test.variants[0].inputs) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      const Tensor& given = tensors[i];
      if (&given != &largest &&
          (!together || given.rank() <= std::max(axis, 0) ||
           given.numel() == 0 || given.dim(axis) != largest.dim(axis)))
        continue;
      const int along = NormalizeAxis(axis, given.rank());
      Shape shape = given.shape();
      shape[along] *= kLargeCount / largest.numel() + 1;
      const auto range = test.ranges.find({slot, i});
      large.inputs[slot][i] =
          range == test.ranges.end()
              ? Tiled(given, along, shape)
              : SeededValues(StrCat(test.name, slot, i), shape, range->second,
                             given.dtype());
    }
  }
  return large;
}

}  // namespace

const std::vector<NamedCase>& NamedCases() {
  static const std::vector<NamedCase> cases = ReadFiles();
  return cases;
}

std::vector<OpCase> AllCases() {
  std::vector<OpCase> all;
  for (const NamedCase& test : NamedCases())
    all.insert(all.end(), test.variants.begin(), test.variants.end());
  return all;
}

std::optional<OpCase> Enlarged(const NamedCase& test) {
  const Tensor* largest = nullptr;
  for (const auto& [slot, tensors] : test.variants[0].inputs) {
    for (const Tensor& tensor : tensors) {
      if (largest == nullptr || tensor.numel() > largest->numel())
        largest = &tensor;
    }
  }
  for (const int axis : {0, 1, -1}) {
    if (largest == nullptr || largest->numel() == 0 ||
        largest->rank() <= std::max(axis, 0))
      continue;
    for (const bool together : {true, false}) {
      try {
        Options options{.threads = 1};
        options.memory_limit = 16 << 20;
        return WithOwnResults(Stretched(test, *largest, axis, together),
                              options);
      } catch (const Error&) {
        continue;
      }
    }
  }
  return std::nullopt;
}

}  // namespace paddle_ops
