// Converts a ProgramDesc between protobuf's two formats. Thread-safe.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PROTOBUF_TEXT_H_
#define PADDLE_OPS_FRAMEWORK_IO_PROTOBUF_TEXT_H_

#include <string>

namespace paddle_ops {

// Throws kBadFile, with the line and the column.
std::string ProgramTextToBinary(std::string text);
// `binary` must be a valid message.
std::string ProgramBinaryToText(const std::string& binary);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PROTOBUF_TEXT_H_
