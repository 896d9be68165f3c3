#include "tests/compute/every_target.h"

#include <string>

namespace paddle_ops {
namespace {

INSTANTIATE_TEST_SUITE_P(Simd, EveryTarget,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) {
                           return std::string(hwy::TargetName(test.param));
                         });

}  // namespace
}  // namespace paddle_ops
