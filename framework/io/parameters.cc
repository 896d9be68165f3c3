#include "paddle_ops/framework/io/parameters.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/platform/path.h"
#include "paddle_ops_framework.pb.h"

namespace paddle_ops {
namespace {

static_assert(std::endian::native == std::endian::little);

void ReadVersion(FileReader& file) {
  if (file.Read<uint32_t>() != 0)
    Fail(ErrorCode::kBadFile, "'", file.path(),
         "' is damaged or is not a parameter file");
}

Ints ReadInts(FileReader& file, uint64_t count) {
  file.RequireRemaining(count, sizeof(int64_t));
  Ints values(count);
  file.Read(values.data(), count * sizeof(int64_t));
  return values;
}

bool MatchesDeclaration(const TensorMeta& meta, const VarDesc& var) {
  if (var.dtype != DType::kUndefined && var.dtype != meta.dtype()) {
    // Quantisers store integer weights under a float declaration, and the
    // reverse.
    const bool is_int16_weight =
        var.dtype == DType::kFloat32 && meta.dtype() == DType::kInt16;
    if (SizeOf(var.dtype) != 1 && SizeOf(meta.dtype()) != 1 && !is_int16_weight)
      return false;
  }
  if (!var.dims || var.kind != VarKind::kTensor || var.dims->empty())
    return true;
  // A scalar may be declared as [1], and a quantiser's scales are stored as one
  // row.
  if (*var.dims == Ints{meta.numel()} &&
      (meta.numel() == 1 || (meta.rank() == 2 && meta.dim(0) == 1)))
    return true;
  return std::equal(var.dims->begin(), var.dims->end(), meta.shape().begin(),
                    meta.shape().end(), [](int64_t declared, int64_t stored) {
                      return declared < 0 || declared == stored;
                    });
}

Tensor ReadBody(FileReader& file, const VarDesc& var) {
  ReadVersion(file);
  proto::VarType::TensorDesc desc;
  if (!desc.ParseFromString(file.ReadBytes(file.Read<uint32_t>())) ||
      !desc.has_data_type()) {
    Fail(ErrorCode::kBadFile, "'", file.path(),
         "' has a damaged tensor header");
  }
  const TensorMeta meta(DTypeFromNumber(desc.data_type()),
                        Shape(Ints(desc.dims().begin(), desc.dims().end())));
  if (!MatchesDeclaration(meta, var)) {
    Fail(ErrorCode::kBadFile, "'", file.path(), "' holds ", meta,
         " where the program declares ", var.dtype, var.dims.value_or(Ints()),
         "; it may belong to another model");
  }
  file.RequireRemaining(meta.bytes());
  Tensor tensor;
  tensor.Allocate(meta);
  auto* bytes = static_cast<uint8_t*>(tensor.mutable_raw_data());
  file.Read(bytes, meta.bytes());
  if (meta.dtype() == DType::kBool) {
    std::transform(bytes, bytes + meta.bytes(), bytes,
                   [](uint8_t byte) { return byte != 0; });
  }
  return tensor;
}

Variable ReadRecord(FileReader& file, const VarDesc& var) {
  try {
    if (file.remaining() == 0) {
      Fail(ErrorCode::kBadFile, "'", file.path(),
           "' ends before it: the file is cut, or belongs to another model");
    }
    ReadVersion(file);
    const auto count = file.Read<uint64_t>();
    if (var.kind == VarKind::kSelectedRows) {
      SelectedRows rows{ReadInts(file, count), file.Read<int64_t>(),
                        ReadBody(file, var)};
      Require(rows.value.dim(0) == std::ssize(rows.rows),
              "its rows do not match its tensor");
      return rows;
    }
    file.RequireRemaining(count, sizeof(uint64_t));
    Lod lod;
    while (lod.size() < count)
      lod.push_back(ReadInts(file, file.Read<uint64_t>() / sizeof(int64_t)));
    Tensor tensor = ReadBody(file, var);
    tensor.set_lod(std::move(lod));
    return tensor;
  } catch (const Error& error) {
    Fail(error.code(), "parameter '", var.name, "': ", error.what());
  }
}

void RequireEnd(const FileReader& file) {
  if (file.remaining() > 0) {
    Fail(ErrorCode::kBadFile, "'", file.path(), "' has ", file.remaining(),
         " bytes after the last parameter; it may belong to another model");
  }
}

void WriteBody(const Tensor& tensor, AtomicFileWriter& file) {
  proto::VarType::TensorDesc desc;
  desc.set_data_type(static_cast<proto::VarType::Type>(tensor.dtype()));
  desc.mutable_dims()->Add(tensor.shape().begin(), tensor.shape().end());
  const std::string header = desc.SerializeAsString();
  file.WriteValue(uint32_t{0});
  file.WriteValue(static_cast<uint32_t>(header.size()));
  file.Write(header);
  file.Write(tensor.raw_data(), tensor.bytes());
}

}  // namespace

ParameterMap ReadCombinedParameters(const std::filesystem::path& path,
                                    const std::vector<VarDesc>& declared) {
  FileReader file(path);
  if (!declared.empty()) RejectLookalike(path);
  return ReadRecords(file, declared);
}

ParameterMap ReadRecords(FileReader& file,
                         const std::vector<VarDesc>& declared) {
  ParameterMap parameters;
  for (const VarDesc& var : declared)
    parameters[var.name] = ReadRecord(file, var);
  RequireEnd(file);
  return parameters;
}

ParameterMap ReadSeparateParameters(const std::filesystem::path& folder,
                                    const std::vector<VarDesc>& declared) {
  ParameterMap parameters;
  for (const VarDesc& var : declared)
    parameters.merge(
        ReadCombinedParameters(ParameterPath(folder, var.name), {var}));
  return parameters;
}

std::filesystem::path ParameterPath(const std::filesystem::path& folder,
                                    const std::string& name) {
  const std::filesystem::path relative = PathOf(name);
  if (relative.has_root_path() ||
      std::count(relative.begin(), relative.end(), "..") > 0 ||
      name.find('\0') != std::string::npos) {
    Fail(ErrorCode::kBadFile, "parameter '", name,
         "' names a file outside the model's folder");
  }
  return folder / relative;
}

void WriteRecord(const Variable& value, AtomicFileWriter& file) {
  file.WriteValue(uint32_t{0});
  if (const auto* rows = value.GetIf<SelectedRows>()) {
    file.WriteValue(uint64_t{rows->rows.size()});
    file.Write(rows->rows.data(), rows->rows.size() * sizeof(int64_t));
    file.WriteValue(rows->height);
    WriteBody(rows->value, file);
    return;
  }
  const auto& tensor = value.Get<Tensor>();
  file.WriteValue(uint64_t{tensor.lod().size()});
  for (const Ints& level : tensor.lod()) {
    file.WriteValue(uint64_t{level.size() * sizeof(int64_t)});
    file.Write(level.data(), level.size() * sizeof(int64_t));
  }
  WriteBody(tensor, file);
}

}  // namespace paddle_ops
