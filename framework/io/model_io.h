// Models on disk. All functions are thread-safe, and throw an Error that names
// the file and the cause.

#ifndef PADDLE_OPS_FRAMEWORK_IO_MODEL_IO_H_
#define PADDLE_OPS_FRAMEWORK_IO_MODEL_IO_H_

#include <filesystem>
#include <string>

#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

enum class ProgramFormat { kProtobuf, kProtobufText, kPirJson };

struct ProgramFile {
  std::filesystem::path path;
  ProgramFormat format = ProgramFormat::kProtobuf;
  Program program;
};

// `model` is a folder, a prefix, a program file or its parameter file.
PADDLE_OPS_API ProgramFile LoadProgram(const std::filesystem::path& model);
// `parameters`, a combined file or a folder of per-variable files, is by
// default found beside the program.
PADDLE_OPS_API Model LoadModel(const std::filesystem::path& model,
                               const std::filesystem::path& parameters = {});
// From the contents of a program file in any format.
PADDLE_OPS_API Program ParseProgram(std::string contents);

// From the contents of a program file and of its combined parameter file.
PADDLE_OPS_API Model ParseModel(std::string program,
                                std::string_view parameters);

// Writes protobuf, as text if `program_file` ends in .pbtxt, and any parameters
// beside it with the extension .pdiparams. Each file appears whole or not at
// all.
PADDLE_OPS_API void SaveModel(const Model& model,
                              const std::filesystem::path& program_file);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_MODEL_IO_H_
