// A short, seeded run of each fuzzer's target. Under the sanitizers it also
// finds bad reads and undefined behaviour.
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "tests/fuzz/targets.h"

namespace paddle_ops::fuzz {

namespace {

std::string Mutate(std::string bytes, std::mt19937& random) {
  for (unsigned edits = 1 + random() % 3; edits > 0 && !bytes.empty();
       --edits) {
    const size_t at = random() % bytes.size();
    const size_t digit = bytes.find_first_of("0123456789", at);
    switch (random() % 6) {
      case 0:
        bytes.erase(at, 1 + random() % 40);
        break;
      case 1:
        bytes.insert(at, bytes.substr(random() % bytes.size(), 8));
        break;
      case 2:
        bytes[at] = static_cast<char>(random());
        break;
      default:
        bytes[digit < bytes.size() ? digit : at] =
            static_cast<char>('0' + random() % 10);
    }
  }
  return bytes;
}

class Mutations : public testing::TestWithParam<size_t> {};

TEST_P(Mutations, GiveAResultOrAnError) {
  const Target& target = Targets()[GetParam()];
  const std::vector<std::string> seeds = target.seeds();
  const int rounds = target.name == "pir" ? 600 : 12'000;
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = seeds[round % seeds.size()];
    if (target.name == "program") {
      for (unsigned count = 2 + random() % 10; count > 0; --count)
        bytes += static_cast<char>(random());
    } else {
      bytes = Mutate(bytes, random);
    }
    accepted += target.run(bytes) ? 1 : 0;
  }
  // Otherwise the mutations test little.
  EXPECT_GT(accepted, rounds / 100);
  EXPECT_LT(accepted, rounds);
}

INSTANTIATE_TEST_SUITE_P(Each, Mutations,
                         testing::Range<size_t>(0, Targets().size()),
                         [](const auto& test) {
                           return std::string(Targets()[test.param].name);
                         });

}  // namespace

}  // namespace paddle_ops::fuzz
