// docs/operators.md and docs/operators are the runner's reference, plus the
// checks that each operator has.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/op_info.h"
#include "tests/operators/case_files.h"
#include "tests/operators/fixtures.h"
#include "tests/operators/harness.h"
#include "tests/support/command.h"

namespace paddle_ops {
namespace {

using Checks = std::map<std::string, std::set<std::string>>;

Checks FindChecks() {
  Checks checks;
  for (const OpCase& test : AllCases()) {
    if (test.error.empty()) checks[test.type].insert(test.oracle);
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
  // The coverage test fails unless each of the rest runs in some program.
  for (const OpInfo* op : OpRegistry::Global().List()) {
    if (op->internal) {
      checks[op->type] = {"unoptimised runs"};
    } else if (!checks.contains(op->type)) {
      checks[op->type] = {"test programs"};
    }
  }
  return checks;
}

// By path, with the checks added to each entry.
std::map<std::string, std::string> Pages() {
  Checks checks = FindChecks();
  std::map<std::string, std::string> pages;
  std::string path = "docs/operators.md";
  std::string type;
  std::istringstream lines(Runner({"ops", "--markdown"}).out + "\n#");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#') && !pages.empty()) {
      pages[path].pop_back();
      if (!type.empty()) {
        pages[path] +=
            StrCat("- Checked against: ", StrJoin(checks[type]), "\n");
      }
      if (line == "#") break;
      const std::string title = line.substr(line.find(' ') + 1);
      const bool starts_page = line.starts_with("# ");
      type = starts_page ? "" : title;
      if (starts_page) path = StrCat("docs/operators/", title, ".md");
      if (!starts_page) pages[path] += '\n';
    }
    pages[path] += line + '\n';
  }
  return pages;
}

void ExpectFresh(const std::string& path, const std::string& text) {
  if (std::getenv("PADDLE_OPS_UPDATE_DOCS") != nullptr)
    WriteFile(SourcePath(path), text);
  EXPECT_TRUE(text == ReadFile(SourcePath(path)))
      << path << " is stale; run: PADDLE_OPS_UPDATE_DOCS=1 tools/test.sh";
}

TEST(Reference, TheBuildKnowsTheSourceOfEachOperator) {
  const OpRegistry& registry = OpRegistry::Global();
  std::map<std::string, std::set<std::string_view>> names;
  for (const OpInfo* op : registry.List())
    names[std::string(op->source)].insert(op->type);
  for (const PirForm* form : registry.ListPirForms())
    names[std::string(registry.Find(form->type)->source)].insert(form->name);
  // The tests' own operators have no source.
  names.erase("");
  std::string text =
      "# Written by reference_test.cc: each file, with its operators' types "
      "and PIR names.\n";
  for (const auto& [source, own] : names) {
    text += source;
    for (const std::string_view name : own) text += StrCat(" ", name);
    text += '\n';
  }
  ExpectFresh("cmake/operator_sources.txt", text);
}

TEST(Reference, TheDocsSayWhatChecksEachOperator) {
  const std::map<std::string, std::string> pages = Pages();
  for (const auto& [path, text] : pages) ExpectFresh(path, text);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(
                              SourcePath("docs/operators")),
                          {}),
            std::ssize(pages) - 1);
}

}  // namespace
}  // namespace paddle_ops
