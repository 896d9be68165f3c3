#include "paddle_ops/framework/io/complex_values.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/op_writer.h"

namespace paddle_ops {
namespace {

bool HasComplexNumbers(const BlockDesc& block) {
  return std::ranges::any_of(block.vars, IsComplex, &VarDesc::dtype) ||
         std::ranges::any_of(block.ops, [](const OpDesc& op) {
           return op.attrs.contains(kComplexParts);
         });
}

void LowerConstants(OpDesc& op, OpWriter& writer) {
  const DType dtype = op.Attr("dtype", writer.Declared(op.Output("Out")).dtype);
  if ((op.type != "assign_value" && op.type != "set_value") ||
      !IsComplex(dtype))
    Fail(ErrorCode::kUnsupported, "complex attributes of ", op.type,
         " are not supported");
  const Ints shape = op.Attr("shape", Ints());
  Ints pairs = shape;
  pairs.push_back(2);
  const std::string parts =
      writer.Compute({"assign_value",
                      {},
                      {},
                      {{"shape", pairs},
                       {"dtype", RealOf(dtype)},
                       {"values", op.attrs.extract(kComplexParts).mapped()}}},
                     RealOf(dtype), pairs);
  const OpDesc join{"as_complex", {{"X", {parts}}}};
  if (op.type == "assign_value") {
    op = {join.type, join.inputs, op.outputs};
  } else if (op.Input("ValueTensor").empty()) {
    op.inputs["ValueTensor"] = {writer.Compute(join, dtype, shape)};
  }
}

// Where a fill names the one tensor that holds its value. It is null if the
// value is a constant, and for any other operator.
std::string* ValueTensorOf(OpDesc& op) {
  if (op.type != "fill_constant" && op.type != "fill_any_like" &&
      op.type != "fill_any")
    return nullptr;
  if (const auto slot = op.inputs.find("ValueTensor");
      slot != op.inputs.end() && slot->second.size() == 1)
    return slot->second.data();
  const auto attr = op.attrs.find("value");
  return attr != op.attrs.end() && attr->second.names_variables() &&
                 attr->second.strings.size() == 1
             ? attr->second.strings.data()
             : nullptr;
}

void LowerFill(OpDesc& op, OpWriter& writer) {
  std::string* name = ValueTensorOf(op);
  if (name == nullptr) return;
  const VarDesc value = writer.Declared(*name);
  const VarDesc out = writer.Declared(op.Output("Out"));
  if (!IsComplex(value.dtype) || !IsComplex(out.dtype)) return;
  const SlotMap outputs = op.outputs;
  const DType real = RealOf(out.dtype);
  // This one's result need not have the dtype of X.
  if (op.type == "fill_any") op.type = "fill_any_like";
  op.attrs["dtype"] = real;
  const auto fill_with = [&](const char* part) {
    *name = writer.Cast(writer.Compute({part, {{"X", {value.name}}}},
                                       RealOf(value.dtype), value.dims),
                        real);
    return writer.Compute(op, real, out.dims);
  };
  const std::string reals = fill_with("real");
  const std::string imaginaries = fill_with("imag");
  op = {"complex", {{"X", {reals}}, {"Y", {imaginaries}}}, outputs};
}

}  // namespace

void LowerComplexValues(Program& program) {
  if (std::ranges::none_of(program.blocks, HasComplexNumbers)) return;
  std::vector<OpDesc> ops;
  OpWriter writer(program, [&](OpDesc op) { ops.push_back(std::move(op)); });
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    writer.Enter(block);
    for (OpDesc& op : program.blocks[block].ops) {
      if (op.attrs.contains(kComplexParts)) LowerConstants(op, writer);
      LowerFill(op, writer);
      ops.push_back(std::move(op));
    }
    program.blocks[block].ops = std::exchange(ops, {});
  }
}

}  // namespace paddle_ops
