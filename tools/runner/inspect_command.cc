#include <algorithm>
#include <array>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/platform/path.h"
#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"

namespace paddle_ops::runner {
namespace {

Json PortsToJson(const std::vector<VarDesc>& ports) {
  Json list = Json::array();
  for (const VarDesc& port : ports) {
    list.push_back({{"name", port.name},
                    {"dtype", port.dtype == DType::kUndefined
                                  ? Json()
                                  : Json(DTypeName(port.dtype))},
                    {"shape", port.dims ? Json(*port.dims) : Json()},
                    {"lod_level", port.lod_level}});
  }
  return list;
}

// Counts of steps by place, and then by type, with the reason for one on the
// CPU.
using PlacementCounts = std::map<std::string, std::map<std::string, int64_t>>;

PlacementCounts CountPlacement(const std::vector<PlacedStep>& steps) {
  PlacementCounts counts;
  for (const PlacedStep& step : steps) {
    ++counts[StrCat(step.place)]
            [step.reason.empty() ? step.type
                                 : StrCat(step.type, " (", step.reason, ")")];
  }
  return counts;
}

Json CopiesToJson(const std::vector<PlacedStep>& steps) {
  Json list = Json::array();
  for (const PlacedStep& step : steps) {
    if (!step.copied) continue;
    list.push_back(PortsToJson({*step.copied})[0]);
    list.back()["readers"] = step.readers;
  }
  return list;
}

std::string DescribeVariable(const VarDesc& variable) {
  return StrCat(
      variable.name,
      variable.dims ? StrCat(" ", variable.dtype, " ", *variable.dims) : "",
      variable.lod_level > 0 ? " with LoD" : "");
}

void PrintPlacement(const std::vector<PlacedStep>& steps) {
  for (const auto& [place, counts] : CountPlacement(steps)) {
    std::cout << "steps on " << place << ":\n";
    for (const auto& [step, count] : counts)
      std::cout << std::setw(7) << count << ' ' << step << '\n';
  }
  std::string copies;
  for (const PlacedStep& step : steps) {
    if (step.copied)
      copies += StrCat("  ", DescribeVariable(*step.copied), ", for ",
                       StrJoin(step.readers), "\n");
  }
  if (!steps.empty())
    std::cout << "copied to the host before the outputs:"
              << (copies.empty() ? " nothing\n" : "\n" + copies);
}

// A convolution or product, as it would run with these options on this CPU.
struct Layer {
  PlacedStep step;
  std::string precision;
};

std::optional<std::string> PrecisionOf(const std::string& type) {
  static const std::map<std::string, std::string> kPrecisions = {
      {"@attention", "float32"},
      {"@fused_conv2d", "float32"},
      {"@fused_conv2d_transpose", "float32"},
      {"@fused_linear", "float32"},
      {"@bfloat16_conv2d", "bfloat16"},
      {"@bfloat16_linear", "bfloat16"},
      {"@int8_conv2d", "int8"},
      {"@int8_linear", "int8"}};
  if (!kPrecisions.contains(type)) return std::nullopt;
  return kPrecisions.at(type);
}

// The weights decide what runs in int8. A program whose weights are absent or
// damaged is still worth inspecting, so their fault is only noted.
std::vector<Layer> ListLayers(const std::string& path, const Options& options,
                              std::string& fault) {
  std::vector<Layer> layers;
  try {
    for (const PlacedStep& step : PlanPlacement(LoadFromFlags(path), options)) {
      if (const auto precision = PrecisionOf(step.type))
        layers.push_back({step, *precision});
    }
  } catch (const Error& error) {
    fault = error.what();
  }
  return layers;
}

void PrintLayers(const std::vector<Layer>& layers) {
  if (layers.empty()) return;
  if (std::ranges::all_of(layers, [](const Layer& layer) {
        return layer.precision == "float32";
      })) {
    std::cout << "layers: " << layers.size() << ", all in float32\n";
    return;
  }
  std::cout << "layers:\n";
  for (const auto& [step, precision] : layers)
    std::cout << std::setw(10) << precision
              << StrCat(" ", step.type, ", block ", step.block, ", operator ",
                        step.index, "\n");
}

// A DOT string that shows `text` as it is.
std::string Quote(const std::string& text) {
  const auto valid =
      Json::parse(
          Json(text).dump(-1, ' ', false, Json::error_handler_t::replace))
          .get<std::string>();
  std::string quoted = "\"";
  for (const char c : valid) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c == '&' ? "&amp;"
                       : std::string(
                             1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return quoted + '"';
}

// An edge runs from the latest writer of each variable that an operator reads.
void PrintDot(const Program& program) {
  std::string edges;
  std::map<std::string, std::string> writers;
  std::cout << "digraph program {\n  node [shape=box];\n";
  for (size_t b = 0; b < program.blocks.size(); ++b) {
    std::cout << StrCat("  subgraph cluster_", b, " {\n    label=\"block ", b,
                        "\";\n    b", b, " [shape=point];\n");
    for (size_t i = 0; i < program.blocks[b].ops.size(); ++i) {
      const OpDesc& op = program.blocks[b].ops[i];
      const std::string id = StrCat("b", b, "_", i);
      std::cout << StrCat("    ", id, " [label=", Quote(op.type), "];\n");
      const auto connect = [&](const Strings& names) {
        for (const std::string& name : names) {
          if (writers.contains(name))
            edges += StrCat("  ", writers[name], " -> ", id,
                            " [label=", Quote(name), "];\n");
        }
      };
      for (const auto& [slot, names] : op.inputs) connect(names);
      for (const auto& [name, attr] : op.attrs) {
        if (attr.names_variables()) connect(attr.strings);
        if (attr.type == AttrType::kBlock && attr.ints[0] >= 0)
          edges +=
              StrCat("  ", id, " -> b", attr.ints[0], " [style=dashed];\n");
      }
      for (const auto& [slot, names] : op.outputs) {
        for (const std::string& name : names) writers[name] = id;
      }
    }
    std::cout << "  }\n";
  }
  std::cout << edges << "}\n";
}

}  // namespace

void InspectCommand(const Strings& arguments) {
  static constexpr std::array kFormats = {"protobuf", "pbtxt", "pir"};
  Require(arguments.size() == 1 && !(FLAGS_json && FLAGS_dot),
          "usage: paddle-ops inspect MODEL [--json | --dot]");
  const ProgramFile file = LoadProgram(PathOf(arguments[0]));
  const Program& program = file.program;
  if (FLAGS_dot) return PrintDot(program);
  std::map<std::string, int64_t> counts;
  for (const BlockDesc& block : program.blocks) {
    for (const OpDesc& op : block.ops) ++counts[op.type];
  }
  const char* format = kFormats[static_cast<int>(file.format)];
  const Strings unsupported = OpRegistry::Global().Unsupported(program);
  const Options options = OptionsFromFlags();
  const std::vector<PlacedStep> placed =
      options.place.is_cpu() || !unsupported.empty()
          ? std::vector<PlacedStep>()
          : PlanPlacement({program, MakeUpParameters(program)}, options);
  std::string fault;
  const std::vector<Layer> layers =
      unsupported.empty() ? ListLayers(arguments[0], options, fault)
                          : std::vector<Layer>();
  if (FLAGS_json) {
    Json facts({{"format", format},
                {"blocks", program.blocks.size()},
                {"parameters", program.Parameters().size()},
                {"inputs", PortsToJson(program.Feeds())},
                {"outputs", PortsToJson(program.Fetches())},
                {"ops", counts},
                {"unsupported_ops", unsupported}});
    if (!placed.empty()) {
      facts["placement"] = CountPlacement(placed);
      facts["copied_to_host"] = CopiesToJson(placed);
    }
    for (const auto& [step, precision] : layers)
      facts["layers"].push_back({{"block", step.block},
                                 {"operator", step.index},
                                 {"type", step.type},
                                 {"precision", precision}});
    return PrintJson(facts);
  }
  std::cout << StrCat(file.path, ": ", format, ", ", program.blocks.size(),
                      " blocks, ", program.Parameters().size(),
                      " parameters\n");
  for (const auto& [heading, ports] :
       {std::pair("inputs", program.Feeds()), {"outputs", program.Fetches()}}) {
    std::cout << heading << ":\n";
    for (const VarDesc& port : ports)
      std::cout << "  " << DescribeVariable(port) << '\n';
  }
  std::cout << "operators:\n";
  for (const auto& [type, count] : counts)
    std::cout << std::setw(7) << count << ' ' << type << '\n';
  PrintPlacement(placed);
  PrintLayers(layers);
  if (!fault.empty()) std::cout << "layers are unknown: " << fault << '\n';
  if (!unsupported.empty())
    std::cout << "unsupported: " << StrJoin(unsupported) << '\n';
}

}  // namespace paddle_ops::runner
