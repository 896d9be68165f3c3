// Parameter files: tensor records, alone or concatenated.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PARAMETERS_H_
#define PADDLE_OPS_FRAMEWORK_IO_PARAMETERS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "paddle_ops/framework/io/file.h"
#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// These check each record against its declaration, which is the only sign of a
// file that belongs to another model.
ParameterMap ReadRecords(FileReader& file,
                         const std::vector<VarDesc>& declared);
ParameterMap ReadCombinedParameters(const std::filesystem::path& path,
                                    const std::vector<VarDesc>& declared);
ParameterMap ReadSeparateParameters(const std::filesystem::path& folder,
                                    const std::vector<VarDesc>& declared);

// The file of one variable. Throws if the name would leave the folder.
std::filesystem::path ParameterPath(const std::filesystem::path& folder,
                                    const std::string& name);

void WriteRecord(const Variable& value, AtomicFileWriter& file);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PARAMETERS_H_
