#include "paddle_ops/framework/io/paddle_form.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle_ops/framework/io/attribute_types.h"
#include "paddle_ops/framework/io/op_writer.h"
#include "paddle_ops/framework/io/paddle_signatures.h"
#include "paddle_ops/framework/io/paddle_spellings.h"
#include "paddle_ops/framework/io/unread_fills.h"
#include "paddle_ops/framework/op/op_info.h"
#include "paddle_ops/framework/op/registry.h"

namespace paddle_ops {
namespace {

constexpr int64_t kFirstPirRelease = 3'000'000;
// No attribute has more elements, so a longer tensor is a damaged declaration.
constexpr int64_t kMostElements = 1024;

template <class Map>
void Rename(Map& map, std::string_view from, std::string_view to) {
  const auto found = map.find(from);
  if (found == map.end() || map.contains(to)) return;
  auto node = map.extract(found);
  node.key() = to;
  map.insert(std::move(node));
}

void DropEmptySlots(OpDesc& op) {
  for (SlotMap* slots : {&op.inputs, &op.outputs})
    std::erase_if(*slots, [](const auto& slot) { return slot.second.empty(); });
}

// Where we know a slot or an attribute by two names, takes the one that
// `is_declared` in Paddle.
template <class Fields, class Map, class Test>
void UseDeclaredNames(const Fields& fields, Map& map, const Test& is_declared) {
  for (const auto& field : fields) {
    if (field.alias.empty()) continue;
    if (is_declared(field.name)) {
      if (!is_declared(field.alias)) Rename(map, field.alias, field.name);
    } else if (is_declared(field.alias)) {
      Rename(map, field.name, field.alias);
    }
  }
}

// Null if the operator does not read it.
const Schema::AttrField* FindField(const Schema& schema,
                                   std::string_view name) {
  for (const Schema::AttrField& field : schema.attrs()) {
    if (field.name == name || field.alias == name) return &field;
  }
  return nullptr;
}

// Whether leaving the attribute out would bind its field to the same value. It
// leaves the value in the field.
bool IsDefault(const Schema::AttrField& field, const Attribute& value) {
  if (value.names_variables()) return false;
  const std::string fallback = field.text();
  if (!field.choices.empty()) return value.strings == Strings{fallback};
  try {
    field.read(value, field.field);
  } catch (const Error&) {
    return false;
  }
  return field.text() == fallback;
}

// Our schema of an operator, with the fields that it borrows. It is empty if
// the type is unknown.
class OwnSchema {
 public:
  explicit OwnSchema(std::string_view type) {
    const OpInfo* info = OpRegistry::Global().Find(type);
    if (info == nullptr) return;
    fields_ = info->clone(info->prototype.get());
    info->describe(fields_.get(), schema_);
  }
  const Schema& get() const { return schema_; }

 private:
  std::shared_ptr<void> fields_;
  Schema schema_;
};

class Conformer {
 public:
  // It borrows the form.
  explicit Conformer(PaddleForm& form)
      : form_(form),
        writer_(form.program, [this](OpDesc op) { Conform(std::move(op)); }) {}

  void Run() {
    // A block comes after its parent, whose operator lists what the block uses.
    for (block_ = static_cast<int>(form_.program.blocks.size()) - 1;
         block_ >= 0; --block_) {
      writer_.Enter(block_);
      for (OpDesc& op : std::exchange(form_.program.blocks[block_].ops, {}))
        Conform(std::move(op));
      // This is how a file states an unknown shape, so the form of a saved
      // program equals that of its source.
      for (VarDesc& var : form_.program.blocks[block_].vars) {
        if (!var.dims && var.dtype != DType::kUndefined) var.dims = Ints{-1};
      }
    }
  }

 private:
  void Conform(OpDesc op) {
    if (!Respell(op, writer_)) return;
    DropEmptySlots(op);
    if (const auto paddle = FindPaddleSignature(op.type)) {
      const OwnSchema own(op.type);
      const Schema& schema = own.get();
      UseDeclaredNames(schema.inputs(), op.inputs, [&](std::string_view name) {
        return paddle->FindInput(name) != nullptr;
      });
      UseDeclaredNames(schema.outputs(), op.outputs,
                       [&](std::string_view name) {
                         return paddle->FindOutput(name) != nullptr;
                       });
      UseDeclaredNames(schema.attrs(), op.attrs, [&](std::string_view name) {
        return paddle->FindAttr(name) != nullptr;
      });
      for (const Schema::AttrField& field : schema.attrs())
        MoveTensorsToSlot(op, field, *paddle);
      for (const PaddleSignature::Attr& attr : paddle->attrs) SetType(op, attr);
      ListBlockVariables(op, *paddle);
      AddSideOutputs(op, *paddle);
    }
    // Paddle declares no gradient operator, although it has them.
    if (op.type.find("_grad") == std::string::npos) {
      for (const std::string_view release : kPaddleReleases)
        NoteGaps(op, release);
    }
    form_.program.blocks[block_].ops.push_back(std::move(op));
  }

  // One variable of shape [1] for each element. Nothing if their count is not
  // known.
  Strings ElementsOf(const Strings& names) {
    Strings elements;
    for (const std::string& name : names) {
      const VarDesc var = writer_.Declared(name);
      if (!var.dims || var.dims->size() > 1) return {};
      const int64_t count = var.dims->empty() ? 1 : var.dims->front();
      if (count < 1 || count > kMostElements) return {};
      if (count == 1) {
        elements.push_back(writer_.Reshape(name, {1}));
        continue;
      }
      Strings parts;
      while (std::ssize(parts) < count)
        parts.push_back(writer_.Declare({.dtype = var.dtype, .dims = Ints{1}}));
      writer_.Emit({"split",
                    {{"X", {name}}},
                    {{"Out", parts}},
                    {{"num", count}, {"axis", 0}}});
      elements.insert(elements.end(), parts.begin(), parts.end());
    }
    return elements;
  }

  // Any number may be a tensor here, but in Paddle most have a slot for that.
  void MoveTensorsToSlot(OpDesc& op, const Schema::AttrField& field,
                         const PaddleSignature& paddle) {
    const auto found = op.attrs.find(field.name);
    if (found == op.attrs.end() || !found->second.names_variables()) return;
    const PaddleSignature::Slot* whole = nullptr;
    const PaddleSignature::Slot* by_element = nullptr;
    for (const std::string_view name : field.tensor_slots) {
      if (op.inputs.contains(name)) return;
      if (const PaddleSignature::Slot* slot = paddle.FindInput(name))
        (slot->is_list ? by_element : whole) = slot;
    }
    const Strings names = found->second.strings;
    if (whole != nullptr && names.size() == 1) {
      const bool is_scalar = writer_.Declared(names[0]).dims == Ints();
      op.inputs[std::string(whole->name)] = {
          is_scalar ? writer_.Reshape(names[0], {1}) : names[0]};
      op.attrs.erase(found);
    } else if (by_element != nullptr) {
      Strings elements = ElementsOf(names);
      if (elements.empty()) return;
      // Paddle counts the entries of the attribute even then.
      found->second = Ints(elements.size(), -1);
      op.inputs[std::string(by_element->name)] = std::move(elements);
      if (paddle.FindAttr(field.name) == nullptr) op.attrs.erase(found);
    }
  }

  // Paddle's passes read attributes without looking for their defaults, so
  // those are written too.
  static void SetType(OpDesc& op, const PaddleSignature::Attr& attr) {
    if (!attr.type) return;
    const std::string name(attr.name);
    const auto found = op.attrs.find(name);
    if (found == op.attrs.end()) {
      if (!attr.optional)
        op.attrs[name] = attr.fallback.value_or(ZeroOf(*attr.type));
    } else if (auto narrow = Retyped(found->second, *attr.type)) {
      Narrow(op.attrs, name, std::move(*narrow));
    }
  }

  // Paddle learns from a control operator's slots what its block reads and
  // writes, and would otherwise free or reorder those variables.
  void ListBlockVariables(OpDesc& op, const PaddleSignature& paddle) {
    const int index = op.Attr("sub_block", 0);
    if (paddle.FindAttr("sub_block") == nullptr || index <= block_ ||
        index >= std::ssize(form_.program.blocks))
      return;
    const bool is_loop = paddle.FindOutput("StepScopes") != nullptr;
    const char* scopes = is_loop ? "StepScopes" : "Scope";
    if (paddle.FindOutput(scopes) == nullptr || op.outputs.contains(scopes))
      return;
    op.outputs[scopes] = {writer_.Declare({.kind = VarKind::kStepScopes})};
    const BlockDesc& body = form_.program.blocks[index];
    std::set<std::string> locals;
    for (const VarDesc& var : body.vars) locals.insert(var.name);
    const auto add = [&](const Strings& names, Strings& list) {
      for (const std::string& name : names) {
        if (!locals.contains(name) && std::ranges::count(list, name) == 0)
          list.push_back(name);
      }
    };
    Strings& read = op.inputs[is_loop ? "X" : "Input"];
    Strings& written = op.outputs["Out"];
    for (const OpDesc& inner : body.ops) {
      for (const auto& [slot, names] : inner.inputs) add(names, read);
      for (const auto& [slot, names] : inner.outputs) add(names, written);
      for (const auto& [name, attr] : inner.attrs) {
        if (attr.names_variables()) add(attr.strings, read);
      }
    }
    DropEmptySlots(op);
  }

  // These outputs serve Paddle's gradients, and its kernels write them always.
  void AddSideOutputs(OpDesc& op, const PaddleSignature& paddle) {
    for (const PaddleSignature::Slot& slot : paddle.outputs) {
      const std::string name(slot.name);
      if (slot.optional || op.outputs.contains(name)) continue;
      // A statistic such as MeanOut is updated in the place of Mean.
      const auto updated =
          name.ends_with("Out")
              ? op.inputs.find(slot.name.substr(0, name.size() - 3))
              : op.inputs.end();
      if (updated != op.inputs.end()) {
        op.outputs[name] = updated->second;
        continue;
      }
      const auto first = paddle.inputs.empty()
                             ? op.inputs.end()
                             : op.inputs.find(paddle.inputs[0].name);
      if (first == op.inputs.end()) continue;
      for (const std::string& input : first->second) {
        op.outputs[name].push_back(
            writer_.Declare({.dtype = writer_.Declared(input).dtype}));
        if (!slot.is_list) break;
      }
    }
  }

  void NoteGap(const std::string& what, std::string_view release) {
    Strings& releases = form_.gaps[what];
    if (std::ranges::count(releases, release) > 0) return;
    releases.emplace_back(release);
    std::ranges::sort(releases);
  }

  void NoteGaps(const OpDesc& op, std::string_view release) {
    const auto paddle = FindPaddleSignature(op.type, release);
    if (!paddle) return NoteGap(op.type, release);
    const auto note = [&](const auto&... words) {
      NoteGap(StrCat(op.type, words...), release);
    };
    for (const auto& [name, variables] : op.inputs) {
      if (paddle->FindInput(name) == nullptr) note(" with ", name);
    }
    for (const PaddleSignature::Slot& slot : paddle->inputs) {
      if (!slot.optional && !slot.is_list && !op.inputs.contains(slot.name))
        note(" without ", slot.name);
    }
    const OwnSchema own(op.type);
    for (const auto& [name, value] : op.attrs) {
      if (const PaddleSignature::Attr* attr = paddle->FindAttr(name)) {
        if (value.names_variables()) {
          if (!attr->takes_tensor) note(" with a tensor as ", name);
        } else if (attr->type && value.type != *attr->type) {
          note(" with this ", name);
        }
      } else if (const Schema::AttrField* field = FindField(own.get(), name)) {
        // Each release reads a list of values under one of its names.
        if (!name.ends_with("values") && !IsDefault(*field, value))
          note(" with ", name);
      }
    }
  }

  PaddleForm& form_;
  OpWriter writer_;
  int block_ = 0;
};

}  // namespace

PaddleForm ToPaddleForm(Program program) {
  PaddleForm form{std::move(program)};
  if (form.program.version >= kFirstPirRelease) {
    Conformer(form).Run();
    RemoveUnreadFills(form.program);
    return form;
  }
  // Paddle would convert these by the program's table of operator versions,
  // which is not kept.
  for (BlockDesc& block : form.program.blocks) {
    for (OpDesc& op : block.ops) ListValuesForEachRelease(op);
  }
  return form;
}

}  // namespace paddle_ops
