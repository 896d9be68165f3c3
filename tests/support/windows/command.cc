#include "tests/support/command.h"

#include <windows.h>

#include <string>

#include "paddle_ops/platform/path.h"

namespace paddle_ops {

namespace {

// Backslashes are doubled only where a quote follows them.
std::string Quoted(const std::string& word) {
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

HANDLE CreateInherited(const std::filesystem::path& file) {
  SECURITY_ATTRIBUTES inherited{sizeof(inherited), nullptr, TRUE};
  return CreateFileW(file.c_str(), GENERIC_WRITE,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     &inherited, CREATE_ALWAYS, 0, nullptr);
}

}  // namespace

Command::Command(const std::string& program, const Strings& arguments) {
  std::string line = Quoted(BuiltPath(program) + ".exe");
  for (const std::string& argument : arguments) line += ' ' + Quoted(argument);
  std::wstring wide_line = PathOf(line).native();
  STARTUPINFOW startup{.cb = sizeof(startup),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdOutput = CreateInherited(folder_ / "out"),
                       .hStdError = CreateInherited(folder_ / "error")};
  PROCESS_INFORMATION started{};
  const bool has_started =
      CreateProcessW(nullptr, wide_line.data(), nullptr, nullptr, TRUE, 0,
                     nullptr, nullptr, &startup, &started);
  CloseHandle(startup.hStdOutput);
  CloseHandle(startup.hStdError);
  Require(has_started, "cannot start ", line);
  CloseHandle(started.hThread);
  process_ = started.hProcess;
  pid_ = static_cast<int>(started.dwProcessId);
}

CommandResult Command::Wait() {
  DWORD status = 0;
  WaitForSingleObject(process_, INFINITE);
  GetExitCodeProcess(process_, &status);
  CloseHandle(process_);
  return {static_cast<int>(status), ReadFile(folder_ / "out"),
          ReadFile(folder_ / "error")};
}

}  // namespace paddle_ops
