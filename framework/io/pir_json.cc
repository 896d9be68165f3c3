#include "paddle_ops/framework/io/pir_json.h"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "paddle_ops/framework/io/complex_values.h"

namespace paddle_ops::pir {
namespace {

DType ReadElementType(const Json& type) {
  using enum DType;
  static constexpr std::array<std::pair<std::string_view, DType>, 13> kTypes = {
      {{"t_bool", kBool},
       {"t_i8", kInt8},
       {"t_ui8", kUInt8},
       {"t_i16", kInt16},
       {"t_i32", kInt32},
       {"t_i64", kInt64},
       {"t_index", kInt64},
       {"t_f16", kFloat16},
       {"t_bf16", kBFloat16},
       {"t_f32", kFloat32},
       {"t_f64", kFloat64},
       {"t_c64", kComplex64},
       {"t_c128", kComplex128}}};
  for (const auto& [name, dtype] : kTypes) {
    if (name == KindOf(type)) return dtype;
  }
  return kUndefined;
}

Ints ReadIntegers(const Json& list) {
  Ints values;
  for (const Json& item : list.get_ref<const Json::array_t&>())
    values.push_back(ReadInteger(item));
  return values;
}

Attribute ReadNumber(const Json& number) {
  if (number.is_boolean()) return number.get<bool>();
  if (number.is_number_integer()) return number.get<int64_t>();
  return number.get<double>();
}

bool IsComplexList(const Json& value) {
  if (KindOf(value) != "a_array" || value.at("D").empty()) return false;
  const std::string_view kind = KindOf(value.at("D").at(0));
  return kind == "a_c64" || kind == "a_c128";
}

std::optional<Attribute> ReadValue(const Json& value, bool in_array) {
  const std::string_view kind = KindOf(value);
  if (value.contains("VD")) {
    const auto text = value.at("VD").get<std::string>();
    return text == "NaN" ? std::numeric_limits<double>::quiet_NaN()
                         : (text == "INF" ? 1 : -1) *
                               std::numeric_limits<double>::infinity();
  }
  if (!value.contains("D")) return std::nullopt;
  const Json& data = value.at("D");
  if (kind == "a_bool" || kind == "a_i32" || kind == "a_i64" ||
      kind == "a_index")
    return ReadNumber(data);
  if (kind == "a_f32") return data.get<float>();
  if (kind == "a_f64") return data.get<double>();
  if (kind == "a_str" || kind == "a_tensorname" || kind == "a_layout")
    return data.get<std::string>();
  if (kind == "a_intarray") return ReadIntegers(data);
  if (kind == "a_scalar" && data.size() == 2) return ReadNumber(data.at(1));
  if (kind == "a_dtype") {
    const auto name = data.get<std::string>();
    if (name.starts_with("Undefined")) return DType::kUndefined;
    if (const std::optional<DType> dtype = DTypeFromName(name)) return *dtype;
    Fail(ErrorCode::kUnsupported, "dtype ", name, " is not supported");
  }
  if (kind == "a_c64" || kind == "a_c128" || kind == "a_scalar")
    Fail(ErrorCode::kUnsupported, "complex attributes are not supported");
  if (kind != "a_array" || in_array) return std::nullopt;
  Attribute list;
  for (const Json& item : data) {
    const std::optional<Attribute> member = ReadValue(item, true);
    if (!member) return std::nullopt;
    list.ints.insert(list.ints.end(), member->ints.begin(), member->ints.end());
    list.reals.insert(list.reals.end(), member->reals.begin(),
                      member->reals.end());
    list.strings.insert(list.strings.end(), member->strings.begin(),
                        member->strings.end());
  }
  Require(list.ints.empty() || list.reals.empty(),
          "an array attribute mixes integers and reals");
  list.type = !list.strings.empty() ? AttrType::kStrings
              : !list.reals.empty() ? AttrType::kDoubles
                                    : AttrType::kLongs;
  return list;
}

}  // namespace

std::string_view KindOf(const Json& object) {
  const std::string_view tag = object.at("#").get_ref<const std::string&>();
  return tag.substr(tag.find('.') + 1);
}

VarDesc ReadType(const Json& type) {
  const std::string_view kind = KindOf(type);
  VarDesc var{.kind = VarKind::kRaw};
  if (kind == "t_dtensor") var.kind = VarKind::kTensor;
  if (kind == "t_selected_rows") var.kind = VarKind::kSelectedRows;
  if (kind == "t_dense_tensor_array") var.kind = VarKind::kTensorArray;
  if (var.kind == VarKind::kRaw) return var;
  var.dtype = ReadElementType(type.at("D").at(0));
  var.dims = ReadIntegers(type.at("D").at(1));
  return var;
}

AttrMap ReadAttributes(const Json& op) {
  AttrMap attrs;
  if (!op.contains("A")) return attrs;
  for (const Json& attr : op.at("A")) {
    const auto& name = attr.at("N").get_ref<const std::string&>();
    if (name == "struct_name" || name == "op_role" || name == "op_callstack")
      continue;
    if (name == "values" && IsComplexList(attr.at("AT"))) {
      Reals parts;
      for (const Json& item : attr.at("AT").at("D"))
        parts.insert(parts.end(), {item.at("D").at(0).get<double>(),
                                   item.at("D").at(1).get<double>()});
      attrs[kComplexParts] = std::move(parts);
    } else if (std::optional<Attribute> value =
                   ReadValue(attr.at("AT"), false)) {
      attrs[name] = std::move(*value);
    }
  }
  return attrs;
}

bool StopsGradient(const Json& op) {
  for (const Json& attr : op.value("OA", Json::array())) {
    if (attr.at("N") == "stop_gradient")
      return attr.at("AT").at("D").at(0).at("D") == true;
  }
  return false;
}

int64_t ReadInteger(const Json& number) {
  Require(number.is_number_integer(),
          "its JSON is damaged: an integer is expected");
  return number.get<int64_t>();
}

int64_t IdOf(const Json& value) { return ReadInteger(value.at("%")); }

const Json& ListAt(const Json& object, const char* key) {
  static const Json none = Json::array();
  return object.contains(key) ? object.at(key) : none;
}

const Json& BlockOf(const Json& region) {
  static const Json none = Json::object();
  return region.at("blocks").empty() ? none : region.at("blocks").at(0);
}

}  // namespace paddle_ops::pir
