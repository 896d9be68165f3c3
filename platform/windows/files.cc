#include "paddle_ops/platform/files.h"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cerrno>
#include <string>
#include <vector>

namespace paddle_ops {

namespace {

using Path = std::filesystem::path;

// Sets errno to the nearest meaning of the thread's last error, and returns it.
int TranslateLastError() {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
      return errno = ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT:
      return errno = EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return errno = EEXIST;
    case ERROR_DISK_FULL:
      return errno = ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
      return errno = ENAMETOOLONG;
    case ERROR_INVALID_NAME:
      return errno = EINVAL;
    default:
      return errno = EIO;
  }
}

// The handle can only be asked about.
HANDLE OpenToInspect(const Path& path) {
  return CreateFileW(
      path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
      nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

// Takes over what CreateFileW() has just returned.
std::FILE* StreamOf(HANDLE file) {
  if (file == INVALID_HANDLE_VALUE) {
    TranslateLastError();
    return nullptr;
  }
  const int descriptor = _open_osfhandle(reinterpret_cast<intptr_t>(file),
                                         _O_WRONLY | _O_NOINHERIT);
  if (descriptor < 0) {
    CloseHandle(file);
    return nullptr;
  }
  std::FILE* stream = _fdopen(descriptor, "wb");
  if (stream == nullptr) _close(descriptor);
  return stream;
}

// A security descriptor with the file's access list, or nothing.
std::vector<std::byte> AccessListOf(const Path& path) {
  DWORD size = 0;
  GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> list(size);
  if (!GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, list.data(),
                        size, &size))
    list.clear();
  return list;
}

}  // namespace

// Opening a pipe to look at it would use it up. A device such as NUL or a pipe
// has a full path that starts with two backslashes and a dot.
bool IsSpecialFile(const Path& path) {
  std::error_code error;
  return std::filesystem::absolute(path, error)
             .native()
             .starts_with(LR"(\\.\)") ||
         std::filesystem::is_directory(path, error);
}

std::FILE* OpenSpecialFile(const Path& path) {
  return StreamOf(CreateFileW(path.c_str(), GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                              OPEN_EXISTING, 0, nullptr));
}

std::FILE* CreateReplacement(const Path& path, const Path& replaced) {
  std::vector<std::byte> list = AccessListOf(replaced);
  SECURITY_ATTRIBUTES security{sizeof(security),
                               list.empty() ? nullptr : list.data(), FALSE};
  return StreamOf(CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ,
                              &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL,
                              nullptr));
}

bool SyncFile(std::FILE* file) { return _commit(_fileno(file)) == 0; }

bool RenameDurably(const Path& from, const Path& to) {
  if (MoveFileExW(from.c_str(), to.c_str(),
                  MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
    return true;
  TranslateLastError();
  return false;
}

Path RealPath(const Path& path, std::error_code& error) {
  const HANDLE file = OpenToInspect(path);
  if (file == INVALID_HANDLE_VALUE) {
    error.assign(TranslateLastError(), std::generic_category());
    return {};
  }
  constexpr DWORD kLongestPath = 32'768;
  std::wstring name(kLongestPath, L'\0');
  const DWORD size =
      GetFinalPathNameByHandleW(file, name.data(), kLongestPath, 0);
  const int cause =
      size == 0 || size >= kLongestPath ? TranslateLastError() : 0;
  CloseHandle(file);
  error.assign(cause, std::generic_category());
  if (error) return {};
  name.resize(size);
  // std::filesystem does not know the prefixes that the system has added.
  if (name.starts_with(LR"(\\?\UNC\)")) return name.erase(2, 6);
  return name.starts_with(LR"(\\?\)") ? name.substr(4) : name;
}

Path RealPathOfAny(const Path& path, std::error_code& error) {
  Path real = RealPath(path, error);
  if (error != std::errc::no_such_file_or_directory ||
      !path.has_relative_path())
    return real;
  return RealPathOfAny(path.parent_path(), error) / path.filename();
}

}  // namespace paddle_ops
