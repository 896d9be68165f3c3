// What std::filesystem and std::FILE lack, or do differently on each system.
// A function that returns null or false has set errno. The caller closes the
// streams, which are binary and which no child process inherits. All functions
// are thread-safe.

#ifndef PADDLE_OPS_PLATFORM_FILES_H_
#define PADDLE_OPS_PLATFORM_FILES_H_

#include <cstdio>
#include <filesystem>
#include <system_error>

namespace paddle_ops {

// Whether it exists and is no regular file, such as /dev/stdout or a pipe.
bool IsSpecialFile(const std::filesystem::path& path);
std::FILE* OpenSpecialFile(const std::filesystem::path& path);

// Creates `path`, which must not exist, with the permissions of `replaced` if
// that does.
std::FILE* CreateReplacement(const std::filesystem::path& path,
                             const std::filesystem::path& replaced);
// Waits until the disk has what was flushed.
bool SyncFile(std::FILE* file);
// Renames at once, over any file, and waits until the disk has the new name.
// Both are in one folder, which `from` names.
bool RenameDurably(const std::filesystem::path& from,
                   const std::filesystem::path& to);

// As std::filesystem::canonical(), which follows no link under MinGW.
std::filesystem::path RealPath(const std::filesystem::path& path,
                               std::error_code& error);
// The same for weakly_canonical(). `path` is absolute and has no dots.
std::filesystem::path RealPathOfAny(const std::filesystem::path& path,
                                    std::error_code& error);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_FILES_H_
