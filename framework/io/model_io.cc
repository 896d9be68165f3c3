#include "paddle_ops/framework/io/model_io.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/complex_values.h"
#include "paddle_ops/framework/io/compressed_weights.h"
#include "paddle_ops/framework/io/file.h"
#include "paddle_ops/framework/io/model_finder.h"
#include "paddle_ops/framework/io/paddle_form.h"
#include "paddle_ops/framework/io/parameters.h"
#include "paddle_ops/framework/io/pir_program.h"
#include "paddle_ops/framework/io/protobuf_program.h"
#include "paddle_ops/platform/fork.h"
#include "paddle_ops/platform/marked_text.h"
#include "paddle_ops/platform/page_recycler.h"
#include "paddle_ops/platform/path.h"

namespace paddle_ops {
namespace {

using Path = std::filesystem::path;

// Protobuf's own limit.
constexpr uint64_t kMaxProgramBytes = std::numeric_limits<int32_t>::max();

ProgramFormat FormatOf(std::string_view contents) {
  // A binary program starts with a newline, the tag of its first block, but has
  // control characters within the next few bytes.
  const std::string_view head = contents.substr(0, 16);
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\n' && c != '\r' && c != '\t';
  };
  if (std::any_of(head.begin(), head.end(), is_control))
    return ProgramFormat::kProtobuf;
  const size_t first = contents.find_first_not_of(" \t\r\n");
  return first != std::string::npos && contents[first] == '{'
             ? ProgramFormat::kPirJson
             : ProgramFormat::kProtobufText;
}

ProgramFile Parse(std::string contents) {
  Require(contents.size() <= kMaxProgramBytes, "it is past the limit of 2 GB");
  // The parsers build their tables on first use, under locks.
  const ForkBarrier barrier;
  DecodeMarkedText(contents);
  const ProgramFormat format = FormatOf(contents);
  ProgramFile file{
      {},
      format,
      format == ProgramFormat::kProtobuf  ? ParseBinaryProgram(contents)
      : format == ProgramFormat::kPirJson ? ParsePirProgram(contents)
                                          : ParseTextProgram(contents)};
  for (const BlockDesc& block : file.program.blocks) {
    for (const OpDesc& op : block.ops) {
      if (op.type.starts_with('@'))
        Fail(ErrorCode::kUnsupported, "no file may use operator '", op.type,
             "': types that start with '@' are made by passes");
    }
  }
  LowerComplexValues(file.program);
  return file;
}

// A hand-written program may declare state that it initialises itself.
bool WritesAll(const Program& program, const std::vector<VarDesc>& variables) {
  std::unordered_set<std::string_view> written;
  for (const BlockDesc& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      for (const auto& [slot, names] : op.outputs)
        written.insert(names.begin(), names.end());
    }
  }
  return std::all_of(
      variables.begin(), variables.end(),
      [&](const VarDesc& var) { return written.contains(var.name); });
}

std::optional<Path> ChooseParameters(const Path& model, const ProgramFile& file,
                                     const std::vector<VarDesc>& declared,
                                     const Path& named) {
  if (!named.empty()) return named;
  if (declared.empty()) return std::nullopt;
  return FindParameters(model, file.path, declared);
}

bool IsFolder(const Path& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

// `source` is a combined file, or a folder with a file for each variable.
std::vector<Path> ParameterFiles(const Path& source,
                                 const std::vector<VarDesc>& declared) {
  if (!IsFolder(source)) return {source};
  std::vector<Path> files;
  files.reserve(declared.size());
  for (const VarDesc& var : declared)
    files.push_back(ParameterPath(source, var.name));
  return files;
}

Strings AbsolutePaths(const Path& program,
                      const std::vector<Path>& parameters) {
  std::error_code error;
  Strings paths = {StrCat(std::filesystem::absolute(program, error))};
  for (const Path& file : parameters)
    paths.push_back(StrCat(std::filesystem::absolute(file, error)));
  return paths;
}

bool IsSameFile(const Path& a, const Path& b) {
  std::error_code absent;
  return std::filesystem::equivalent(a, b, absent);
}

// Whether the source's program would find `file` before its own parameters.
bool HidesParameters(const Model& model, const Path& file) {
  if (model.sources.size() < 2) return false;
  const Path found = PathOf(model.sources[0]).replace_extension(".pdiparams");
  std::error_code error;
  return file.filename() == found.filename() &&
         IsSameFile(FolderOf(file), FolderOf(found)) &&
         !std::filesystem::exists(found, error);
}

void RequireReplaceable(const Model& model, const Path& file,
                        const SaveOptions& options) {
  Require(std::none_of(model.sources.begin(), model.sources.end(),
                       [&](const std::string& source) {
                         return IsSameFile(PathOf(source), file);
                       }),
          "'", file,
          "' is a file that the model was loaded from, which is never "
          "overwritten; choose another name or folder");
  Require(!HidesParameters(model, file), "'", file,
          "' would hide the parameters that the model was loaded from; choose "
          "another name or folder");
  std::error_code error;
  Require(options.replace || !std::filesystem::is_regular_file(file, error),
          "'", file, "' exists; --force replaces it");
}

}  // namespace

ProgramFile LoadProgram(const std::filesystem::path& model) {
  const std::filesystem::path path = FindProgramFile(model);
  RejectLookalike(path);
  FileReader file(path);
  try {
    Require(file.remaining() <= kMaxProgramBytes,
            "it is past the limit of 2 GB");
    ProgramFile result = Parse(file.ReadBytes(file.remaining()));
    result.path = path;
    return result;
  } catch (const Error& error) {
    Fail(error.code(), "cannot load '", path, "': ", error.what());
  }
}

Model LoadModel(const std::filesystem::path& model,
                const std::filesystem::path& parameters) {
  ProgramFile file = LoadProgram(model);
  const std::vector<VarDesc> declared = file.program.Parameters();
  const std::optional<Path> source =
      ChooseParameters(model, file, declared, parameters);
  if (!source) {
    if (WritesAll(file.program, declared))
      return {std::move(file.program), {}, AbsolutePaths(file.path, {})};
    Fail(ErrorCode::kNotFound, "'", file.path, "' has ", declared.size(),
         " parameters, but there is no '", file.path.stem(),
         ".pdiparams' or other parameter file beside it");
  }
  const std::vector<Path> files = ParameterFiles(*source, declared);
  const bool is_folder = IsFolder(*source);
  // A file that the caller names is the caller's choice, wherever it leads.
  if (is_folder || (parameters.empty() && *source != model)) {
    for (const Path& path : files)
      RequireWithinModel(path, is_folder ? *source : FolderOf(path), file.path);
  }
  PageRecycler recycler;
  Model loaded{std::move(file.program),
               is_folder ? ReadSeparateParameters(*source, declared)
                         : ReadCombinedParameters(*source, declared),
               AbsolutePaths(file.path, files)};
  RestoreCompressedWeights(loaded);
  return loaded;
}

Strings ModelSources(const Path& model, const ProgramFile& program,
                     const Path& parameters) {
  const std::vector<VarDesc> declared = program.program.Parameters();
  std::vector<Path> files;
  try {
    if (const auto source =
            ChooseParameters(model, program, declared, parameters))
      files = ParameterFiles(*source, declared);
  } catch (const Error&) {
    // Parameters that cannot be told from another model's are no sources.
    files.clear();
  }
  return AbsolutePaths(program.path, files);
}

Program ParseProgram(std::string contents) {
  return Parse(std::move(contents)).program;
}

Model ParseModel(std::string program, std::string_view parameters) {
  Model model;
  try {
    model.program = ParseProgram(std::move(program));
  } catch (const Error& error) {
    Fail(error.code(), "cannot load the program buffer: ", error.what());
  }
  const std::vector<VarDesc> declared = model.program.Parameters();
  if (parameters.empty() && WritesAll(model.program, declared)) return model;
  PageRecycler recycler;
  FileReader file("the parameter buffer", parameters);
  model.parameters = ReadRecords(file, declared);
  RestoreCompressedWeights(model);
  return model;
}

std::vector<Path> SaveModel(const Model& model, const Path& program_file,
                            const SaveOptions& options) {
  Require(program_file.extension() != ".pdiparams", "'", program_file,
          "' cannot be the program's file");
  // The program comes last, so that it never appears without its parameters.
  std::list<AtomicFileWriter> files;
  files.emplace_back(program_file)
      .Write(!options.copy_program.empty()
                 ? ReadPrefix(options.copy_program, kMaxProgramBytes)
             : program_file.extension() == ".pbtxt"
                 ? SerializeTextProgram(ToPaddleForm(model.program).program)
                 : SerializeBinaryProgram(ToPaddleForm(model.program).program));
  const std::vector<VarDesc> declared = model.program.Parameters();
  if (!model.parameters.empty() || !WritesAll(model.program, declared)) {
    AtomicFileWriter& parameters =
        files.emplace_front(Path(program_file).replace_extension(".pdiparams"));
    for (const VarDesc& var : declared) {
      const auto found = model.parameters.find(var.name);
      Require(found != model.parameters.end(), "parameter '", var.name,
              "' has no value");
      WriteRecord(found->second, parameters);
    }
  }
  files.remove_if([](AtomicFileWriter& file) { return file.ChangesNothing(); });
  for (const AtomicFileWriter& file : files)
    RequireReplaceable(model, file.path(), options);
  std::vector<Path> changed;
  for (AtomicFileWriter& file : files) {
    file.Commit();
    changed.push_back(file.path());
  }
  return changed;
}

}  // namespace paddle_ops
