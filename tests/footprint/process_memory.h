#ifndef PADDLE_OPS_TESTS_FOOTPRINT_PROCESS_MEMORY_H_
#define PADDLE_OPS_TESTS_FOOTPRINT_PROCESS_MEMORY_H_

#include <fstream>
#include <string>

namespace paddle_ops {

// A field of /proc/self/status, such as "VmRSS:".
inline double Kilobytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kilobytes;
  }
  return kilobytes;
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_FOOTPRINT_PROCESS_MEMORY_H_
