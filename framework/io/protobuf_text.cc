#include "paddle_ops/framework/io/protobuf_text.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <memory>

#include "paddle_ops/platform/error.h"

namespace paddle_ops {

namespace {

namespace pb = google::protobuf;

// framework.proto as a FileDescriptorSet.
constexpr unsigned char kDescriptors[] = {
#include "paddle_ops_framework.descriptors.inc"
};

// The text format needs reflection, which the generated classes lack.
class Reflection {
 public:
  Reflection() {
    pb::FileDescriptorSet files;
    Require(files.ParseFromArray(kDescriptors, sizeof(kDescriptors)),
            "the library's copy of framework.proto is damaged");
    program_ = factory_.GetPrototype(
        pool_.BuildFile(files.file(0))->FindMessageTypeByName("ProgramDesc"));
  }

  const pb::Message& program() const { return *program_; }

 private:
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
  const pb::Message* program_;
};

std::unique_ptr<pb::Message> NewProgram() {
  // It is never destroyed, since a host's threads may outlive main().
  static const auto* const reflection = new Reflection();
  return std::unique_ptr<pb::Message>(reflection->program().New());
}

struct FirstError : pb::io::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view what) override {
#else
  void AddError(int line, int column, const std::string& what) override {
#endif
    if (message.empty())
      message = StrCat("line ", line + 1, ", column ", column + 1, ": ",
                       std::string(what));
  }
  std::string message;
};

}  // namespace

std::string ProgramTextToBinary(std::string text) {
  // Protobuf ends a comment only at a line feed.
  for (size_t at = text.find('\r'); at != std::string::npos;
       at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  const std::unique_ptr<pb::Message> program = NewProgram();
  if (!parser.ParseFromString(text, program.get()))
    Fail(ErrorCode::kBadFile, error.message);
  return program->SerializeAsString();
}

std::string ProgramBinaryToText(const std::string& binary) {
  const std::unique_ptr<pb::Message> program = NewProgram();
  Require(program->ParseFromString(binary),
          "the program cannot be written as text");
  pb::TextFormat::Printer printer;
  printer.SetUseShortRepeatedPrimitives(true);
  std::string text;
  printer.PrintToString(*program, &text);
  return text;
}

}  // namespace paddle_ops
