// A host that includes no header of Paddle's. As a foreign binding does, it
// declares the functions and layouts itself, and finds them when it runs. Its
// calls come in the order of PaddleSharp's.
// Usage: foreign_host LIBRARY... PROGRAM PARAMETERS CASE
#include "libraries.h"
#include "npy_files.h"

typedef struct {
  size_t size;
  char** data;
} Names;
typedef struct {
  size_t size;
  int32_t* data;
} Dims;
typedef struct {
  size_t size;
  char* data;
} Text;
typedef struct {
  Text* name;
  struct {
    size_t size;
    int64_t* data;
  } * shape;
  int32_t dtype;
} Info;
typedef struct {
  size_t size;
  Info** data;
} Infos;

static void* library;

static void Check(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "foreign_host: %s\n", what);
  exit(1);
}

static void* Find(const char* name) {
  void* function = FindFunction(library, name);
  Check(function != NULL, name);
  return function;
}

// The function of this name, as one with this result and these parameters.
#define PD(Result, name, ...) ((Result(*)(__VA_ARGS__))Find("PD_" #name))

static void* Create(const char* program, const char* parameters) {
  void* config = PD(void*, ConfigCreate, void)();
  PD(void, ConfigSetModel, void*, const char*, const char*)
  (config, program, parameters);
  PD(void, ConfigSetCpuMathLibraryNumThreads, void*, int32_t)(config, 0);
  PD(void, ConfigEnableMKLDNN, void*)(config);
  PD(void, ConfigSetMkldnnCacheCapacity, void*, int32_t)(config, 10);
  PD(void, ConfigEnableMemoryOptim, void*, int8_t)(config, 1);
  PD(void, ConfigDisableGlogInfo, void*)(config);
  void* predictor = PD(void*, PredictorCreate, void*)(config);
  PD(void, ConfigDestroy, void*)(config);
  return predictor;
}

int main(int argc, char** argv) {
  Check(argc >= 5, "usage: foreign_host LIBRARY... PROGRAM PARAMETERS CASE");
  argv = Utf8Arguments(argv);
  // The last library runs the model, and the others only share the process.
  for (; argc >= 5; --argc, ++argv) library = OpenLibrary(argv[1]);
  --argv;
  int major = 0, minor = 0, patch = 0;
  Check(sscanf(PD(const char*, GetVersion, void)(), "version: %d.%d.%d", &major,
               &minor, &patch) == 3 &&
            major >= 3,
        "the version");
  Check(Create("no_such_program", "") == NULL, "a missing model");
  void* predictor = Create(argv[2], argv[3]);
  Check(predictor != NULL, "loading");
  Check(!PD(int8_t, PredictorRun, void*)(predictor), "a run with no input");

  Infos* inputs = PD(Infos*, PredictorGetInputInfos, void*)(predictor);
  const Text* name = inputs->data[0]->name;
  Check(inputs->size == 1 && name->size == strlen(name->data) + 1, "the infos");
  void* input = PD(void*, PredictorGetInputHandle, void*, const char*)(
      predictor, name->data);
  PD(void, IOInfosDestroy, Infos*)(inputs);
  Array x = ReadArray(argv[4], "x.npy");
  PD(void, TensorReshape, void*, size_t, int32_t*)(input, x.rank, x.dims);
  PD(void, TensorCopyFromCpuFloat, void*, const float*)(input, x.values);
  PD(void, TensorDestroy, void*)(input);
  free(x.values);
  Check(PD(int8_t, PredictorRun, void*)(predictor), "the run");

  Names* names = PD(Names*, PredictorGetOutputNames, void*)(predictor);
  void* output = PD(void*, PredictorGetOutputHandle, void*, const char*)(
      predictor, names->data[0]);
  PD(void, OneDimArrayCstrDestroy, Names*)(names);
  Check(PD(int32_t, TensorGetDataType, void*)(output) == 0, "the dtype");
  Dims* shape = PD(Dims*, TensorGetShape, void*)(output);
  size_t count = 1;
  for (size_t i = 0; i < shape->size; ++i) count *= (size_t)shape->data[i];
  float* y = malloc(count * sizeof(float));
  PD(void, TensorCopyToCpuFloat, void*, float*)(output, y);
  Check(IsExpected(argv[4], shape->size, shape->data, y), "the answer");
  free(y);
  PD(void, OneDimArrayInt32Destroy, Dims*)(shape);
  PD(void, PredictorDestroy, void*)(predictor);
  PD(void, TensorDestroy, void*)(output);
  return 0;
}
