// ProgramDesc in its binary and text forms.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PROTOBUF_PROGRAM_H_
#define PADDLE_OPS_FRAMEWORK_IO_PROTOBUF_PROGRAM_H_

#include <string>
#include <string_view>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// These throw kBadFile.
Program ParseBinaryProgram(std::string_view bytes);
Program ParseTextProgram(std::string text);

std::string SerializeBinaryProgram(const Program& program);
std::string SerializeTextProgram(const Program& program);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PROTOBUF_PROGRAM_H_
