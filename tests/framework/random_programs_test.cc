// Seeded programs with nested loops and branches, against a plain evaluator.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

class Generator {
 public:
  explicit Generator(int seed) : random_(seed) {}

  Program Generate() {
    Strings visible = {"a", "b", "c"};
    program_.blocks[0].ops = Body(0, visible, 0);
    program_.blocks[0].ops.push_back(
        Op("elementwise_sub", "X=a Y=" + visible.back(), "Out=d"));
    return program_;
  }

 private:
  int Pick(size_t count) { return static_cast<int>(random_() % count); }
  std::string Declare(int block, std::string name = "") {
    if (name.empty()) name = StrCat("v", ++names_);
    program_.blocks[block].vars.push_back(
        {.name = name, .dtype = DType::kInt64});
    return name;
  }
  int Child(int parent, Strings visible, int depth,
            const std::vector<OpDesc>& tail) {
    const int block = program_.AddBlock(parent, {}, {});
    std::vector<OpDesc> ops;
    if (Pick(4) == 0) ops.push_back(Fill(Declare(block, "b"), Pick(9)));
    for (const auto& more : {Body(block, visible, depth + 1), tail})
      ops.insert(ops.end(), more.begin(), more.end());
    program_.blocks[block].ops = ops;
    return block;
  }

  std::vector<OpDesc> Body(int block, Strings& visible, int depth) {
    std::vector<OpDesc> ops;
    for (int count = 2 + Pick(7); count > 0; --count) {
      const std::string x = visible[Pick(visible.size())];
      const std::string y = visible[Pick(visible.size())];
      const int choice = Pick(depth < 3 ? 11 : 8);
      if (choice >= 8) {
        const std::string flag = Declare(block);
        if (choice == 10) {
          const std::string i = Declare(block);
          const std::string n = Declare(block);
          const OpDesc test =
              Op("less_than", "X=" + i + " Y=" + n, "Out=" + flag);
          ops.insert(ops.end(),
                     {Fill(i, 0), Fill(n, Pick(4)), test,
                      While(flag, Child(block, visible, depth,
                                        {Op("increment", "X=" + i, "Out=" + i),
                                         test}))});
        } else {
          ops.insert(ops.end(),
                     {Op("less_than", "X=" + x + " Y=" + y, "Out=" + flag),
                      If(flag, Child(block, visible, depth, {}))});
        }
        continue;
      }
      if (Pick(2) == 0) visible.push_back(Declare(block));
      const bool is_new =
          std::none_of(ops.begin(), ops.end(),
                       [&](const OpDesc& op) {
                         return op.Output("Out") == visible.back();
                       }) &&
          visible.back() == StrCat("v", names_);
      const std::string out =
          is_new ? visible.back() : visible[Pick(visible.size())];
      const std::array binary = {"elementwise_add", "elementwise_sub",
                                 "elementwise_mul"};
      if (choice < 3)
        ops.push_back(Op(binary[choice], "X=" + x + " Y=" + y, "Out=" + out));
      if (choice == 3 || choice == 4)
        ops.push_back(Op("assign", "X=" + x, "Out=" + out));
      if (choice == 5)
        ops.push_back(
            Op("scale", "X=" + x, "Out=" + out, {{"scale", 1 + Pick(2)}}));
      if (choice == 6) ops.push_back(Fill(out, Pick(9) - 4));
      if (choice == 7)
        ops.push_back(
            Op("fill_any", "X=" + x, "Out=" + out, {{"value", Pick(9)}}));
    }
    return ops;
  }

  std::mt19937 random_;
  Program program_;
  int names_ = 0;
};

// Unsigned, so that it wraps as the kernels do.
using Names = std::map<std::string, uint64_t>;

void Evaluate(const Program& program, int block, std::vector<Names*> scopes) {
  Names locals;
  for (const VarDesc& var : program.blocks[block].vars)
    (block == 0 ? *scopes[0] : locals).emplace(var.name, 0);
  scopes.push_back(&locals);
  const auto at = [&](const std::string& name) -> uint64_t& {
    for (size_t i = scopes.size() - 1; i > 0; --i) {
      if (scopes[i]->contains(name)) return scopes[i]->at(name);
    }
    return (*scopes[0])[name];
  };
  for (const OpDesc& op : program.blocks[block].ops) {
    const uint64_t x = at(op.Input("X"));
    const uint64_t y = at(op.Input("Y"));
    uint64_t& out = at(op.Output("Out"));
    if (op.type == "elementwise_add") out = x + y;
    if (op.type == "elementwise_sub") out = x - y;
    if (op.type == "elementwise_mul") out = x * y;
    if (op.type == "less_than")
      out = static_cast<int64_t>(x) < static_cast<int64_t>(y) ? 1 : 0;
    if (op.type == "increment") out = x + 1;
    if (op.type == "assign" || op.type == "scale")
      out = x * op.Attr("scale", 1);
    if (op.type.starts_with("fill_")) out = op.Attr("value", int64_t{0});
    if (op.type == "conditional_block" && at(op.Input("Cond")) != 0)
      Evaluate(program, op.Attr("sub_block", 0), scopes);
    while (op.type == "while" && at(op.Input("Condition")) != 0)
      Evaluate(program, op.Attr("sub_block", 0), scopes);
  }
}

TEST(RandomPrograms, AgreeWithAPlainEvaluatorOptimisedOrNot) {
  for (int seed = 0; seed < 400; ++seed) {
    const Program program = Generator(seed).Generate();
    for (const bool optimize : {false, true}) {
      Predictor predictor(WithPorts(program, "a,b,c", "a,b,c,d"),
                          {.threads = 1, .optimize = optimize});
      for (const uint64_t run : {0, 5, 2}) {
        Names names = {{"a", run}, {"b", 3}, {"c", 1 - run}};
        for (const auto& [name, value] : names)
          predictor.SetInput(name, Longs({1}, {static_cast<int64_t>(value)}));
        predictor.Run();
        Evaluate(program, 0, {&names});
        for (const VarDesc& output : predictor.outputs()) {
          ASSERT_TRUE(Matches(
              predictor.Output(output.name),
              Longs({1}, {static_cast<int64_t>(names.at(output.name))})))
              << "seed " << seed << ", optimize " << optimize;
        }
      }
    }
  }
}

// Random networks of what the passes rewrite, with overwrites and extra
// readers.
Model RandomNetwork(std::mt19937& random) {
  constexpr int64_t kChannels = 5;
  ParameterMap weights;
  const auto weight = [&](const Shape& shape, bool positive = false) {
    const std::string name = StrCat("w", weights.size());
    weights[name] = positive ? Floats(shape, {0.5F, 1, 1.5F, 2, 2.5F})
                             : RandomFloats(shape, random);
    return name;
  };
  std::vector<OpDesc> ops;
  Strings names = {"x"};
  for (int i = 0; i < 14; ++i) {
    const std::string x =
        random() % 4 == 0 ? names[random() % names.size()] : names.back();
    const std::string y = names[random() % names.size()];
    const std::string out = random() % 5 == 0 ? y : StrCat("v", i);
    const auto binary = [&](const std::string& a, const std::string& b,
                            int axis) {
      return Op(random() % 2 == 0 ? "elementwise_add" : "elementwise_mul",
                "X=" + a + " Y=" + b, "Out=" + out, {{"axis", axis}});
    };
    const std::array activations = {"relu",    "tanh",  "hard_swish",
                                    "sigmoid", "scale", "abs"};
    const int choice = i == 0 ? 0 : static_cast<int>(random() % 12);
    if (choice < 3) {
      ops.push_back(Op(
          choice == 2 ? "conv2d_transpose" : "conv2d",
          "Input=" + x + " Filter=" +
              weight({kChannels, choice == 1 ? 1 : kChannels, 3, 3}),
          "Output=" + out,
          {{"paddings", Ints{1, 1}}, {"groups", choice == 1 ? kChannels : 1}}));
    }
    if (choice == 3) {
      ops.push_back(Op(
          "batch_norm",
          StrCat("X=", x, " Scale=", weight({kChannels}),
                 " Bias=", weight({kChannels}), " Mean=", weight({kChannels}),
                 " Variance=", weight({kChannels}, true)),
          "Y=" + out, {{"is_test", random() % 4 != 0}, {"epsilon", 0.1}}));
    }
    if (choice == 4) ops.push_back(binary(x, weight({kChannels}), 1));
    if (choice == 5) ops.push_back(binary(weight({1}), x, -1));
    if (choice == 6 || choice == 7) ops.push_back(binary(x, y, -1));
    if (choice == 8)
      ops.push_back(Op("pool2d", "X=" + x, "Out=" + out,
                       {{"pooling_type", "avg"}, {"global_pooling", true}}));
    if (choice == 9)
      ops.insert(ops.end(),
                 {Op("concat", "X=" + x + "," + x, "Out=wide", {{"axis", 1}}),
                  Op("split", "X=wide", "Out=half," + out,
                     {{"axis", -3}, {"num", 2}})});
    if (choice > 9)
      ops.push_back(Op(activations[random() % activations.size()], "X=" + x,
                       "Out=" + out, {{"bias", 0.5}}));
    names.push_back(out);
  }
  return WithPorts(MainBlock(ops), "x",
                   names.back() + "," + names[random() % names.size()],
                   weights);
}

TEST(RandomNetworks, GiveTheSameResultsOptimisedAtEverySize) {
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Model model = RandomNetwork(random);
    Predictor optimised(model, {.threads = 1});
    for (const Shape& shape :
         {Shape{1, 5, 1, 1}, {2, 5, 4, 5}, {2, 5, 4, 5}, {1, 5, 3, 2}}) {
      Predictor plain(model, {.threads = 1, .optimize = false});
      const Tensor x = RandomFloats(shape, random);
      for (Predictor* predictor : {&plain, &optimised}) {
        predictor->SetInput("x", x);
        predictor->Run();
      }
      for (const size_t i : {0, 1})
        ASSERT_TRUE(Matches(optimised.Output(i), plain.Output(i), 1e-3))
            << "seed " << seed;
    }
  }
}

}  // namespace

}  // namespace paddle_ops
