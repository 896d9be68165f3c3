#ifndef PADDLE_OPS_TESTS_SDK_NPY_FILES_H_
#define PADDLE_OPS_TESTS_SDK_NPY_FILES_H_

// The float32 arrays of a case, for hosts in C and C++11.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostDims = 8, kHeaderBytes = 128 };

typedef struct {
  size_t rank;
  int32_t dims[kMostDims];
  size_t count;
  // The caller frees it.
  float* values;
} Array;

// Exits if it cannot be read.
static Array ReadArray(const char* folder, const char* name) {
  char path[4096];
  char header[kHeaderBytes + 1] = "";
  Array array = {0, {0}, 1, NULL};
  snprintf(path, sizeof(path), "%s/%s", folder, name);
  FILE* file = fopen(path, "rb");
  if (!file || fread(header, 1, kHeaderBytes, file) != kHeaderBytes) exit(2);
  // The text starts after the magic, the version and its own length.
  char* next = strchr(header + 10, '(');
  if (!next) exit(2);
  while (array.rank < kMostDims && *next != ')' && next[1] != ')') {
    array.dims[array.rank] = (int32_t)strtol(next + 1, &next, 10);
    array.count *= (size_t)array.dims[array.rank++];
  }
  array.values = (float*)malloc(array.count * sizeof(float));
  if (fread(array.values, sizeof(float), array.count, file) != array.count)
    exit(2);
  fclose(file);
  return array;
}

// Whether this is the case's answer, within the tolerance of the shared cases.
static int IsExpected(const char* folder, size_t rank, const int32_t* dims,
                      const float* got) {
  const Array want = ReadArray(folder, "expected_0.npy");
  int agrees =
      rank == want.rank && memcmp(dims, want.dims, rank * sizeof(int32_t)) == 0;
  for (size_t i = 0; agrees && i < want.count; ++i)
    agrees = fabs(got[i] - want.values[i]) <= 1e-3 * (1 + fabs(want.values[i]));
  free(want.values);
  return agrees;
}

#endif  // PADDLE_OPS_TESTS_SDK_NPY_FILES_H_
