#include "tools/runner/system.h"

// The others need this one first.
#include <windows.h>
//
#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <shellapi.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::runner {

namespace {

using Path = std::filesystem::path;

// A mark is an alternate stream of the file.
HANDLE OpenMark(Path file, DWORD access, DWORD creation) {
  file += L":paddle_ops.output";
  return CreateFileW(file.c_str(), access, FILE_SHARE_READ, nullptr, creation,
                     0, nullptr);
}

}  // namespace

// `argv` has lost whatever the system's code page lacks.
std::vector<std::string> StartProgram(int /*argc*/, char** /*argv*/) {
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  static const UINT console_page = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8))
    std::atexit([] { SetConsoleOutputCP(console_page); });

  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments(count);
  for (int i = 0; i < count; ++i) arguments[i] = StrCat(Path(words[i]));
  LocalFree(words);
  return arguments;
}

Path OwnProgram() {
  std::wstring path(32'768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(),
                                 static_cast<DWORD>(path.size())));
  return path;
}

void HandToVisionProgram(char** /*argv*/) {
  Fail(ErrorCode::kUnavailable,
       "the commands for pictures are not built for Windows");
}

bool HasTerminal() {
  const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

double PeakResidentMegabytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
  return static_cast<double>(counters.PeakWorkingSetSize) / (1 << 20);
}

// A handler lasts for one signal, so here any second one ends the process.
void CatchStopSignals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, handler);
}

void WriteMark(const Path& file, const std::string& mark) {
  WIN32_FILE_ATTRIBUTE_DATA before;
  if (!GetFileAttributesExW(file.c_str(), GetFileExInfoStandard, &before))
    return;
  const HANDLE stream = OpenMark(file, GENERIC_WRITE, CREATE_ALWAYS);
  if (stream == INVALID_HANDLE_VALUE) return;
  DWORD written = 0;
  WriteFile(stream, mark.data(), static_cast<DWORD>(mark.size()), &written,
            nullptr);
  SetFileTime(stream, nullptr, nullptr, &before.ftLastWriteTime);
  CloseHandle(stream);
}

std::string ReadMark(const Path& file) {
  const HANDLE stream = OpenMark(file, GENERIC_READ, OPEN_EXISTING);
  if (stream == INVALID_HANDLE_VALUE) return "";
  char mark[32];
  DWORD size = 0;
  ReadFile(stream, mark, sizeof(mark), &size, nullptr);
  CloseHandle(stream);
  return {mark, size};
}

// The lock is a file that only one process can have open, and that goes with
// it.
FolderLock::FolderLock(const Path& folder, bool waits) {
  while (true) {
    const HANDLE file =
        CreateFileW((folder / ".paddle-ops.lock").c_str(), GENERIC_WRITE, 0,
                    nullptr, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    handle_ = reinterpret_cast<intptr_t>(file);
    is_held_ = file != INVALID_HANDLE_VALUE ||
               GetLastError() != ERROR_SHARING_VIOLATION;
    if (is_held_ || !waits) return;
    Sleep(20);
  }
}

FolderLock::~FolderLock() {
  if (handle_ != -1) CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

}  // namespace paddle_ops::runner
