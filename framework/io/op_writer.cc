#include "paddle_ops/framework/io/op_writer.h"

#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace paddle_ops {

OpWriter::OpWriter(Program& program, std::function<void(OpDesc)> emit)
    : program_(program), emit_(std::move(emit)) {
  for (const BlockDesc& block : program.blocks) {
    for (const VarDesc& var : block.vars) declared_.emplace(var.name, var);
  }
}

VarDesc OpWriter::Declared(const std::string& name) const {
  const auto found = declared_.find(name);
  return found != declared_.end() ? found->second : VarDesc{name};
}

std::string OpWriter::Declare(VarDesc var) {
  do {
    var.name = StrCat("side_", ++name_count_);
  } while (declared_.contains(var.name));
  declared_[var.name] = var;
  return program_.blocks[block_].vars.emplace_back(std::move(var)).name;
}

std::string OpWriter::Compute(OpDesc op, DType dtype,
                              std::optional<Ints> dims) {
  std::string out = Declare({.dtype = dtype, .dims = std::move(dims)});
  op.outputs["Out"] = {out};
  Emit(std::move(op));
  return out;
}

std::string OpWriter::Cast(const std::string& name, DType dtype) {
  const VarDesc var = Declared(name);
  if (var.dtype == dtype) return name;
  return Compute({"cast", {{"X", {name}}}, {}, {{"out_dtype", dtype}}}, dtype,
                 var.dims);
}

std::string OpWriter::Reshape(const std::string& name, const Ints& dims) {
  const VarDesc var = Declared(name);
  if (var.dims == dims) return name;
  return Compute({"reshape2", {{"X", {name}}}, {}, {{"shape", dims}}},
                 var.dtype, dims);
}

}  // namespace paddle_ops
