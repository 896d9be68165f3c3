#include <algorithm>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/platform/back_end.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

std::map<std::string, Strings> KernelsByPlace(const OpInfo& op) {
  std::map<std::string, Strings> kernels = {{"cpu", {}}};
  for (const Kernel* kernel : OpRegistry::Global().KernelsOf(op)) {
    if (kernel->back_end == BackEndKind::kCpu ||
        kernel->back_end == BackEndKind::kCuda)
      kernels[std::string(BackEndName(kernel->back_end))].emplace_back(
          DTypeName(kernel->dtype));
  }
  for (const DType dtype : op.cuda_module_dtypes)
    kernels["cuda"].emplace_back(DTypeName(dtype));
  return kernels;
}

bool CudaModuleLoads() {
  try {
    BackEndFor(PlaceKind::kCuda);
    return true;
  } catch (const Error& error) {
    OptionsFromFlags().logger.Log(1, error.what());
    return false;
  }
}

template <class Slot>
Strings DescribeSlots(const std::vector<Slot>& slots) {
  Strings texts;
  for (const Slot& slot : slots)
    texts.push_back(StrCat("`", slot.name, slot.list != nullptr ? "[]" : "",
                           slot.optional ? "?" : "", "`"));
  return texts;
}

std::string DescribeAttr(const Schema::AttrField& attr) {
  std::string value = attr.print(attr.field);
  if (!attr.choices.empty()) {
    auto choices = attr.choices;
    const auto chosen = choices.begin() + std::stoi(value);
    std::rotate(choices.begin(), chosen, chosen + 1);
    value = StrJoin(choices, " or ");
  }
  if (attr.required)
    value = attr.choices.empty() ? "required" : "required: " + value;
  return StrCat("`", attr.name, "` (", value.empty() ? "empty" : value,
                attr.tensor_slots.empty() ? "" : "; from ",
                StrJoin(attr.tensor_slots), ")");
}

std::string Reference(const OpInfo& op, std::string_view heading = "## ") {
  const std::shared_ptr<void> instance = op.clone(op.prototype.get());
  Schema schema;
  op.describe(instance.get(), schema);
  Strings attrs;
  for (const Schema::BlockField& block : schema.blocks())
    attrs.push_back(StrCat("`", block.name, "` (required)"));
  for (const Schema::AttrField& attr : schema.attrs())
    attrs.push_back(DescribeAttr(attr));
  Strings refused;
  for (const Schema::NeutralAttr& attr : schema.neutral_attrs())
    refused.push_back(
        StrCat("`", attr.name, "` (", StrJoin(attr.value.ints), ")"));
  std::string text =
      StrCat(heading, op.type, "\n\n", op.summary,
             op.internal ? " Only the passes make it." : "", "\n\n");
  const auto add = [&](const std::string& label, const Strings& items) {
    if (!items.empty()) text += StrCat("- ", label, ": ", StrJoin(items), "\n");
  };
  add("Inputs", DescribeSlots(schema.inputs()));
  add("Outputs", DescribeSlots(schema.outputs()));
  add("Attributes", attrs);
  add("Refused with any other value", refused);
  for (const auto& [place, dtypes] : KernelsByPlace(op))
    add("Kernels on " + place, dtypes);
  if (!op.source.empty())
    add("Source", {StrCat("`operators/", op.source, "`")});
  return text;
}

constexpr std::string_view kHeading = R"(# Operators

Generated from the registry; `paddle-ops ops NAME` prints one entry. [Coverage](coverage.md#what-is-left)
lists the functions of Paddle that are left, each with its reason.

`[]` marks a list of variables and `?` an optional slot. An attribute shows its default, or its
choices with the default first, and the input slots that replace it. An unknown input is an error, and
so is the use of an unknown output. [Models](models.md#attributes) says which other attributes are
ignored. An operator with no kernels works on whole variables, on any place, or runs as others.
)";

// An index, and then a page for each family. Each starts with a heading of the
// first level.
void PrintMarkdown(const std::vector<const OpInfo*>& ops) {
  std::map<std::string_view, const OpInfo*> gradients;
  for (const OpInfo* op : ops) {
    const OpInfo* gradient = OpRegistry::Global().Find(op->type + "_grad");
    if (gradient != nullptr) gradients[gradient->type] = gradient;
  }
  std::map<std::string_view, std::pair<Strings, std::string>> families;
  for (const OpInfo* op : ops) {
    if (gradients.contains(op->type)) continue;
    auto& [types, page] =
        families[op->source.empty()
                     ? "plugins"
                     : op->source.substr(0, op->source.find('/'))];
    types.push_back(StrCat("`", op->type, "`"));
    page += "\n" + Reference(*op);
    if (const auto found = gradients.find(op->type + "_grad");
        found != gradients.end())
      page += "\n" + Reference(*found->second, "### ");
  }
  std::cout << kHeading << "\n| Family | Operators |\n|---|---|\n";
  for (const auto& [name, family] : families)
    std::cout << StrCat("| [", name, "](operators/", name, ".md) | ",
                        StrJoin(family.first), " |\n");
  for (const auto& [name, family] : families)
    std::cout << "\n# " << name << "\n" << family.second;
}

}  // namespace

void OpsCommand(const Strings& arguments) {
  Require(arguments.size() <= 1, "usage: paddle-ops ops [NAME] [--json]");
  std::vector<const OpInfo*> ops = OpRegistry::Global().List();
  if (!arguments.empty()) {
    ops = {OpRegistry::Global().Find(arguments[0])};
    if (ops[0] == nullptr)
      Fail(ErrorCode::kNotFound, "there is no operator '", arguments[0],
           "'; 'paddle-ops ops' lists them");
  }
  if (FLAGS_json) {
    Json list = Json::array();
    const bool has_cuda = CudaModuleLoads();
    for (const OpInfo* op : ops) {
      auto kernels = KernelsByPlace(*op);
      if (has_cuda) {
        kernels.try_emplace("cuda");
      } else {
        kernels.erase("cuda");
      }
      list.push_back({{"name", op->type},
                      {"kernels", kernels},
                      {"has_gradient", op->gradient != nullptr},
                      {"summary", op->summary}});
    }
    return PrintJson(list);
  }
  if (FLAGS_markdown) return PrintMarkdown(ops);
  for (const OpInfo* op : ops) {
    if (!arguments.empty()) {
      std::cout << Reference(*op);
    } else {
      std::cout << std::left << std::setw(30) << op->type << ' ' << op->summary
                << '\n';
    }
  }
}

}  // namespace paddle_ops::runner
