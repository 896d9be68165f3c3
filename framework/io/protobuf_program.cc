#include "paddle_ops/framework/io/protobuf_program.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/attribute_types.h"
#include "paddle_ops/framework/io/complex_values.h"
#include "paddle_ops/framework/io/paddle_signatures.h"
#include "paddle_ops/framework/io/protobuf_text.h"
#include "paddle_ops_framework.pb.h"

namespace paddle_ops {
namespace {

using ProtoAttr = proto::OpDesc::Attr;
using ProtoSlots = google::protobuf::RepeatedPtrField<proto::OpDesc::Var>;

void ReadScalars(const std::vector<proto::Scalar>& scalars, Attribute& to) {
  const bool has_real =
      std::any_of(scalars.begin(), scalars.end(),
                  [](const proto::Scalar& s) { return s.has_r(); });
  for (const proto::Scalar& scalar : scalars) {
    if (scalar.has_c())
      Fail(ErrorCode::kUnsupported, "complex attributes are not supported");
    const int64_t integer = scalar.has_b() ? int64_t{scalar.b()} : scalar.i();
    if (has_real) {
      to.reals.push_back(scalar.has_r() ? scalar.r()
                                        : static_cast<double>(integer));
    } else {
      to.ints.push_back(integer);
    }
  }
  to.type = has_real ? AttrType::kDoubles : AttrType::kLongs;
}

// The two parts of each in turn, if they are all complex.
Reals ComplexParts(const ProtoAttr& a) {
  Reals parts;
  for (const proto::Scalar& scalar : a.scalars()) {
    if (!scalar.has_c()) return {};
    parts.insert(parts.end(), {scalar.c().r(), scalar.c().i()});
  }
  return parts;
}

// A hand-written file may leave the type out, or give one that does not match
// its value; taking the zero of the named field would be a silent wrong answer.
proto::AttrType TypeOfPayload(const ProtoAttr& a) {
  const std::array<bool, 18> present = {a.has_i(),
                                        a.has_f(),
                                        a.has_s(),
                                        a.ints_size() > 0,
                                        a.floats_size() > 0,
                                        a.strings_size() > 0,
                                        a.has_b(),
                                        a.bools_size() > 0,
                                        a.has_block_idx(),
                                        a.has_l(),
                                        a.blocks_idx_size() > 0,
                                        a.longs_size() > 0,
                                        a.float64s_size() > 0,
                                        a.has_var_name(),
                                        a.vars_name_size() > 0,
                                        a.has_float64(),
                                        a.has_scalar(),
                                        a.scalars_size() > 0};
  const auto* const first = std::find(present.begin(), present.end(), true);
  return present[a.type()] || first == present.end()
             ? a.type()
             : static_cast<proto::AttrType>(first - present.begin());
}

Attribute FromProto(const ProtoAttr& a) {
  const proto::AttrType type = TypeOfPayload(a);
  Attribute to;
  to.type = static_cast<AttrType>(type);
  const auto assign = [](auto& list, const auto& field) {
    list.assign(field.begin(), field.end());
  };
  // clang-format off
  switch (type) {
    case proto::INT: to.ints = {a.i()}; break;
    case proto::LONG: to.ints = {a.l()}; break;
    case proto::BOOLEAN: to.ints = {a.b() ? 1 : 0}; break;
    case proto::BLOCK: to.ints = {a.block_idx()}; break;
    case proto::INTS: assign(to.ints, a.ints()); break;
    case proto::LONGS: assign(to.ints, a.longs()); break;
    case proto::BOOLEANS: assign(to.ints, a.bools()); break;
    case proto::BLOCKS: assign(to.ints, a.blocks_idx()); break;
    case proto::FLOAT: to.reals = {a.f()}; break;
    case proto::FLOAT64: to.reals = {a.float64()}; break;
    case proto::FLOATS: assign(to.reals, a.floats()); break;
    case proto::FLOAT64S: assign(to.reals, a.float64s()); break;
    case proto::STRING: to.strings = {a.s()}; break;
    case proto::VAR: to.strings = {a.var_name()}; break;
    case proto::STRINGS: assign(to.strings, a.strings()); break;
    case proto::VARS: assign(to.strings, a.vars_name()); break;
    case proto::SCALAR:
      ReadScalars({a.scalar()}, to);
      to.type = to.ints.empty() ? AttrType::kDouble : AttrType::kLong;
      break;
    case proto::SCALARS: ReadScalars({a.scalars().begin(), a.scalars().end()}, to); break;
  }
  // clang-format on
  return to;
}

AttrMap AttributesOf(const proto::OpDesc& op) {
  AttrMap attrs;
  for (const ProtoAttr& attr : op.attrs()) {
    // Python stack traces are most of a typical file.
    if (attr.name() == "op_callstack") continue;
    if (Reals parts = ComplexParts(attr);
        !parts.empty() && attr.name() == "values") {
      attrs[kComplexParts] = std::move(parts);
    } else {
      attrs[attr.name()] = FromProto(attr);
    }
  }
  RestoreExactValues(attrs);
  return attrs;
}

void ToProto(const Attribute& from, ProtoAttr& a) {
  a.set_type(static_cast<proto::AttrType>(from.type));
  const auto add = [](auto* field, const auto& list) {
    field->Add(list.begin(), list.end());
  };
  const auto narrow = [&] { return static_cast<int32_t>(from.ints.at(0)); };
  // clang-format off
  switch (from.type) {
    case AttrType::kInt: a.set_i(narrow()); break;
    case AttrType::kLong: a.set_l(from.ints.at(0)); break;
    case AttrType::kBool: a.set_b(from.ints.at(0) != 0); break;
    case AttrType::kBlock: a.set_block_idx(narrow()); break;
    case AttrType::kInts: add(a.mutable_ints(), from.ints); break;
    case AttrType::kLongs: add(a.mutable_longs(), from.ints); break;
    case AttrType::kBools: add(a.mutable_bools(), from.ints); break;
    case AttrType::kBlocks: add(a.mutable_blocks_idx(), from.ints); break;
    case AttrType::kFloat: a.set_f(static_cast<float>(from.reals.at(0))); break;
    case AttrType::kDouble: a.set_float64(from.reals.at(0)); break;
    case AttrType::kFloats: add(a.mutable_floats(), from.reals); break;
    case AttrType::kDoubles: add(a.mutable_float64s(), from.reals); break;
    case AttrType::kString: a.set_s(from.strings.at(0)); break;
    case AttrType::kVar: a.set_var_name(from.strings.at(0)); break;
    case AttrType::kStrings: add(a.mutable_strings(), from.strings); break;
    case AttrType::kVars: add(a.mutable_vars_name(), from.strings); break;
  }
  // clang-format on
}

// An Attribute has no type for Paddle's scalars, so only the operator's
// declaration tells them from a list of numbers.
bool HoldsScalars(const PaddleSignature& paddle, const std::string& name,
                  const Attribute& value) {
  if (value.type != AttrType::kLongs && value.type != AttrType::kDoubles)
    return false;
  const PaddleSignature::Attr* attr = paddle.FindAttr(name);
  return attr != nullptr && !attr->type;
}

void WriteScalars(const Attribute& from, ProtoAttr& a) {
  a.set_type(proto::SCALARS);
  for (const int64_t integer : from.ints) {
    proto::Scalar& scalar = *a.add_scalars();
    scalar.set_type(proto::Scalar::LONG);
    scalar.set_i(integer);
  }
  for (const double real : from.reals) {
    proto::Scalar& scalar = *a.add_scalars();
    scalar.set_type(proto::Scalar::FLOAT64);
    scalar.set_r(real);
  }
}

VarDesc FromProto(const proto::VarDesc& from) {
  const proto::VarType& type = from.type();
  if (!from.has_type() && !from.unknown_fields().empty()) {
    Fail(ErrorCode::kUnsupported,
         "the program is from before Paddle 0.12; export it again with a later "
         "release");
  }
  VarDesc var{.name = from.name(),
              .kind = static_cast<VarKind>(type.type()),
              .persistable = from.persistable(),
              .stop_gradient = from.stop_gradient()};
  const auto& dense =
      type.has_tensor_array() ? type.tensor_array() : type.lod_tensor();
  var.lod_level = dense.lod_level();
  if (!dense.has_tensor() && !type.has_selected_rows()) return var;
  const auto& tensor =
      dense.has_tensor() ? dense.tensor() : type.selected_rows();
  var.dims.emplace(tensor.dims().begin(), tensor.dims().end());
  const auto dtype = static_cast<DType>(tensor.data_type());
  if (tensor.has_data_type() && SizeOf(dtype) > 0) var.dtype = dtype;
  return var;
}

void ToProto(const VarDesc& var, proto::VarDesc& to) {
  to.set_name(var.name);
  if (var.persistable) to.set_persistable(true);
  if (var.stop_gradient) to.set_stop_gradient(true);
  proto::VarType& type = *to.mutable_type();
  Require(proto::VarType::Type_IsValid(static_cast<int>(var.kind)),
          "variable '", var.name, "' has no valid kind");
  type.set_type(static_cast<proto::VarType::Type>(var.kind));
  if (!var.dims && var.dtype == DType::kUndefined) return;
  proto::VarType::TensorDesc* tensor = nullptr;
  if (var.kind == VarKind::kSelectedRows) {
    tensor = type.mutable_selected_rows();
  } else {
    auto* dense = var.kind == VarKind::kTensorArray
                      ? type.mutable_tensor_array()
                      : type.mutable_lod_tensor();
    if (var.lod_level != 0) dense->set_lod_level(var.lod_level);
    tensor = dense->mutable_tensor();
  }
  if (var.dtype != DType::kUndefined)
    tensor->set_data_type(static_cast<proto::VarType::Type>(var.dtype));
  // No dims would mean rank 0.
  for (const int64_t dim : var.dims.value_or(Ints{-1})) tensor->add_dims(dim);
}

SlotMap FromProto(const ProtoSlots& from) {
  SlotMap slots;
  for (const auto& slot : from) {
    for (const std::string& name : slot.arguments())
      slots[slot.parameter()].push_back(name);
  }
  return slots;
}

void ToProto(SlotMap slots, const std::vector<PaddleSignature::Slot>& declared,
             ProtoSlots& to) {
  // Paddle tells an empty list from a missing slot.
  for (const PaddleSignature::Slot& slot : declared) {
    if (slot.is_list && !slot.optional) slots.emplace(slot.name, Strings());
  }
  for (const auto& [name, arguments] : slots) {
    proto::OpDesc::Var& slot = *to.Add();
    slot.set_parameter(name);
    slot.mutable_arguments()->Add(arguments.begin(), arguments.end());
  }
}

template <class Message>
void ParseInto(std::string_view bytes, Message& message) {
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    Fail(ErrorCode::kBadFile, "it is cut, damaged or not a Paddle program");
}

// A message that is parsed into again keeps its memory.
template <class Message>
const Message& Parsed(const std::string& bytes, Message& reused) {
  ParseInto(bytes, reused);
  return reused;
}
template <class Message>
const Message& Parsed(const Message& message, Message& /*reused*/) {
  return message;
}

template <class ProgramMessage>
Program ProgramFromProto(const ProgramMessage& desc) {
  proto::VarDesc reused_var;
  proto::OpDesc reused_op;
  if (desc.blocks().empty())
    Fail(ErrorCode::kBadFile, "the program has no block");
  Program program{{}, desc.version().version()};
  for (const auto& from : desc.blocks()) {
    if (from.has_idx() && from.idx() != std::ssize(program.blocks)) {
      Fail(ErrorCode::kBadFile, "block ", program.blocks.size(),
           " says that its idx is ", from.idx());
    }
    BlockDesc& block = program.blocks.emplace_back();
    block.parent = from.parent_idx();
    for (const auto& var : from.vars())
      block.vars.push_back(FromProto(Parsed(var, reused_var)));
    for (const auto& part : from.ops()) {
      const proto::OpDesc& op = Parsed(part, reused_op);
      if (op.type().empty())
        Fail(ErrorCode::kBadFile, "an operator has no type");
      block.ops.push_back(
          {op.type(), FromProto(op.inputs()), FromProto(op.outputs())});
      block.ops.back().attrs = AttributesOf(op);
    }
  }
  return program;
}

proto::ProgramDesc ToProto(const Program& program) {
  proto::ProgramDesc desc;
  for (const BlockDesc& block : program.blocks) {
    proto::BlockDesc& to = *desc.add_blocks();
    to.set_idx(desc.blocks_size() - 1);
    to.set_parent_idx(block.parent);
    for (const VarDesc& var : block.vars) ToProto(var, *to.add_vars());
    for (const OpDesc& from : block.ops) {
      proto::OpDesc& op = *to.add_ops();
      op.set_type(from.type);
      const PaddleSignature paddle =
          FindPaddleSignature(from.type).value_or(PaddleSignature());
      ToProto(from.inputs, paddle.inputs, *op.mutable_inputs());
      ToProto(from.outputs, paddle.outputs, *op.mutable_outputs());
      for (const auto& [name, value] : from.attrs) {
        ProtoAttr& attr = *op.add_attrs();
        attr.set_name(name);
        if (HoldsScalars(paddle, name, value)) {
          WriteScalars(value, attr);
        } else {
          ToProto(value, attr);
        }
      }
    }
  }
  desc.mutable_version()->set_version(program.version);
  return desc;
}

}  // namespace

Program ParseBinaryProgram(std::string_view bytes) {
  proto::UnparsedProgram desc;
  ParseInto(bytes, desc);
  return ProgramFromProto(desc);
}

Program ParseTextProgram(std::string text) {
  proto::ProgramDesc desc;
  ParseInto(ProgramTextToBinary(std::move(text)), desc);
  return ProgramFromProto(desc);
}

std::string SerializeBinaryProgram(const Program& program) {
  return ToProto(program).SerializeAsString();
}

std::string SerializeTextProgram(const Program& program) {
  return ProgramBinaryToText(SerializeBinaryProgram(program));
}

}  // namespace paddle_ops
