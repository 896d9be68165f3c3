#include "tests/fuzz/program_mutator.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/op_info.h"
#include "tests/fuzz/base_programs.h"
#include "tests/support/support.h"

namespace paddle_ops::fuzz {

namespace {

constexpr int kMostEdits = 8;
constexpr std::array kDTypes = {
    DType::kFloat32, DType::kInt64,   DType::kInt32,
    DType::kFloat64, DType::kFloat16, DType::kBool,
    DType::kUInt8,   DType::kInt8,    DType::kInt16};

class Mutator {
 public:
  explicit Mutator(std::string_view bytes) : bytes_(bytes) {
    const size_t low = Below(256);
    base_ = BasePrograms()[(low + 256 * Below(256)) % BasePrograms().size()];
  }

  Trial Finish() {
    const size_t flags = Below(256);
    for (int i = 0; i < kMostEdits && !bytes_.empty(); ++i) Edit();
    Trial trial{.options = {.threads = 1, .optimize = (flags & 1) == 0}};
    Strings feeds;
    ParameterMap constants;
    for (size_t i = 0; i < base_.inputs.size(); ++i) {
      const auto& [name, tensor] = base_.inputs[i];
      const bool is_fed = (i == 0) != ((flags >> (1 + i % 7) & 1) != 0);
      (is_fed ? trial.inputs : constants)[name] = tensor;
      if (is_fed) feeds.push_back(name);
      for (VarDesc& var : base_.program.blocks[0].vars) {
        if (var.name == name) var.dtype = tensor.dtype();
      }
    }
    trial.may_not_end = base_.program.blocks.size() > 1;
    trial.model = WithPorts(std::move(base_.program), StrJoin(feeds, ","),
                            StrJoin(base_.outputs, ","), std::move(constants));
    return trial;
  }

 private:
  // 0 once the bytes have run out.
  size_t Below(size_t limit) {
    size_t value = 0;
    for (size_t reach = 1; reach < limit && !bytes_.empty(); reach *= 256) {
      value = value * 256 + static_cast<uint8_t>(bytes_.front());
      bytes_.remove_prefix(1);
    }
    return value % std::max<size_t>(limit, 1);
  }
  template <class List>
  auto& OneOf(List& list) {
    Require(!list.empty(), "there is nothing to edit");
    return *std::next(list.begin(), static_cast<int64_t>(Below(list.size())));
  }

  int64_t Integer() {
    static constexpr std::array<int64_t, 12> kLarge = {64,
                                                       255,
                                                       1000,
                                                       1 << 16,
                                                       1 << 24,
                                                       INT32_MAX,
                                                       INT32_MIN,
                                                       int64_t{1} << 32,
                                                       int64_t{1} << 40,
                                                       int64_t{1} << 62,
                                                       INT64_MAX,
                                                       INT64_MIN};
    const auto choice = static_cast<int64_t>(Below(40));
    return choice < 28 ? choice % 14 - 4 : kLarge[choice - 28];
  }
  double Real() {
    using Limits = std::numeric_limits<double>;
    static constexpr std::array kOdd = {0.5,
                                        -0.5,
                                        1e-30,
                                        1e-4,
                                        1e30,
                                        -1e30,
                                        Limits::infinity(),
                                        -Limits::infinity(),
                                        Limits::quiet_NaN()};
    return Below(2) == 0 ? OneOf(kOdd) : static_cast<double>(Integer());
  }
  OpDesc& AnyOp() { return OneOf(OneOf(base_.program.blocks).ops); }
  std::string AnyName() {
    if (Below(2) == 0) return OneOf(base_.inputs).first;
    return OneOf(OneOf(AnyOp().outputs).second);
  }
  // It points into `holder`.
  static Schema SchemaOf(const OpDesc& op, std::shared_ptr<void>& holder) {
    Schema schema;
    if (const OpInfo* info = OpRegistry::Global().Find(op.type)) {
      holder = info->clone(info->prototype.get());
      info->describe(holder.get(), schema);
    }
    return schema;
  }

  Attribute AnyAttribute() {
    switch (Below(7)) {
      case 0:
        return Integer();
      case 1:
        return Real();
      case 2:
        return Below(2) == 0;
      case 3:
        return Attribute::FromVariables({AnyName()});
      case 4: {
        Reals values(Below(5));
        for (double& value : values) value = Real();
        return values;
      }
      default: {
        Ints values(Below(11));
        for (int64_t& value : values) value = Integer();
        return values;
      }
    }
  }
  void SetAttribute(OpDesc& op) {
    std::shared_ptr<void> holder;
    const Schema schema = SchemaOf(op, holder);
    const Schema::AttrField& field = OneOf(schema.attrs());
    op.attrs[std::string(field.name)] =
        field.choices.empty() ? AnyAttribute()
                              : Attribute(std::string(OneOf(field.choices)));
  }
  void Nudge(Attribute& attr) {
    if (!attr.ints.empty()) OneOf(attr.ints) = Integer();
    if (!attr.reals.empty()) OneOf(attr.reals) = Real();
    if (!attr.strings.empty() && !attr.strings[0].empty())
      OneOf(attr.strings[0]) = static_cast<char>(Below(128));
  }
  void Connect(OpDesc& op, bool is_input) {
    std::shared_ptr<void> holder;
    const Schema schema = SchemaOf(op, holder);
    Strings& names =
        is_input ? op.inputs[std::string(OneOf(schema.inputs()).name)]
                 : op.outputs[std::string(OneOf(schema.outputs()).name)];
    const size_t how = Below(4);
    if (how > 0 && !names.empty()) names.pop_back();
    if (how < 3)
      names.push_back(is_input || how == 2 ? AnyName()
                                           : StrCat("new", bytes_.size()));
  }

  // With the old elements, repeated.
  static void Reshape(Tensor& tensor, const Shape& shape) {
    Require(shape.NumElements() <= 4096, "the input is too large");
    Tensor result(tensor.dtype(), shape);
    auto* to = static_cast<std::byte*>(result.mutable_raw_data());
    for (size_t i = 0; i < result.bytes() && tensor.numel() > 0; ++i)
      to[i] =
          static_cast<const std::byte*>(tensor.raw_data())[i % tensor.bytes()];
    result.ShareLod(tensor);
    tensor = result;
  }
  void EditShape(Tensor& tensor) {
    Ints dims(tensor.shape().begin(), tensor.shape().end());
    const size_t how = Below(4);
    const auto at = dims.begin() + static_cast<int64_t>(Below(dims.size()));
    const auto extent = static_cast<int64_t>(Below(10));
    if (how == 0 || dims.empty()) {
      dims.insert(at, extent);
    } else if (how == 1) {
      dims.erase(at);
    } else {
      *at = how == 2 ? extent : extent * 7;
    }
    Reshape(tensor, Shape(dims));
  }
  // Operators check that shapes agree, so most single edits are refused.
  void EditExtentEverywhere() {
    const auto from = static_cast<int64_t>(Below(9));
    const auto to = static_cast<int64_t>(Below(20));
    for (auto& [name, tensor] : base_.inputs) {
      Ints dims(tensor.shape().begin(), tensor.shape().end());
      std::replace(dims.begin(), dims.end(), from, to);
      Reshape(tensor, Shape(dims));
    }
  }
  void EditElements(Tensor& tensor) {
    const auto first = static_cast<int64_t>(Below(tensor.numel()));
    const int64_t last =
        Below(2) == 0 ? std::min(first + 1, tensor.numel()) : tensor.numel();
    VisitRealOrComplex(tensor.dtype(), [&]<class T>(T) {
      T* data = tensor.mutable_data<T>();
      std::fill(data + first, data + last,
                kIsFloat<T> ? ConvertElement<T>(Real())
                            : ConvertElement<T>(Integer()));
    });
  }
  void EditLod(Tensor& tensor) {
    Lod lod(Below(3));
    int64_t end = tensor.dim(0);
    for (auto level = lod.rbegin(); level != lod.rend(); ++level) {
      *level = {0};
      for (size_t cuts = Below(4); cuts > 0; --cuts)
        level->push_back(static_cast<int64_t>(Below(end + 1)));
      if (end > 0 || Below(2) == 0) level->push_back(end);
      std::sort(level->begin(), level->end());
      end = std::ssize(*level) - 1;
    }
    tensor.set_lod(std::move(lod));
  }

  void Edit() {
    static const std::vector<const OpInfo*> kTypes =
        OpRegistry::Global().List();
    switch (Below(16)) {
      case 0:
      case 1:
        return SetAttribute(AnyOp());
      case 2:
      case 3:
        return Nudge(OneOf(AnyOp().attrs).second);
      case 4:
      case 5:
        return EditShape(OneOf(base_.inputs).second);
      case 6:
        return EditExtentEverywhere();
      case 7:
      case 8:
        return EditElements(OneOf(base_.inputs).second);
      case 9:
        return EditLod(OneOf(base_.inputs).second);
      case 10: {
        const DType from = OneOf(base_.inputs).second.dtype();
        const DType to = OneOf(kDTypes);
        const bool all = Below(2) == 0;
        for (auto& [name, tensor] : base_.inputs) {
          if (tensor.dtype() == from && (all || Below(2) == 0))
            tensor = tensor.Cast(to);
        }
        return;
      }
      case 11:
        return Connect(AnyOp(), true);
      case 12:
        return Connect(AnyOp(), false);
      case 13: {
        OpDesc& op = AnyOp();
        op.type = OneOf(kTypes)->type;
        return;
      }
      case 14: {
        const OpDesc copy = AnyOp();
        std::vector<OpDesc>& ops = OneOf(base_.program.blocks).ops;
        ops.insert(ops.begin() + static_cast<int64_t>(Below(ops.size() + 1)),
                   copy);
        return;
      }
      default: {
        std::vector<OpDesc>& ops = OneOf(base_.program.blocks).ops;
        if (ops.size() > 1)
          ops.erase(ops.begin() + static_cast<int64_t>(Below(ops.size())));
        base_.program.version = static_cast<int64_t>(Below(4)) * 1'000'000;
      }
    }
  }

  std::string_view bytes_;
  BaseProgram base_;
};

}  // namespace

Trial MutatedTrial(std::string_view bytes) { return Mutator(bytes).Finish(); }

Strings TrialSeeds() {
  Strings seeds;
  for (size_t i = 0; i < BasePrograms().size(); ++i)
    seeds.push_back(
        {static_cast<char>(i % 256), static_cast<char>(i / 256), '\0'});
  return seeds;
}

}  // namespace paddle_ops::fuzz
