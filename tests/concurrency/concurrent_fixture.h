#ifndef PADDLE_OPS_TESTS_CONCURRENCY_CONCURRENT_FIXTURE_H_
#define PADDLE_OPS_TESTS_CONCURRENCY_CONCURRENT_FIXTURE_H_

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {

inline OpDesc Assign(const std::string& from, const std::string& to) {
  return Op("assign", "X=" + from, "Out=" + to);
}
inline OpDesc Increment(const std::string& name) {
  return Op("increment", "X=" + name, "Out=" + name);
}

// Owns a program and the scope that it runs in. For the test's own thread.
class Concurrent : public testing::Test {
 protected:
  int Block(const Strings& locals, std::vector<OpDesc> ops) {
    std::vector<VarDesc> vars;
    for (const std::string& name : locals) vars.push_back({name});
    return program_.AddBlock(0, vars, std::move(ops));
  }
  // A block that runs `body` `count` times.
  int Repeat(int count, const Strings& locals, std::vector<OpDesc> body) {
    const OpDesc test = Op("less_than", "X=i Y=n", "Out=more");
    body.insert(body.end(), {Increment("i"), test});
    return Block({"i", "n", "more"}, {Fill("i", 0), Fill("n", count), test,
                                      While("more", Block(locals, body))});
  }
  static OpDesc Call(int block) {
    return Op("conditional_block", "", "",
              {{"sub_block", Attribute::Block(block)}});
  }
  // As the front end builds it: one conditional block for each case.
  OpDesc Select(
      const std::vector<std::pair<std::string, std::vector<OpDesc>>>& cases) {
    Strings texts;
    std::vector<OpDesc> dispatch;
    for (const auto& [text, body] : cases) {
      dispatch.insert(
          dispatch.end(),
          {Fill("index", static_cast<double>(texts.size()), DType::kInt32),
           Op("equal", "X=index Y=case", "Out=hit"),
           Op("conditional_block", "X=hit", "",
              {{"sub_block", Attribute::Block(Block({}, body))},
               {"is_scalar_condition", true}})});
      texts.push_back(StrCat(texts.size(), ",", text));
    }
    return Op(
        "select", "case_to_execute=case", "",
        {{"cases", texts},
         {"sub_block", Attribute::Block(Block({"index", "hit"}, dispatch))}});
  }
  Executor Compile(std::vector<OpDesc> ops) {
    program_.blocks[0].ops = std::move(ops);
    return Executor(program_, {.threads = 2});
  }
  void Run(std::vector<OpDesc> ops) {
    Compile(std::move(ops)).Run(scope_, {.timeout = std::chrono::seconds(100)});
  }
  Reals Values(const std::string& name) { return ValuesOf(scope_, name); }

  Program program_;
  Scope scope_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_CONCURRENCY_CONCURRENT_FIXTURE_H_
