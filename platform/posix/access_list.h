#ifndef PADDLE_OPS_PLATFORM_POSIX_ACCESS_LIST_H_
#define PADDLE_OPS_PLATFORM_POSIX_ACCESS_LIST_H_

#include <filesystem>

namespace paddle_ops {

// Gives the open file `to` the access control list of `from`, or none if that
// has none. Returns whether it could. Thread-safe.
bool CopyAccessList(const std::filesystem::path& from, int to);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_POSIX_ACCESS_LIST_H_
