// Operators that read and write parameter files, inside the folder that the
// host grants.
#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/parameters.h"
#include "paddle_ops/framework/op.h"
#include "paddle_ops/platform/files.h"
#include "paddle_ops/platform/path.h"

namespace paddle_ops {

namespace {

using Path = std::filesystem::path;

// With links followed, since one could lead out of the folder.
Path Confine(const Path& granted, const std::string& name) {
  if (granted.empty()) {
    Fail(ErrorCode::kUnavailable,
         "the program may not use files; grant it a folder with file_folder");
  }
  Require(name.find('\0') == std::string::npos,
          "file_path has a NUL character");
  std::error_code error;
  const Path folder = RealPath(granted, error);
  Path path;
  // Dots go first: after a part that is missing, they could reach a link
  // unseen.
  if (!error)
    path = RealPathOfAny((folder / PathOf(name)).lexically_normal(), error);
  if (error)
    Fail(ErrorCode::kUnavailable, "cannot use '", granted / PathOf(name),
         "': ", error.message());
  const auto [folder_end, rest] =
      std::mismatch(folder.begin(), folder.end(), path.begin(), path.end());
  Require(
      folder_end == folder.end() && rest != path.end() && path.has_filename(),
      "'", name, "' is not a file inside the granted folder, '", granted, "'");
  return path;
}

void Halve(Variable& value) {
  if (const auto* tensor = value.GetIf<Tensor>())
    value = tensor->Cast(DType::kFloat16);
}

struct Save {
  Inputs x;
  std::string file_path;
  bool overwrite = true;
  bool save_as_fp16 = false;
  bool save_to_memory = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Attr("file_path", file_path).Required();
    s.Attr("overwrite", overwrite);
    s.Attr("save_as_fp16", save_as_fp16);
    s.Attr("save_to_memory", save_to_memory);
  }
  void Bind(BindContext& /*c*/) const {
    if (save_to_memory)
      Fail(ErrorCode::kUnsupported, "save_to_memory is not supported");
  }
  void Run(ScopeContext& c) const {
    const Path path = Confine(c.file_folder(), file_path);
    std::error_code ignored;  // Opening the file reports it.
    Require(overwrite || !std::filesystem::exists(path, ignored), "'",
            file_path, "' exists, and overwrite is false");
    std::filesystem::create_directories(path.parent_path(), ignored);
    AtomicFileWriter file(path);
    for (const Input input : x) {
      Variable value = c.Read(input).kind() == VarKind::kSelectedRows
                           ? c.Read(input)
                           : c.Get<Tensor>(input);
      if (save_as_fp16) Halve(value);
      WriteRecord(value, file);
    }
    file.Commit();
  }
};

struct Load {
  Outputs out;
  std::string file_path;
  bool load_as_fp16 = false;
  bool model_from_memory = false;
  int64_t seek = -1;
  std::vector<VarDesc> declared;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("file_path", file_path).Required();
    s.Attr("load_as_fp16", load_as_fp16);
    s.Attr("model_from_memory", model_from_memory);
    s.Attr("seek", seek);
  }
  void Bind(BindContext& c) {
    if (seek != -1)
      Fail(ErrorCode::kUnsupported, "a partial load is not supported");
    for (const std::string& name : c.desc().outputs.at("Out")) {
      const VarDesc* var = c.Declared(name);
      declared.push_back(var != nullptr ? *var : VarDesc{name});
      // The file may have been saved as float16.
      declared.back().dtype = DType::kUndefined;
    }
  }
  void Run(ScopeContext& c) const {
    FileReader file = model_from_memory
                          ? FileReader("file_path", file_path)
                          : FileReader(Confine(c.file_folder(), file_path));
    const ParameterMap values = ReadRecords(file, declared);
    for (size_t i = 0; i < out.size(); ++i) {
      Variable value = values.at(declared[i].name);
      if (load_as_fp16) Halve(value);
      c.Set(out[i], std::move(value));
    }
  }
};

}  // namespace

void RegisterFile(OpRegistry& r) {
  for (const char* type : {"save", "save_combine"})
    r.Add(OpDef<Save>(
              type,
              "Writes X to file_path, inside the folder that the host grants.")
              .SideEffects());
  for (const char* type : {"load", "load_combine"})
    r.Add(
        OpDef<Load>(
            type,
            "Reads Out from file_path, inside the folder that the host grants.")
            .SideEffects());
}

}  // namespace paddle_ops
