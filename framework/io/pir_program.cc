#include "paddle_ops/framework/io/pir_program.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/pir_aliases.h"
#include "paddle_ops/framework/io/pir_json.h"
#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/framework/op/registry.h"

namespace paddle_ops {
namespace {

using pir::BlockOf;
using pir::IdOf;
using pir::Json;
using pir::ListAt;

constexpr int kNewestVersion = 4;
constexpr int kMaxNesting = 100;

// An operand feeds an attribute if the operator has one of that name, and no
// such slot.
bool IsAttribute(const Schema& schema, std::string_view name) {
  return std::ranges::count(schema.attrs(), name, &Schema::AttrField::name) >
             0 &&
         std::ranges::count(schema.inputs(), name, &Schema::InputSlot::name) ==
             0;
}

std::string OurName(const PirForm& form, const std::string& attr) {
  for (const auto& [theirs, ours] : form.renamed) {
    if (theirs == attr) return std::string(ours);
  }
  return attr;
}

class Lowering {
 public:
  // `main` must outlive it.
  explicit Lowering(const Json& main) : main_(main), aliases_(main) {}

  Program Lower() {
    program_.blocks[0].vars = {
        {.name = "feed", .kind = VarKind::kFeedList, .persistable = true},
        {.name = "fetch", .kind = VarKind::kFetchList, .persistable = true}};
    Survey(main_, 0);
    LowerBlock(main_, 0);
    RemoveInlinedConstants();
    return std::move(program_);
  }

 private:
  // Finds what must be known before the first operator is lowered.
  void Survey(const Json& block, int depth) {
    Require(depth <= kMaxNesting, "its blocks are nested past the limit of ",
            kMaxNesting);
    for (const Json& op : ListAt(block, "ops")) {
      const std::string_view name = pir::KindOf(op);
      for (const Json& operand : ListAt(op, "I")) used_.insert(IdOf(operand));
      if (name == "p") taken_.insert(op.at("A").at(3).get<std::string>());
      if (name == "data" || name == "feed" || name == "fetch")
        taken_.insert(
            OpDesc{.attrs = pir::ReadAttributes(op)}.Attr<std::string>("name",
                                                                       ""));
      for (const Json& region : ListAt(op, "regions"))
        Survey(BlockOf(region), depth + 1);
    }
  }

  std::string Declare(int block, VarDesc var) {
    if (var.name.empty()) {
      do {
        var.name = StrCat("v", ++name_count_);
      } while (taken_.contains(var.name));
    }
    declared_[var.name] = var;
    program_.blocks[block].vars.push_back(var);
    return var.name;
  }

  // Declares the variables of one result: several if it is a vector.
  const Strings& Define(int block, const Json& result) {
    const Json& type = result.at("TT");
    Strings names;
    if (pir::KindOf(type) == "t_vec") {
      for (const Json& member : type.at("D"))
        names.push_back(Declare(block, pir::ReadType(member)));
    } else if (IdOf(result) != 0) {
      names.push_back(Declare(block, pir::ReadType(type)));
    }
    return values_[IdOf(result)] = std::move(names);
  }

  const Strings& NamesOf(const Json& operand) {
    const auto found = values_.find(IdOf(operand));
    Require(found != values_.end(), "value ", IdOf(operand),
            " is used before it is defined");
    return found->second;
  }

  Strings AllNames(const Json& operands) {
    Strings names;
    for (const Json& operand : operands) {
      const Strings& members = NamesOf(operand);
      names.insert(names.end(), members.begin(), members.end());
    }
    return names;
  }

  void Emit(int block, OpDesc op) {
    program_.blocks[block].ops.push_back(std::move(op));
  }
  void Copy(int block, const std::string& from, const std::string& to) {
    if (from != to) Emit(block, {"assign", {{"X", {from}}}, {{"Out", {to}}}});
  }
  std::string CopyOf(int block, const std::string& from,
                     const std::string& name = "") {
    const VarDesc& source = declared_.at(from);
    std::string copy =
        Declare(block, {name, source.kind, source.dtype, source.dims});
    Copy(block, from, copy);
    return copy;
  }

  // Assigns all at once: a source may also be a destination.
  void CopyAll(int block, Strings from, const Strings& to) {
    Require(from.size() == to.size(), "a block yields ", from.size(),
            " values instead of ", to.size());
    for (size_t i = 0; i < from.size(); ++i) {
      if (from[i] != to[i] && std::count(to.begin(), to.end(), from[i]) > 0)
        from[i] = CopyOf(block, from[i]);
    }
    for (size_t i = 0; i < from.size(); ++i) Copy(block, from[i], to[i]);
  }

  // Returns what the block yields.
  Strings LowerBlock(const Json& source, int block) {
    for (const Json& op : ListAt(source, "ops")) {
      if (pir::KindOf(op) == "yield") return AllNames(ListAt(op, "I"));
      LowerOp(op, block);
    }
    return {};
  }

  Strings DefineResults(const Json& op, int block) {
    for (const Json& result : ListAt(op, "O")) Define(block, result);
    return AllNames(ListAt(op, "O"));
  }

  void LowerIf(const Json& op, int block) {
    const std::string condition = NamesOf(op.at("I").at(0)).at(0);
    const Strings results = DefineResults(op, block);
    const std::string negation = Declare(block, {.dtype = DType::kBool});
    Emit(block, {"logical_not", {{"X", {condition}}}, {{"Out", {negation}}}});
    for (size_t i = 0; i < op.at("regions").size(); ++i) {
      const int branch = program_.AddBlock(block, {}, {});
      CopyAll(branch, LowerBlock(BlockOf(op.at("regions").at(i)), branch),
              results);
      Emit(block, {"conditional_block",
                   {{"Cond", {i == 0 ? condition : negation}}},
                   {{"Out", results}},
                   {{"sub_block", Attribute::Block(branch)},
                    {"is_scalar_condition", true}}});
    }
  }

  void LowerWhile(const Json& op, int block) {
    Strings state = DefineResults(op, block);
    const Json& source = BlockOf(op.at("regions").at(0));
    for (size_t i = 0; i < source.at("args").size(); ++i) {
      values_[pir::ReadInteger(source.at("args").at(i).at("#"))] =
          NamesOf(op.at("O").at(i));
    }
    state.insert(state.begin(), Declare(block, {.dtype = DType::kBool}));
    CopyAll(block, AllNames(op.at("I")), state);
    const int body = program_.AddBlock(block, {}, {});
    CopyAll(body, LowerBlock(source, body), state);
    Emit(block, {"while",
                 {{"Condition", {state[0]}}, {"X", state}},
                 {{"Out", state}},
                 {{"sub_block", Attribute::Block(body)}, {"is_test", true}}});
  }

  void LowerNamedValue(const Json& result, const std::string& name,
                       bool persistable) {
    VarDesc var = pir::ReadType(result.at("TT"));
    var.name = name;
    var.persistable = persistable;
    values_[IdOf(result)] = {
        declared_.contains(name) ? name : Declare(0, std::move(var))};
  }

  void LowerData(const Json& op, const OpDesc& attrs) {
    const auto name = attrs.Attr<std::string>("name", "");
    const bool persistable =
        OpDesc{.attrs = pir::ReadAttributes({{"A", ListAt(op, "OA")}})}.Attr(
            "persistable", false);
    LowerNamedValue(op.at("O").at(0), name, persistable);
    if (!persistable)
      Emit(0, {"feed",
               {{"X", {"feed"}}},
               {{"Out", {name}}},
               {{"col", feed_count_++}}});
  }

  void LowerFetch(const Json& op, const OpDesc& attrs) {
    const std::string source = NamesOf(op.at("I").at(0)).at(0);
    const auto name = attrs.Attr<std::string>("name", "");
    const std::string fetched =
        declared_.contains(name) ? source : CopyOf(0, source, name);
    fetches_.push_back({"fetch",
                        {{"X", {fetched}}},
                        {{"Out", {"fetch"}}},
                        {{"col", attrs.Attr("col", 0)}}});
    for (const Json& result : ListAt(op, "O")) values_[IdOf(result)] = {source};
  }

  void LowerOp(const Json& op, int block) {
    const auto& tag = op.at("#").get_ref<const std::string&>();
    if (tag == "p") {
      // A recurrent layer's dropout state is a parameter that no file stores.
      const bool stored = !op.contains("OA") || op.at("OA").at(0) != 0;
      LowerNamedValue(op.at("O"), op.at("A").at(3).get<std::string>(), stored);
      if (op.contains("OA") && op.at("OA").at(1) != 0) StopGradient(op.at("O"));
      return;
    }
    OpDesc desc{.attrs = pir::ReadAttributes(op)};
    if (tag == "0.combine") {
      values_[IdOf(op.at("O").at(0))] = AllNames(op.at("I"));
    } else if (tag == "0.split" || tag == "0.slice") {
      size_t index = desc.Attr<int64_t>("index", 0);
      for (const Json& result : op.at("O"))
        values_[IdOf(result)] = {NamesOf(op.at("I").at(0)).at(index++)};
    } else if (tag == "1.data" || tag == "1.feed") {
      LowerData(op, desc);
    } else if (tag == "1.fetch") {
      LowerFetch(op, desc);
    } else if (tag == "1.if") {
      LowerIf(op, block);
    } else if (tag == "1.while") {
      LowerWhile(op, block);
    } else if (tag == "1.select_input") {
      const Strings names = AllNames(op.at("I"));
      Emit(block,
           {"select_input",
            {{"Mask", {names.at(0)}}, {"X", {names.begin() + 1, names.end()}}},
            {{"Out", DefineResults(op, block)}}});
    } else if (tag == "1.full_int_array" || tag == "0.constant") {
      const Attribute values = desc.attrs.at("value");
      const Strings names = DefineResults(op, block);
      const VarDesc& var = declared_.at(names.at(0));
      NoteConstant(op, values);
      Emit(block, {"assign_value",
                   {},
                   {{"Out", names}},
                   {{"shape", var.dims.value_or(Ints())},
                    {"dtype", var.dtype},
                    {"values", values}}});
    } else if (pir::IsDetach(pir::KindOf(op)) &&
               aliases_.IsOverwritten(IdOf(op.at("O").at(0)))) {
      const Strings names = NamesOf(op.at("I").at(0));
      values_[IdOf(op.at("O").at(0))] = names;
      // One variable stands for both tensors, so no gradient can be right.
      if (pir::StopsGradient(op))
        Emit(block, {"share_data", {{"X", names}}, {{"Out", names}}});
    } else if (tag != "0.shadow_output") {
      LowerByForm(op, std::move(desc), block);
      // On other operators the flag only says that the inputs had it.
      if (pir::IsDetach(pir::KindOf(op)) && pir::StopsGradient(op))
        StopGradient(op.at("O").at(0));
    }
  }

  // For a result that was just declared.
  void StopGradient(const Json& result) {
    for (BlockDesc& block : program_.blocks) {
      if (!block.vars.empty() &&
          NamesOf(result) == Strings{block.vars.back().name})
        block.vars.back().stop_gradient = true;
    }
  }

  void NoteConstant(const Json& op, const Attribute& value) {
    if (!aliases_.IsOverwritten(IdOf(op.at("O").at(0))))
      constants_[NamesOf(op.at("O").at(0)).at(0)] = value;
  }

  void NoteFull(const Json& op, const OpDesc& desc) {
    if (const auto shape = desc.Attr<Ints>("shape", {});
        !shape.empty() && shape != Ints{1})
      return;
    const auto value = desc.Attr<Number>("value", {});
    VisitDType(RealOf(desc.Attr("dtype", DType::kFloat32)), [&]<class T>(T) {
      NoteConstant(op, kIsFloat<T>
                           ? Attribute(ConvertElement<double>(value.To<T>()))
                           : Attribute(ConvertElement<int64_t>(value.To<T>())));
    });
  }

  void LowerByForm(const Json& op, OpDesc source, int block) {
    const auto& tag = op.at("#").get_ref<const std::string&>();
    const std::string_view name = pir::KindOf(op);
    const Json& operands = ListAt(op, "I");
    // Paddle's passes move an operator to this dialect, where protobuf has a
    // mark.
    const bool is_onednn = tag.starts_with("onednn_op.");
    if (is_onednn) source.attrs["use_mkldnn"] = true;
    const PirForm* form =
        tag.starts_with("1.") || is_onednn
            ? OpRegistry::Global().FindPirForm(
                  name.substr(0, name.size() - (name.ends_with('_') ? 1 : 0)))
            : nullptr;
    if (form == nullptr) {
      Emit(block, {tag.starts_with("1.") ? StrCat("pd_op.", name)
                                         : StrCat("pir.", tag),
                   {{"X", AllNames(operands)}},
                   {{"Out", DefineResults(op, block)}}});
      return;
    }
    OpDesc desc{std::string(form->type)};
    for (const auto& [key, value] : form->implied)
      desc.attrs.emplace(key, value);
    for (auto& [key, value] : source.attrs)
      desc.attrs[OurName(*form, key)] = std::move(value);
    const OpInfo& info = *OpRegistry::Global().Find(form->type);
    const auto fields = info.clone(info.prototype.get());
    Schema schema;
    info.describe(fields.get(), schema);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Strings& names = NamesOf(operands.at(i));
      if (IdOf(operands.at(i)) == 0) continue;
      // An operand that a later release added becomes a slot that binding
      // refuses.
      const std::string port = i < form->operands.size()
                                   ? std::string(form->operands[i])
                                   : StrCat("operand ", i);
      if (IsAttribute(schema, port)) {
        const auto constant =
            names.size() == 1 ? constants_.find(names[0]) : constants_.end();
        desc.attrs[port] = constant != constants_.end()
                               ? constant->second
                               : Attribute::FromVariables(names);
      } else if (!port.empty()) {
        desc.inputs[port] = names;
      }
    }
    const int overwritten = pir::OverwrittenOperand(name);
    for (size_t i = 0; i < ListAt(op, "O").size(); ++i) {
      const Json& result = op.at("O").at(i);
      const Strings names = i == 0 && overwritten >= 0
                                ? values_[IdOf(result)] =
                                      NamesOf(operands.at(overwritten))
                                : Define(block, result);
      if (i < form->results.size() && !form->results[i].empty())
        desc.outputs[std::string(form->results[i])] = names;
      else if (used_.contains(IdOf(result)) && !names.empty())
        desc.outputs[StrCat("result ", i)] = names;
    }
    if (name == "full") NoteFull(op, desc);
    Emit(block, std::move(desc));
  }

  void RemoveInlinedConstants() {
    for (OpDesc& fetch : fetches_) Emit(0, std::move(fetch));
    for (const BlockDesc& block : program_.blocks) {
      for (const OpDesc& op : block.ops) {
        const auto keep = [this](const Strings& names) {
          for (const std::string& name : names) constants_.erase(name);
        };
        for (const auto& [slot, names] : op.inputs) keep(names);
        for (const auto& [name, attr] : op.attrs) keep(attr.strings);
      }
    }
    for (BlockDesc& block : program_.blocks) {
      std::erase_if(block.ops, [&](const OpDesc& op) {
        return constants_.contains(op.Output("Out"));
      });
      std::erase_if(block.vars, [&](const VarDesc& var) {
        return constants_.contains(var.name);
      });
    }
  }

  const Json& main_;
  const pir::Aliases aliases_;
  Program program_;
  std::vector<OpDesc> fetches_;
  std::unordered_map<int64_t, Strings> values_ = {{0, {}}};
  std::unordered_map<std::string, VarDesc> declared_;
  std::unordered_map<std::string, Attribute> constants_;
  // A result with no counterpart gets a slot only if it is used, so that the
  // error can name it.
  std::unordered_set<int64_t> used_;
  std::unordered_set<std::string> taken_;
  int64_t name_count_ = 0;
  int feed_count_ = 0;
};

}  // namespace

Program ParsePirProgram(const std::string& text) {
  try {
    // Copying a JSON value recurses, so depth is limited while parsing.
    const Json file = Json::parse(
        text,
        [](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
          Require(depth < 10 * kMaxNesting, "it is nested too deeply");
          return true;
        });
    if (!file.contains("base_code") ||
        file.at("base_code").value("magic", "") != "pir") {
      Fail(ErrorCode::kBadFile, "it is JSON, but not a Paddle program");
    }
    const int64_t version =
        pir::ReadInteger(file.at("base_code").at("version"));
    if (version > kNewestVersion)
      Fail(ErrorCode::kUnsupported, "PIR version ", version, " is newer than ",
           kNewestVersion, ", the last that is known");
    const Json& region = file.at("program").at("regions").at(0);
    if (region.contains("id"))
      Fail(ErrorCode::kUnsupported,
           "it is from Paddle 3.0 beta 0 or 1; export it again with 3.0 or "
           "later");
    Program program = Lowering(BlockOf(region)).Lower();
    // Releases 3.0 to 3.3 write versions 1 to 4.
    program.version = 3'000'000 + 1000 * (std::max<int64_t>(version, 1) - 1);
    return program;
  } catch (const Json::exception& error) {
    Fail(ErrorCode::kBadFile, "its JSON is cut or damaged: ", error.what());
  } catch (const std::out_of_range&) {
    Fail(ErrorCode::kBadFile,
         "an operator lacks an operand, a result or an attribute");
  }
}

}  // namespace paddle_ops
