#include "paddle_ops/framework/io/checkpoint.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/io/file.h"
#include "paddle_ops/framework/io/parameters.h"

namespace paddle_ops {

namespace {

constexpr std::string_view kMagic = "paddle-ops state";
constexpr uint32_t kVersion = 1;

void WriteText(const std::string& text, AtomicFileWriter& file) {
  file.WriteValue(uint64_t{text.size()});
  file.Write(text);
}

std::string ReadText(FileReader& file) {
  return file.ReadBytes(file.Read<uint64_t>());
}

std::string ReadIdentity(FileReader& file) {
  if (file.ReadBytes(kMagic.size()) != kMagic)
    Fail(ErrorCode::kBadFile, "'", file.path(), "' is not a checkpoint");
  if (file.Read<uint32_t>() != kVersion)
    Fail(ErrorCode::kBadFile, "'", file.path(), "' is from a later release");
  return ReadText(file);
}

}  // namespace

std::string ReadCheckpointIdentity(const std::filesystem::path& path) {
  FileReader file(path);
  return ReadIdentity(file);
}

void WriteCheckpoint(const std::filesystem::path& path,
                     const std::string& identity, const ParameterMap& state) {
  AtomicFileWriter file(path);
  file.Write(kMagic);
  file.WriteValue(kVersion);
  WriteText(identity, file);
  file.WriteValue(uint64_t{state.size()});
  for (const auto& [name, value] : state) WriteText(name, file);
  for (const auto& [name, value] : state) WriteRecord(value, file);
  file.Commit();
}

ParameterMap ReadCheckpoint(const std::filesystem::path& path,
                            const std::string& identity,
                            const ParameterMap& like) {
  FileReader file(path);
  const auto refuse = [&](const auto&... cause) {
    Fail(ErrorCode::kBadFile, "'", path, "' ", cause...);
  };
  if (const std::string stored = ReadIdentity(file); stored != identity)
    refuse("is from other training: it has (", stored, "), and this is (",
           identity, "); remove it to start afresh, or name another place");
  if (file.Read<uint64_t>() != like.size())
    refuse("is from training other parameters");
  std::vector<VarDesc> declared;
  for (const auto& [name, value] : like) {
    if (ReadText(file) != name)
      refuse("is from training other parameters than '", name, "'");
    const auto& tensor = value.Get<Tensor>();
    declared.push_back(
        {.name = name,
         .dtype = tensor.dtype(),
         .dims = Ints(tensor.shape().begin(), tensor.shape().end())});
  }
  return ReadRecords(file, declared);
}

}  // namespace paddle_ops
