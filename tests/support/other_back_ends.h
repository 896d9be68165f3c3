#ifndef PADDLE_OPS_TESTS_SUPPORT_OTHER_BACK_ENDS_H_
#define PADDLE_OPS_TESTS_SUPPORT_OTHER_BACK_ENDS_H_

#include "tests/support/test_device.h"

namespace paddle_ops {

// Runs a test on the test device, on CUDA and with oneDNN. One that is absent
// is skipped, with the reason.
template <class Base = testing::Test>
class OnOtherBackEnds : public Base,
                        public testing::WithParamInterface<OtherBackEnd> {
 protected:
  void SetUp() override {
    Base::SetUp();
    if (!WhyAbsent(GetParam()).empty()) GTEST_SKIP();
  }
  static const Options& options() { return GetParam().options; }
};

inline void PrintTo(const OtherBackEnd& back_end, std::ostream* out) {
  *out << back_end.name;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_OTHER_BACK_ENDS_H_
