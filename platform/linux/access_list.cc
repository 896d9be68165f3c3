#include "paddle_ops/platform/posix/access_list.h"

#include <linux/limits.h>
#include <sys/xattr.h>

#include <string>

namespace paddle_ops {

bool CopyAccessList(const std::filesystem::path& from, int to) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size =
      getxattr(from.c_str(), kAccessList, list.data(), list.size());
  // The new file may have inherited a list from its folder.
  fremovexattr(to, kAccessList);
  return size <= 0 || fsetxattr(to, kAccessList, list.data(), size, 0) == 0;
}

}  // namespace paddle_ops
