#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/op_info.h"
#include "tests/operators/case_files.h"
#include "tests/operators/harness.h"
#include "tests/support/test_device.h"

namespace paddle_ops {
namespace {

const OpInfo& OperatorOf(const OpCase& test) {
  return OpRegistry::Global().Resolve({test.type, {}, {}, test.attrs});
}

bool HasCpuKernel(const OpCase& test, DType dtype) {
  return std::ranges::count(OperatorOf(test).own_kernels, dtype,
                            &Kernel::dtype) > 0;
}

OpCase WithInputsCast(OpCase test, DType from, DType to) {
  for (auto& [slot, tensors] : test.inputs) {
    for (Tensor& tensor : tensors) {
      if (tensor.dtype() == from)
        tensor = WithLod(tensor.Cast(to), tensor.lod());
    }
  }
  return test;
}

bool HasFloat32Input(const OpCase& test) {
  return std::ranges::any_of(test.inputs, [](const auto& slot) {
    return std::ranges::count(slot.second, DType::kFloat32, &Tensor::dtype) > 0;
  });
}

// A device's kernels for halves must give what the CPU does in float32, on the
// same rounded inputs.
void CheckHalvesOnDevice(const OpCase& given, const Options& options) {
  // The mark of Paddle's oneDNN kernels applies only to float32.
  if (!given.error.empty() || given.attrs.contains("use_mkldnn") ||
      given.attrs.contains("use_onednn"))
    return;
  for (const auto& [dtype, tolerance] :
       {std::pair(DType::kFloat16, 2e-3), {DType::kBFloat16, 1.6e-2}}) {
    if (std::ranges::count(OperatorOf(given).cuda_module_dtypes, dtype) == 0)
      continue;
    SCOPED_TRACE(StrCat("on the device in ", dtype));
    const OpCase narrow = WithInputsCast(given, DType::kFloat32, dtype);
    const OpCase exact = WithOwnResults(
        WithInputsCast(narrow, dtype, DType::kFloat32), {.threads = 1});
    for (const auto& [slot, results] :
         WithOwnResults(narrow, options, /*declares_dtypes=*/false).outputs) {
      for (size_t i = 0; i < results.size(); ++i) {
        const Tensor& want = exact.outputs.at(slot)[i];
        const DType got = results[i].dtype();
        EXPECT_TRUE(got == want.dtype() || got == dtype) << StrCat(got);
        EXPECT_TRUE(Matches(results[i], WithLod(want.Cast(got), want.lod()),
                            IsFloat(got) ? tolerance : 0))
            << slot;
      }
    }
  }
}

// The float32 answer also checks the float kernels that have none of their own.
void CheckOtherFloats(const NamedCase& test, const Options& options) {
  const OpCase& given = test.variants[0];
  if (test.variants.size() > 1 || test.is_float32_only || !given.error.empty())
    return;
  for (const auto& [dtype, tolerance] :
       {std::pair(DType::kFloat64, 2e-5), {DType::kFloat16, 1e-2}}) {
    if (!HasCpuKernel(given, dtype)) continue;
    SCOPED_TRACE(StrCat("cast to ", dtype));
    const OpCase cast = WithInputsCast(given, DType::kFloat32, dtype);
    for (const auto& [slot, results] : WithOwnResults(cast, options).outputs) {
      for (size_t i = 0; i < results.size(); ++i) {
        const Tensor& want = given.outputs.at(slot)[i];
        EXPECT_TRUE(Matches(WithLod(results[i].Cast(want.dtype()), want.lod()),
                            want, IsFloat(want.dtype()) ? tolerance : 0))
            << slot;
      }
    }
  }
}

// Inputs with a LoD, and those with no element to repeat, stay as they are.
bool MayGrow(const NamedCase& test) {
  bool has_elements = false;
  for (const auto& [slot, tensors] : test.variants[0].inputs) {
    for (const Tensor& tensor : tensors) {
      if (!tensor.lod().empty()) return false;
      has_elements |= tensor.numel() > 1;
    }
  }
  return has_elements && test.can_grow && test.variants[0].error.empty();
}

void CheckLarge(const NamedCase& test, const Options& options) {
  if (!MayGrow(test)) return;
  SCOPED_TRACE("enlarged");
  // The tests of one case run one after another.
  static std::pair<const NamedCase*, std::optional<OpCase>> latest;
  if (latest.first != &test) latest = {&test, Enlarged(test)};
  const std::optional<OpCase>& large = latest.second;
  ASSERT_TRUE(large)
      << "its inputs cannot be stretched; say \"can_grow\": false";
  // Another back end adds its terms in another order.
  const double tolerance =
      options.place.is_cpu() && !options.use_mkldnn ? 1e-6 : 1e-3;
  for (const auto& [slot, results] : WithOwnResults(*large, options).outputs) {
    for (size_t i = 0; i < results.size(); ++i)
      EXPECT_TRUE(Matches(results[i], large->outputs.at(slot)[i],
                          IsFloat(results[i].dtype()) ? tolerance : 0))
          << slot;
  }
}

class CaseTest : public testing::Test {
 public:
  explicit CaseTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

void AddTest(const std::string& name, const std::function<void()>& body) {
  testing::RegisterTest("Operator", name.c_str(), nullptr, nullptr, __FILE__,
                        __LINE__,
                        [body]() -> CaseTest* { return new CaseTest(body); });
}

// Each case is a test on one thread, on three, and on each back end that is
// here.
bool AddCaseTests() {
  std::vector<OtherBackEnd> ways = {{"one_thread", {.threads = 1}},
                                    {"three_threads", {}}};
  ways[1].options.pool = std::make_shared<ThreadPool>(3);
  for (const OtherBackEnd& back_end : OtherBackEnds()) {
    if (WhyAbsent(back_end).empty()) ways.push_back(back_end);
  }
  try {
    for (const NamedCase& test : NamedCases()) {
      for (const OtherBackEnd& way : ways)
        AddTest(StrCat(test.name, "/", way.name), [&test, way] {
          for (const OpCase& variant : test.variants)
            CheckOp(variant, way.options);
          CheckOtherFloats(test, way.options);
          for (const OpCase& variant : test.variants) {
            if (!way.options.place.is_cpu() && HasFloat32Input(variant))
              CheckHalvesOnDevice(variant, way.options);
          }
          if (way.name != "one_thread") CheckLarge(test, way.options);
        });
    }
  } catch (const Error& error) {
    AddTest("EveryCaseFileIsValid", [error] { FAIL() << error.what(); });
  }
  return true;
}
[[maybe_unused]] const bool kHasAddedCaseTests = AddCaseTests();

TEST(CaseFiles, EachLiesBesideItsOperatorAndNamesIt) {
  std::set<std::string> names;
  for (const NamedCase& test : NamedCases()) {
    const std::string& type = test.variants[0].type;
    const OpInfo* op = OpRegistry::Global().Find(type);
    ASSERT_NE(op, nullptr) << type;
    EXPECT_EQ(op->source.substr(0, op->source.rfind('_')), test.file);
    EXPECT_THAT(test.name, testing::StartsWith(type));
    EXPECT_TRUE(names.insert(test.name).second)
        << test.name << " is used twice";
  }
}

TEST(Kernels, TheCudaModuleHasJustThoseThatOperatorsDeclare) {
  TestPlace();
  int count = 0;
  for (const OpInfo* op : OpRegistry::Global().List()) {
    std::vector<DType> registered;
    for (const Kernel* kernel : OpRegistry::Global().KernelsOf(*op)) {
      if (kernel->back_end == BackEndKind::kCustom &&
          kernel->hooks.create != nullptr)
        registered.push_back(kernel->dtype);
    }
    if (!op->source.empty()) {
      EXPECT_EQ(registered, op->cuda_module_dtypes) << op->type;
    }
    count += static_cast<int>(registered.size());
  }
  EXPECT_GT(count, 100);
}

TEST(Registry, FillAnyHasItsGradientRule) {
  const std::vector<OpDesc> backward =
      OpRegistry::Global()
          .Find("fill_any")
          ->gradient(Op("fill_any", "X=x", "Out=y"));
  Scope scope;
  scope.Var("y@GRAD") = Floats({2}, {3, 4});
  Executor(MainBlock(backward)).Run(scope);
  EXPECT_TRUE(Matches(scope.Get("x@GRAD").Get<Tensor>(), Floats({2}, {0, 0})));
}

struct AddConstant {
  Input x;
  Output out;
  float amount = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Attr("amount", amount);
  }
  void Infer(InferContext& c) const { c.Set(out, c[x]); }
  template <class T>
  void Run(KernelContext& c) const {
    const T* in = c.Read<T>(x);
    T* result = c.Write<T>(out);
    for (int64_t i = 0; i < c[x].numel(); ++i) result[i] = in[i] + amount;
  }
};

TEST(Registry, TakesAHostsOperatorOnce) {
  const auto def = OpDef<AddConstant>("add_constant", "X + amount.")
                       .Kernels(kFloats)
                       .Internal();
  if (OpRegistry::Global().Find("add_constant") == nullptr)
    OpRegistry::Global().Add(def);
  CheckOp({"add_constant",
           {{"X", {Floats({2}, {1, 2})}}},
           {{"amount", 2}},
           {{"Out", {Floats({2}, {3, 4})}}}});
  EXPECT_TRUE(
      Throws([&] { OpRegistry::Global().Add(def); }, {"already registered"}));
}

}  // namespace

}  // namespace paddle_ops
