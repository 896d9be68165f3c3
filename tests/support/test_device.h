// The back ends that tests run on, besides the CPU.

#ifndef PADDLE_OPS_TESTS_SUPPORT_TEST_DEVICE_H_
#define PADDLE_OPS_TESTS_SUPPORT_TEST_DEVICE_H_

#include <string>
#include <vector>

#include "tests/support/stand_in/device.h"
#include "tests/support/support.h"

namespace paddle_ops {

// The stand-in for a GPU, which this installs on first use.
Place TestPlace();

// Options for one way to run: on the test device with its libraries or bare, on
// CUDA, or with oneDNN.
struct OtherBackEnd {
  std::string name;
  Options options;
};
std::vector<OtherBackEnd> OtherBackEnds();
// Those whose place is not the CPU.
std::vector<OtherBackEnd> OtherDevices();
// Empty if it can run here. It is never empty for one that cannot, and it fails
// the test if PADDLE_OPS_REQUIRE_BACK_END names it.
std::string WhyAbsent(const OtherBackEnd& back_end);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_TEST_DEVICE_H_
