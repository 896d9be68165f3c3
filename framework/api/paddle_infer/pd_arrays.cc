#include "paddle_ops/framework/api/paddle_infer/pd_arrays.h"

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "paddle_ops/framework/api/paddle_infer/pd_handles.h"
#include "pd_utils.h"

namespace paddle_infer::ops_internal {
namespace {

template <class Struct>
auto& ElementsOf(Struct& array) {
  return array.data;
}
auto& ElementsOf(PD_IOInfos& infos) { return infos.io_info; }

// Frees a struct of a size and an array, with all that the array points to.
struct Free {
  template <class Struct>
  void operator()(Struct* array) const {
    if (array == nullptr) return;
    auto* elements = ElementsOf(*array);
    if constexpr (std::is_pointer_v<
                      std::remove_pointer_t<decltype(elements)>>) {
      for (size_t i = 0; i < array->size; ++i) (*this)(elements[i]);
    }
    delete[] elements;
    delete array;
  }
  void operator()(char* text) const { delete[] text; }
  void operator()(PD_IOInfo* info) const {
    if (info == nullptr) return;
    (*this)(info->name);
    (*this)(info->shape);
    delete info;
  }
};

// Its elements are `convert` of each value. Nothing leaks if that throws.
template <class Struct, class Values, class Convert = std::identity>
Struct* New(const Values& values, Convert convert = {}) {
  std::unique_ptr<Struct, Free> array(new Struct());
  auto& elements = ElementsOf(*array);
  using Element = std::remove_reference_t<decltype(*elements)>;
  if (!values.empty()) elements = new Element[values.size()];
  for (const auto& value : values) {
    elements[array->size] = convert(value);
    ++array->size;
  }
  return array.release();
}

char* NewChars(const std::string& text) {
  char* copy = new char[text.size() + 1];
  std::memcpy(copy, text.c_str(), text.size() + 1);
  return copy;
}

}  // namespace

PD_Cstr* NewCstr(const std::string& text) {
  return New<PD_Cstr>(text.empty() ? text : text + '\0');
}

PD_OneDimArrayCstr* NewCstrArray(const std::vector<std::string>& texts) {
  return New<PD_OneDimArrayCstr>(texts, NewChars);
}

PD_OneDimArrayInt32* NewShape(const std::vector<int>& dims) {
  return New<PD_OneDimArrayInt32>(dims);
}

PD_TwoDimArraySize* NewLod(const std::vector<std::vector<size_t>>& lod) {
  return New<PD_TwoDimArraySize>(lod, [](const std::vector<size_t>& level) {
    return New<PD_OneDimArraySize>(level);
  });
}

PD_IOInfos* NewInfos(const std::vector<std::string>& names,
                     const std::map<std::string, std::vector<int64_t>>& shapes,
                     const std::map<std::string, DataType>& types) {
  return New<PD_IOInfos>(names, [&](const std::string& name) {
    std::unique_ptr<PD_IOInfo, Free> info(new PD_IOInfo());
    info->name = NewCstr(name);
    info->shape = New<PD_OneDimArrayInt64>(shapes.at(name));
    info->dtype = ToCDataType(types.at(name));
    return info.release();
  });
}

}  // namespace paddle_infer::ops_internal

using paddle_infer::ops_internal::Free;

void PD_OneDimArrayInt32Destroy(PD_OneDimArrayInt32* array) { Free()(array); }
void PD_OneDimArrayInt64Destroy(PD_OneDimArrayInt64* array) { Free()(array); }
void PD_OneDimArraySizeDestroy(PD_OneDimArraySize* array) { Free()(array); }
void PD_OneDimArrayCstrDestroy(PD_OneDimArrayCstr* array) { Free()(array); }
void PD_TwoDimArraySizeDestroy(PD_TwoDimArraySize* array) { Free()(array); }
void PD_CstrDestroy(PD_Cstr* text) { Free()(text); }
void PD_IOInfoDestroy(PD_IOInfo* info) { Free()(info); }
void PD_IOInfosDestroy(PD_IOInfos* infos) { Free()(infos); }
