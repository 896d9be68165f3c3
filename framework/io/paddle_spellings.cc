#include "paddle_ops/framework/io/paddle_spellings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/attribute_types.h"

namespace paddle_ops {
namespace {

// The attribute in which older releases list constants of this dtype.
std::pair<const char*, AttrType> TypedList(DType dtype) {
  if (dtype == DType::kBool) return {"bool_values", AttrType::kInts};
  if (dtype == DType::kInt64) return {"int64_values", AttrType::kLongs};
  if (dtype == DType::kFloat64) return {"fp64_values", AttrType::kDoubles};
  if (IsFloat(dtype)) return {"fp32_values", AttrType::kFloats};
  return {"int32_values", AttrType::kInts};
}

// Null if the attribute is absent, or is given as tensors.
const Attribute* ConstantOf(const OpDesc& op, std::string_view name) {
  const auto found = op.attrs.find(name);
  return found == op.attrs.end() || found->second.names_variables()
             ? nullptr
             : &found->second;
}

// Lets the operator give `dtype`, and casts that to its declared result.
bool ComputeAndCast(OpDesc& op, DType dtype, OpWriter& writer) {
  const VarDesc out = writer.Declared(op.Output("Out"));
  const DType wanted = op.Attr("dtype", out.dtype);
  op.attrs.erase("dtype");
  writer.Emit({"cast",
               {{"X", {writer.Compute(op, dtype, out.dims)}}},
               {{"Out", {out.name}}},
               {{"out_dtype", wanted}}});
  return false;
}

bool Shape(OpDesc& op, OpWriter& writer) {
  return op.Attr("dtype", DType::kInt32) == DType::kInt32 ||
         ComputeAndCast(op, DType::kInt32, writer);
}

bool Cast(OpDesc& op, OpWriter& writer) {
  op.attrs.emplace("in_dtype", writer.Declared(op.Input("X")).dtype);
  return true;
}

// The result has the dtype of the bounds.
bool Range(OpDesc& op, OpWriter& writer) {
  const DType dtype = op.Attr("dtype", DType::kUndefined);
  op.attrs.erase("dtype");
  if (dtype == DType::kUndefined) return true;
  for (auto& [slot, names] : op.inputs) {
    for (std::string& name : names) name = writer.Cast(name, dtype);
  }
  return true;
}

// The attribute `value` is a float, so a wider number goes as text.
bool FillConstant(OpDesc& op, OpWriter& /*writer*/) {
  const Attribute* value = ConstantOf(op, "value");
  const DType dtype = op.Attr("dtype", DType::kFloat32);
  if (value == nullptr || !op.Attr<std::string>("str_value", "").empty() ||
      (IsFloat(dtype) && dtype != DType::kFloat64))
    return true;
  const std::optional<Attribute> narrow = Retyped(*value, AttrType::kFloat);
  if (!narrow || HoldTheSame(*value, *narrow)) return true;
  const auto number = op.Attr<Number>("value", {});
  const Attribute* shape = ConstantOf(op, "shape");
  // Paddle reads that text as a double, which cannot hold the largest integers.
  if (dtype == DType::kInt64 && op.inputs.empty() && shape != nullptr &&
      (shape->ints.empty() || shape->ints == Ints{1})) {
    op = {"assign_value",
          {},
          op.outputs,
          {{"shape", *shape},
           {"dtype", dtype},
           {"values", Ints{number.To<int64_t>()}}}};
    return true;
  }
  if (!HoldTheSame(*value, number.real)) return true;
  std::array<char, 32> text{};
  std::to_chars(text.data(), text.data() + text.size() - 1, number.real);
  op.attrs["str_value"] = text.data();
  op.attrs["value"] = *narrow;
  return true;
}

bool AssignValue(OpDesc& op, OpWriter& /*writer*/) {
  ListValuesForEachRelease(op);
  return true;
}

bool SetValue(OpDesc& op, OpWriter& writer) {
  op.attrs.emplace("dtype", writer.Declared(op.Input("Input")).dtype);
  ListValuesForEachRelease(op);
  return true;
}

// Paddle reads a flag for each axis, and that axis's bounds from the attributes
// unless the flag is -1.
bool Slice(OpDesc& op, OpWriter& /*writer*/) {
  const Attribute* axes = ConstantOf(op, "axes");
  if (axes == nullptr) return true;
  const bool is_known = op.inputs.size() == 1 &&
                        std::ranges::none_of(op.attrs, [](const auto& attr) {
                          return attr.second.names_variables();
                        });
  op.attrs["infer_flags"] = Ints(axes->ints.size(), is_known ? 1 : -1);
  return true;
}

// Releases disagree on where a reversed slice ends, so it becomes a forward
// slice of the flipped tensor, in which index i is -1 - i.
bool StridedSlice(OpDesc& op, OpWriter& writer) {
  const VarDesc input = writer.Declared(op.Input("Input"));
  std::array<Ints, 4> lists;
  const std::array names = {"axes", "starts", "ends", "strides"};
  for (size_t i = 0; i < names.size(); ++i) {
    const Attribute* list = ConstantOf(op, names[i]);
    if (list != nullptr) lists[i] = list->ints;
    if (lists[i].size() != lists[0].size()) return Slice(op, writer);
  }
  auto& [axes, starts, ends, strides] = lists;
  Ints flipped;
  for (size_t i = 0; i < axes.size(); ++i) {
    if (strides[i] >= 0) continue;
    flipped.push_back(axes[i]);
    starts[i] = -1 - starts[i];
    ends[i] = -1 - ends[i];
    strides[i] = -std::max(strides[i], -std::numeric_limits<int64_t>::max());
  }
  if (!flipped.empty() && op.inputs.size() == 1 &&
      input.kind == VarKind::kTensor) {
    op.inputs["Input"] = {
        writer.Compute({"flip", {{"X", {input.name}}}, {}, {{"axis", flipped}}},
                       input.dtype, input.dims)};
    for (size_t i = 0; i < names.size(); ++i) op.attrs[names[i]] = lists[i];
  }
  return Slice(op, writer);
}

// The kernels of Paddle 2.6 take sizes only as int32.
bool Resize(OpDesc& op, OpWriter& writer) {
  for (auto& [slot, names] : op.inputs) {
    if (slot != "OutSize" && slot != "SizeTensor") continue;
    for (std::string& name : names) name = writer.Cast(name, DType::kInt32);
  }
  return true;
}

// Paddle 2.6 does not count a negative axis from the end.
bool Gather(OpDesc& op, OpWriter& writer) {
  const Attribute* axis = ConstantOf(op, "axis");
  const std::optional<Ints> dims = writer.Declared(op.Input("X")).dims;
  if (axis != nullptr && axis->ints.size() == 1 && axis->ints[0] < 0 && dims &&
      axis->ints[0] >= -std::ssize(*dims))
    op.attrs["axis"] = axis->ints[0] + std::ssize(*dims);
  return true;
}

// The slots for tensors belong to a second attribute, since `axes` wins over
// them.
bool Unsqueeze(OpDesc& op, OpWriter& /*writer*/) {
  if (op.attrs.contains("axes") && ConstantOf(op, "axes") == nullptr)
    op.attrs["tensor_axes"] = std::exchange(op.attrs["axes"], Ints());
  return true;
}

// An array is empty from its declaration on.
bool CreateArray(OpDesc& /*op*/, OpWriter& /*writer*/) { return false; }

bool IndexArray(OpDesc& op, OpWriter& writer) {
  const std::string start = writer.Reshape(op.Input("I"), {1});
  const std::string end =
      writer.Compute({"scale", {{"X", {start}}}, {}, {{"bias", 1.0F}}},
                     writer.Declared(start).dtype, Ints{1});
  op = {"slice",
        {{"Input", {op.Input("X")}},
         {"StartsTensor", {start}},
         {"EndsTensor", {end}}},
        op.outputs,
        {{"axes", Ints{0}}, {"decrease_axis", Ints{0}}}};
  return true;
}

// It becomes `where`, whose operands must have one shape.
bool MaskedFill(OpDesc& op, OpWriter& writer) {
  // Paddle 3 has other names for the slots in a protobuf program.
  if (op.inputs.contains("x")) {
    op = {op.type,
          {{"X", {op.Input("x")}},
           {"Mask", {op.Input("mask")}},
           {"Value", {op.Input("value")}}},
          {{"Out", {op.Output("out")}}}};
  }
  const VarDesc out = writer.Declared(op.Output("Out"));
  const auto broadcast = [&](const char* slot, const std::string& shape) {
    return writer.Compute(
        {"expand_v2", {{"X", {op.Input(slot)}}, {"Shape", {shape}}}}, out.dtype,
        out.dims);
  };
  // Adding zeros gives the mask the shape to which all three broadcast.
  std::string mask = writer.Cast(op.Input("Mask"), DType::kInt32);
  for (const char* slot : {"X", "Value"}) {
    const std::string zeros =
        writer.Compute({"fill_any_like",
                        {{"X", {op.Input(slot)}}},
                        {},
                        {{"value", 0.0F}, {"dtype", DType::kInt32}}},
                       DType::kInt32, writer.Declared(op.Input(slot)).dims);
    mask = writer.Compute({"elementwise_add", {{"X", {mask}}, {"Y", {zeros}}}},
                          DType::kInt32, out.dims);
  }
  const std::string shape =
      writer.Compute({"shape", {{"Input", {mask}}}}, DType::kInt32,
                     Ints{out.dims ? std::ssize(*out.dims) : -1});
  op = {"where",
        {{"Condition", {writer.Cast(mask, DType::kBool)}},
         {"X", {broadcast("Value", shape)}},
         {"Y", {broadcast("X", shape)}}},
        op.outputs};
  return true;
}

bool DeformableConv(OpDesc& op, OpWriter& /*writer*/) {
  if (op.Input("Mask").empty()) op.type = "deformable_conv_v1";
  return true;
}

// The kernel needs this output, although it is declared as optional.
bool Rnn(OpDesc& op, OpWriter& writer) {
  if (op.Output("DropoutState").empty())
    op.outputs["DropoutState"] = {writer.Declare({.dtype = DType::kUInt8})};
  return true;
}

using Spelling = bool (*)(OpDesc&, OpWriter&);
constexpr std::pair<std::string_view, Spelling> kSpellings[] = {
    {"assign_value", AssignValue},
    {"bicubic_interp_v2", Resize},
    {"bilinear_interp_v2", Resize},
    {"cast", Cast},
    {"create_array", CreateArray},
    {"deformable_conv", DeformableConv},
    {"fill_constant", FillConstant},
    {"fill_constant_batch_size_like", FillConstant},
    {"gather", Gather},
    {"linear_interp_v2", Resize},
    {"masked_fill", MaskedFill},
    {"nearest_interp_v2", Resize},
    {"range", Range},
    {"rnn", Rnn},
    {"set_value", SetValue},
    {"shape", Shape},
    {"slice", Slice},
    {"slice_array_dense", IndexArray},
    {"strided_slice", StridedSlice},
    {"trilinear_interp_v2", Resize},
    {"unsqueeze2", Unsqueeze}};

}  // namespace

bool Respell(OpDesc& op, OpWriter& writer) {
  const std::string type = op.type;
  for (const auto& [name, spell] : kSpellings) {
    if (name == type)
      return spell(op, writer) && (op.type == type || Respell(op, writer));
  }
  return true;
}

void ListValuesForEachRelease(OpDesc& op) {
  if (op.type != "assign_value" && op.type != "set_value") return;
  // Of several lists, `values` is the last by name, and the one that counts.
  Attribute list;
  for (const auto& [name, given] : op.attrs) {
    if (!name.ends_with("values")) continue;
    if (!given.strings.empty()) return;
    if (!given.ints.empty()) list = given.ints;
    if (!given.reals.empty()) list = given.reals;
  }
  if (list.ints.empty() && list.reals.empty()) return;
  const auto [name, type] = TypedList(
      static_cast<DType>(op.Attr("dtype", static_cast<int>(DType::kFloat32))));
  if (std::optional<Attribute> typed = Retyped(list, type))
    op.attrs[name] = std::move(*typed);
  op.attrs["values"] = std::move(list);
}

}  // namespace paddle_ops
