// docs/operators.md is the runner's reference, plus the checks that each
// operator has.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "tests/operators/fixtures.h"
#include "tests/operators/harness.h"
#include "tests/support/command.h"

namespace paddle_ops {
namespace {

using Checks = std::map<std::string, std::set<std::string>>;

Checks FindChecks() {
  Checks checks;
  for (const std::vector<OpCase>& cases : {RecordedCases(), KnownCases()}) {
    for (const OpCase& test : cases) {
      if (test.error.empty()) checks[test.type].insert(test.oracle);
    }
  }
  for (const auto& [kind, release] : {std::pair("exports_", "2.6.2"),
                                      {"exports_", "3.3.1"},
                                      {"gradients_", "2.6.2"}}) {
    for (const nlohmann::json& record :
         ReadFixtures(StrCat(kind, release, ".jsonl"))) {
      for (const BlockDesc& block : ParseProgram(record["program"]).blocks) {
        for (const OpDesc& op : block.ops)
          for (const std::string& type :
               {op.type, OpRegistry::Global().Resolve(op).type})
            checks[type].insert(StrCat("Paddle ", release));
      }
    }
  }
  for (const OpCase& test : GradientCases()) {
    const std::string gradient = test.type + "_grad";
    if (OpRegistry::Global().Find(gradient) != nullptr)
      checks[gradient].insert("finite differences");
  }
  std::string programs;
  for (const char* folder : {"tests/framework", "tests/concurrency",
                             "tests/support", "tests/training"}) {
    for (const auto& file :
         std::filesystem::directory_iterator(SourcePath(folder)))
      programs += ReadFile(file);
  }
  for (const OpInfo* op : OpRegistry::Global().List()) {
    if (op->internal) {
      checks[op->type] = {"unoptimised runs"};
    } else if (!checks.contains(op->type) &&
               programs.find('"' + op->type + '"') != std::string::npos) {
      checks[op->type] = {"test programs"};
    }
  }
  return checks;
}

TEST(Reference, EveryOperatorHasACheckAndTheDocsSayWhich) {
  Checks checks = FindChecks();
  std::string text = Runner({"ops", "--markdown"}).out + "\n";
  for (size_t at = text.find("\n## "); at != std::string::npos;
       at = text.find("\n## ", at)) {
    const std::string type =
        text.substr(at + 4, text.find('\n', at + 1) - at - 4);
    EXPECT_FALSE(checks[type].empty()) << type << " has no test";
    at = std::min(text.find("\n## ", at + 1), text.size() - 1);
    text.insert(at, StrCat("- Checked against: ", StrJoin(checks[type]), "\n"));
  }
  text.pop_back();
  if (std::getenv("PADDLE_OPS_UPDATE_DOCS") != nullptr)
    WriteFile(SourcePath("docs/operators.md"), text);
  EXPECT_TRUE(text == ReadFile(SourcePath("docs/operators.md")))
      << "run: PADDLE_OPS_UPDATE_DOCS=1 tools/test.sh";
}

}  // namespace
}  // namespace paddle_ops
