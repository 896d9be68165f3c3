// What `inspect --place=cuda:0` says of the public models.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "paddle_ops/framework/op/op_info.h"
#include "tests/support/command.h"

namespace paddle_ops {
namespace {

using Json = nlohmann::json;

// These decode or choose among results, or tell which image each belongs to.
bool IsALastStep(const std::string& type) {
  const OpInfo& op = *OpRegistry::Global().Find(type);
  return (op.source.starts_with("detection/") &&
          op.cuda_module_dtypes.empty()) ||
         type == "viterbi_decode";
}

// It has one number for each sample.
bool IsSmall(const Json& copy) {
  return copy["shape"] == Json::array({-1}) ||
         copy["shape"] == Json::array({-1, 1});
}

bool IsASequenceModel(const Json& facts) {
  return facts["ops"].contains("lstm") || facts["ops"].contains("gru");
}

using Placement = SharedFilesTest;

TEST_F(Placement, NoModelCopiesItsImagesToTheHost) {
  Need("programs");
  if (IsSkipped()) return;
  int models = 0;
  for (const char* folder : {"models", "programs"}) {
    for (const auto& model :
         std::filesystem::directory_iterator(SharedPath(folder))) {
      SCOPED_TRACE(model.path());
      if (model.path().filename() == "fluid_0.11_pickle") continue;
      const Json facts =
          Json::parse(Runner({"inspect", model.path(), "--place=cuda:0",
                              "--json", "--params=absent"})
                          .out);
      if (IsASequenceModel(facts) || !facts["unsupported_ops"].empty())
        continue;
      ++models;
      for (const Json& copy : facts.at("copied_to_host"))
        EXPECT_TRUE(
            IsSmall(copy) ||
            std::ranges::all_of(copy["readers"].get<Strings>(), IsALastStep))
            << copy;
    }
  }
  EXPECT_GE(models, 27);
}

}  // namespace
}  // namespace paddle_ops
