#include "paddle_ops/platform/dtype.h"

#include <utility>

namespace paddle_ops {
namespace {

constexpr std::pair<DType, std::string_view> kNames[] = {
    {DType::kBool, "bool"},           {DType::kInt8, "int8"},
    {DType::kUInt8, "uint8"},         {DType::kInt16, "int16"},
    {DType::kInt32, "int32"},         {DType::kInt64, "int64"},
    {DType::kFloat16, "float16"},     {DType::kFloat32, "float32"},
    {DType::kFloat64, "float64"},     {DType::kBFloat16, "bfloat16"},
    {DType::kComplex64, "complex64"}, {DType::kComplex128, "complex128"},
};

constexpr std::pair<int64_t, std::string_view> kUnsupportedNames[] = {
    {29, "pstring"},
    {32, "float8_e4m3fn"},
    {33, "float8_e5m2"},
};

}  // namespace

std::string_view DTypeName(DType dtype) {
  for (const auto& [known, name] : kNames) {
    if (known == dtype) return name;
  }
  return "undefined";
}

std::optional<DType> DTypeFromName(std::string_view name) {
  for (const auto& [dtype, known] : kNames) {
    if (known == name) return dtype;
  }
  return std::nullopt;
}

DType DTypeFromNumber(int64_t number) {
  for (const auto& entry : kNames) {
    if (static_cast<int64_t>(entry.first) == number) return entry.first;
  }
  for (const auto& [known, name] : kUnsupportedNames) {
    if (known == number) {
      Fail(ErrorCode::kUnsupported, "dtype ", name, " is not supported");
    }
  }
  Fail(ErrorCode::kUnsupported, number, " is not the number of a dtype");
}

}  // namespace paddle_ops
