// A second device, which exists only in the tests. Touching its memory from the
// host faults, and its work is put off until something waits for it, so that a
// missing copy or wait fails a test.

#ifndef PADDLE_OPS_TESTS_SUPPORT_TEST_DEVICE_H_
#define PADDLE_OPS_TESTS_SUPPORT_TEST_DEVICE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace paddle_ops {

// Installs the back end on first use.
Place TestPlace();

// Totals since the process began.
struct TestDeviceCounts {
  int64_t uploaded_bytes = 0;
  int64_t downloads = 0;
  int64_t launches = 0;
  int64_t markers = 0;
  int64_t live_allocations = 0;
};
TestDeviceCounts CountTestDevice();

// Options for one way to run: on the test device, on CUDA or with oneDNN.
struct OtherBackEnd {
  std::string name;
  Options options;
};
std::vector<OtherBackEnd> OtherBackEnds();
// Empty if it can run here. It is never empty for one that cannot, and it fails
// the test if PADDLE_OPS_REQUIRE_BACK_END names it.
std::string WhyAbsent(const OtherBackEnd& back_end);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_TEST_DEVICE_H_
