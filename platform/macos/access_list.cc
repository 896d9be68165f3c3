#include "paddle_ops/platform/posix/access_list.h"

#include <sys/acl.h>

namespace paddle_ops {

bool CopyAccessList(const std::filesystem::path& from, int to) {
  const acl_t old = acl_get_file(from.c_str(), ACL_TYPE_EXTENDED);
  // The new file may have inherited a list from its folder.
  const acl_t list = old != nullptr ? old : acl_init(0);
  const bool is_set = acl_set_fd_np(to, list, ACL_TYPE_EXTENDED) == 0;
  const bool is_copied = is_set || old == nullptr;
  acl_free(list);
  return is_copied;
}

}  // namespace paddle_ops
