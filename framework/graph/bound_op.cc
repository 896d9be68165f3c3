#include "paddle_ops/framework/graph/bound_op.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "paddle_ops/framework/op/onednn_extras.h"

namespace paddle_ops {
namespace {

const Strings* FindSlot(const SlotMap& slots, std::string_view name) {
  const auto found = slots.find(name);
  if (found == slots.end()) return nullptr;
  const Strings& names = found->second;
  return names.empty() || (names.size() == 1 && names[0] == kEmptyName)
             ? nullptr
             : &names;
}

class Binder final : public BindContext {
 public:
  Binder(const OpDesc& desc, const BindEnvironment& environment)
      : desc_(desc), environment_(environment) {}

  BoundOp Bind(OpDesc& canonical) {
    const OpInfo* info = &OpRegistry::Global().Resolve(desc_);
    if (info->type != desc_.type)
      OpRegistry::Global().Find(desc_.type)->has_run.Set();
    bound_.info = info;
    bound_.op = info->clone(info->prototype.get());
    bound_.has_kernels = !info->own_kernels.empty();
    canonical_.type = info->type;
    info->describe(bound_.op.get(), schema_);

    RejectUnknownInputs();
    RejectOneDnnExtras(desc_);
    for (const Schema::NeutralAttr& attr : schema_.neutral_attrs())
      RequireNeutral(desc_, attr.name, attr.value);
    for (const Schema::InputSlot& slot : schema_.inputs()) BindInput(slot);
    for (const Schema::OutputSlot& slot : schema_.outputs()) BindOutput(slot);
    for (const Schema::BlockField& block : schema_.blocks()) BindBlock(block);
    for (const Schema::AttrField& attr : schema_.attrs()) BindAttr(attr);
    if (info->bind != nullptr) info->bind(bound_.op.get(), *this);
    for (BoundOp::TensorAttr& attr : bound_.tensor_attrs) {
      for (const std::string& name :
           canonical_.attrs.find(attr.name)->second.strings) {
        attr.inputs.push_back(AddInput(attr.name, name).index);
      }
    }
    canonical = std::move(canonical_);
    return std::move(bound_);
  }

  const OpDesc& desc() const override { return desc_; }
  bool IsOlderThan(int major, int minor) const override {
    const int64_t version = environment_.program_version;
    return version > 0 && version < major * 1'000'000 + minor * 1'000;
  }
  const VarDesc* Declared(const std::string& name) const override {
    return environment_.declared(name);
  }
  bool IsWrittenIn(SubBlock block, const std::string& name) const override {
    return environment_.is_written_in &&
           environment_.is_written_in(bound_.blocks[block.index].index, name);
  }
  Input AddInput(std::string_view slot, const std::string& name) override {
    bound_.inputs.push_back({name, slot});
    return {static_cast<int>(bound_.inputs.size()) - 1};
  }
  Output AddOutput(std::string_view slot, const std::string& name) override {
    bound_.outputs.push_back({name, slot});
    return {static_cast<int>(bound_.outputs.size()) - 1};
  }
  void MakePrivate(SubBlock block, const std::string& name) override {
    bound_.blocks[block.index].private_names.push_back(name);
  }
  Input TakeTensorAttr(std::string_view name) override {
    if (!ForgetTensorAttr(name)) return {};
    return AddInput(name, canonical_.Attr<std::string>(name, ""));
  }
  void DropAttr(std::string_view name) override {
    canonical_.attrs.erase(std::string(name));
    ForgetTensorAttr(name);
  }
  void RunOnVariables() override { bound_.has_kernels = false; }

 private:
  // Returns whether there was one.
  bool ForgetTensorAttr(std::string_view name) {
    return std::erase_if(bound_.tensor_attrs,
                         [&](const BoundOp::TensorAttr& attr) {
                           return attr.name == name;
                         }) > 0;
  }

  void RejectUnknownInputs() const {
    for (const auto& entry : desc_.inputs) {
      const std::string& name = entry.first;
      bool known = FindSlot(desc_.inputs, name) == nullptr;
      for (const auto& slot : schema_.inputs())
        known |= slot.name == name || slot.alias == name;
      for (const auto& attr : schema_.attrs()) {
        known |= std::count(attr.tensor_slots.begin(), attr.tensor_slots.end(),
                            name) > 0;
      }
      if (!known)
        Fail(ErrorCode::kUnsupported, "input slot '", name,
             "' is not supported");
    }
  }

  template <class Slot>
  static void CheckCount(const Slot& slot, const Strings* names,
                         const char* side) {
    Require(names != nullptr || slot.optional, side, " '", slot.name,
            "' is missing");
    if (names != nullptr && slot.single != nullptr) {
      Require(names->size() == 1, side, " '", slot.name,
              "' takes one variable, not ", names->size());
    }
  }

  void BindInput(const Schema::InputSlot& slot) {
    const Strings* names = FindSlot(desc_.inputs, slot.name);
    if (names == nullptr && !slot.alias.empty())
      names = FindSlot(desc_.inputs, slot.alias);
    CheckCount(slot, names, "input");
    if (names == nullptr || (slot.single == nullptr && slot.list == nullptr))
      return;
    canonical_.inputs.emplace(slot.name, *names);
    for (const std::string& name : *names) {
      (slot.single != nullptr ? *slot.single : slot.list->emplace_back()) =
          AddInput(slot.name, name);
      bound_.inputs.back().meta_only = slot.meta_only;
      bound_.inputs.back().on_host = slot.on_host;
    }
  }

  void BindOutput(const Schema::OutputSlot& slot) {
    const Strings* names = FindSlot(desc_.outputs, slot.name);
    if (names == nullptr && !slot.alias.empty())
      names = FindSlot(desc_.outputs, slot.alias);
    CheckCount(slot, names, "output");
    if (names == nullptr ||
        (slot.if_read && !environment_.is_read(names->front())))
      return;
    canonical_.outputs.emplace(slot.name, *names);
    for (const std::string& name : *names) {
      (slot.single != nullptr ? *slot.single : slot.list->emplace_back()) =
          AddOutput(slot.name, name);
      BoundOp::Out& out = bound_.outputs.back();
      out.dynamic = slot.dynamic;
      for (const Input* input : slot.reusable) {
        if (*input) out.reusable_inputs.push_back(input->index);
      }
    }
  }

  void BindBlock(const Schema::BlockField& block) {
    const auto found = desc_.attrs.find(block.name);
    Require(found != desc_.attrs.end(), "attribute '", block.name,
            "' is missing");
    canonical_.attrs.insert(*found);
    block.field->index = static_cast<int>(bound_.blocks.size());
    bound_.blocks.push_back({desc_.Attr(block.name, 0), block.concurrent});
  }

  std::optional<Attribute> FindAttr(const Schema::AttrField& attr) const {
    for (const std::string_view slot : attr.tensor_slots) {
      if (const Strings* names = FindSlot(desc_.inputs, slot))
        return Attribute::FromVariables(*names);
    }
    auto found = desc_.attrs.find(attr.name);
    if (found == desc_.attrs.end() && !attr.alias.empty())
      found = desc_.attrs.find(attr.alias);
    if (found == desc_.attrs.end()) return std::nullopt;
    return found->second;
  }

  void BindAttr(const Schema::AttrField& attr) {
    std::optional<Attribute> value = FindAttr(attr);
    Require(value.has_value() || !attr.required, "attribute '", attr.name,
            "' is missing");
    if (!value) return;
    try {
      if (!attr.choices.empty()) {
        std::string text;
        value->Read(text);
        const auto choice =
            std::find(attr.choices.begin(), attr.choices.end(), text);
        if (choice == attr.choices.end()) {
          Fail(ErrorCode::kUnsupported, "'", text, "' is not one of ",
               attr.choices);
        }
        attr.read(Attribute(int64_t{choice - attr.choices.begin()}),
                  attr.field);
      } else if (value->names_variables()) {
        const auto offset = static_cast<char*>(attr.field) -
                            static_cast<char*>(bound_.op.get());
        bound_.tensor_attrs.push_back(
            {attr.name, static_cast<size_t>(offset), attr.read});
      } else {
        attr.read(*value, attr.field);
      }
    } catch (const Error& error) {
      Fail(error.code(), "attribute '", attr.name, "': ", error.what());
    }
    canonical_.attrs.emplace(attr.name, std::move(*value));
  }

  const OpDesc& desc_;
  const BindEnvironment& environment_;
  Schema schema_;
  BoundOp bound_;
  OpDesc canonical_;
};

}  // namespace

bool BoundOp::IsAttrInput(size_t index) const {
  return std::ranges::any_of(tensor_attrs, [&](const TensorAttr& attr) {
    return std::ranges::count(attr.inputs, static_cast<int>(index)) > 0;
  });
}

BoundOp BindOp(OpDesc& desc, const BindEnvironment& environment) {
  return Binder(desc, environment).Bind(desc);
}

void AppendElements(const Tensor& tensor, Attribute& attribute) {
  constexpr int64_t kMaxElements = 1 << 16;
  Require(tensor.numel() <= kMaxElements, "a tensor of ", tensor.numel(),
          " elements is too large for an attribute");
  VisitDType(tensor.dtype(), [&]<class T>(T) {
    for (const T value : std::span(tensor.data<T>(), tensor.numel())) {
      // One list keeps the order when a list of tensors mixes dtypes.
      if (kIsFloat<T> || !attribute.reals.empty()) {
        attribute.reals.insert(attribute.reals.end(), attribute.ints.begin(),
                               attribute.ints.end());
        attribute.ints.clear();
        attribute.reals.push_back(ConvertElement<double>(value));
      } else {
        attribute.ints.push_back(ConvertElement<int64_t>(value));
      }
    }
  });
}

}  // namespace paddle_ops
