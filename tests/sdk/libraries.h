// Loading a library while a C host runs, with UTF-8 for every name.

#ifndef PADDLE_OPS_TESTS_SDK_LIBRARIES_H_
#define PADDLE_OPS_TESTS_SDK_LIBRARIES_H_

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>

// The result lasts as long as the process.
static char** Utf8Arguments(char** argv) {
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  argv = calloc(count + 1, sizeof(char*));
  for (int i = 0; i < count; ++i) {
    const int size = 3 * (int)wcslen(words[i]) + 1;
    argv[i] = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, words[i], -1, argv[i], size, NULL, NULL);
  }
  return argv;
}

static void* OpenLibrary(const char* path) {
  wchar_t wide[4096];
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, 4096);
  void* library = LoadLibraryW(wide);
  if (library) return library;
  fprintf(stderr, "%s: error %lu\n", path, GetLastError());
  exit(1);
}

static void* FindFunction(void* library, const char* name) {
  return (void*)GetProcAddress(library, name);
}
#else
#include <dlfcn.h>

static char** Utf8Arguments(char** argv) { return argv; }

static void* OpenLibrary(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (library) return library;
  fprintf(stderr, "%s\n", dlerror());
  exit(1);
}

static void* FindFunction(void* library, const char* name) {
  return dlsym(library, name);
}
#endif

#endif  // PADDLE_OPS_TESTS_SDK_LIBRARIES_H_
