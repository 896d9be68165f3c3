#include "paddle_ops/platform/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "paddle_ops/platform/posix/access_list.h"

namespace paddle_ops {

namespace {

using Path = std::filesystem::path;

// Where the group cannot be kept, its rights are not handed to another.
bool CopyPermissions(const Path& from, const struct stat& old, int to) {
  const bool has_group = fchown(to, old.st_uid, old.st_gid) == 0 ||
                         fchown(to, static_cast<uid_t>(-1), old.st_gid) == 0;
  const bool has_list = CopyAccessList(from, to);
  const mode_t mode = old.st_mode & (has_group && has_list ? 0777 : 0707);
  // A file system without modes, such as FAT, refuses to change them.
  return fchmod(to, mode) == 0 || errno == EPERM || errno == ENOTSUP;
}

// Some file systems cannot sync, and say so with EINVAL.
bool Sync(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

}  // namespace

bool IsSpecialFile(const Path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

std::FILE* OpenSpecialFile(const Path& path) {
  return std::fopen(path.c_str(), "we");
}

std::FILE* CreateReplacement(const Path& path, const Path& replaced) {
  struct stat old {};
  const bool exists = stat(replaced.c_str(), &old) == 0;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        exists ? 0600 : 0666);
  if (file < 0) return nullptr;
  if (!exists || CopyPermissions(replaced, old, file)) {
    if (std::FILE* stream = fdopen(file, "w")) return stream;
  }
  const int cause = errno;
  close(file);
  unlink(path.c_str());
  errno = cause;
  return nullptr;
}

bool SyncFile(std::FILE* file) { return Sync(fileno(file)); }

bool RenameDurably(const Path& from, const Path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return false;
  // A folder that may be written but not read cannot be opened to sync it.
  const int folder =
      open(from.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return true;
  const bool synced = Sync(folder);
  close(folder);
  return synced;
}

Path RealPath(const Path& path, std::error_code& error) {
  return std::filesystem::canonical(path, error);
}

Path RealPathOfAny(const Path& path, std::error_code& error) {
  return std::filesystem::weakly_canonical(path, error);
}

}  // namespace paddle_ops
