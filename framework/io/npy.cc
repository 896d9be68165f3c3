#include "paddle_ops/framework/io/npy.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "paddle_ops/framework/io/array_reader.h"

namespace paddle_ops {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::array<std::pair<std::string_view, DType>, 11> kTypeCodes = {
    {{"b1", DType::kBool},
     {"u1", DType::kUInt8},
     {"i1", DType::kInt8},
     {"i2", DType::kInt16},
     {"i4", DType::kInt32},
     {"i8", DType::kInt64},
     {"f2", DType::kFloat16},
     {"f4", DType::kFloat32},
     {"f8", DType::kFloat64},
     {"c8", DType::kComplex64},
     {"c16", DType::kComplex128}}};

// The text that follows `key:` in the header's Python dict.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t start =
      header.find_first_not_of(": ", header.find(':', header.find(key)));
  Require(start != std::string_view::npos, "its header has no '", key, "'");
  return header.substr(start);
}

Shape ParseShape(std::string_view text) {
  Require(text.starts_with('(') && text.find(')') != std::string_view::npos,
          "its shape is not a tuple");
  Shape shape;
  // Python 2 wrote an L after each extent.
  while (text.remove_prefix(text.find_first_not_of("(, L")),
         !text.starts_with(')')) {
    int64_t dim = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), dim);
    Require(error == std::errc(), "its shape is not a tuple of integers");
    shape.push_back(dim);
    text.remove_prefix(end - text.data());
  }
  return shape;
}

Tensor FromFortranOrder(const Tensor& stored) {
  const Shape& shape = stored.shape();
  const size_t size = SizeOf(stored.dtype());
  Tensor result(stored.dtype(), shape);
  auto* to = static_cast<std::byte*>(result.mutable_raw_data());
  for (int64_t i = 0; i < stored.numel(); ++i) {
    int64_t rest = i;
    int64_t offset = 0;
    for (const int64_t dim : shape) {
      offset = offset * dim + rest % dim;
      rest /= dim;
    }
    std::memcpy(to + offset * size,
                static_cast<const std::byte*>(stored.raw_data()) + i * size,
                size);
  }
  return result;
}

}  // namespace

Tensor ReadNpyArray(FileReader& file) {
  const std::string magic =
      file.ReadBytes(std::min<uint64_t>(kMagic.size(), file.remaining()));
  Require(!magic.starts_with("PK"),
          "it is an .npz archive; save one array with numpy.save");
  Require(magic == kMagic, "it is not an .npy file");
  const int version = file.Read<uint16_t>() & 0xFF;
  Require(version >= 1 && version <= 3, "version ", version,
          " is not supported");
  const std::string header = file.ReadBytes(
      version == 1 ? file.Read<uint16_t>() : file.Read<uint32_t>());
  std::string_view descr = ValueOf(header, "descr").substr(1);
  descr = descr.substr(0, descr.find_first_of("'\""));
  const auto* code = std::find_if(
      kTypeCodes.begin(), kTypeCodes.end(), [&](const auto& entry) {
        return !descr.empty() && descr.substr(1) == entry.first;
      });
  Require(code != kTypeCodes.end(), "dtype '", descr,
          "' is not supported; use bool, uint8, a signed integer or float "
          "of up to 64 bits, or a complex number of such floats");
  const TensorMeta meta(code->second, ParseShape(ValueOf(header, "shape")));
  file.RequireRemaining(meta.bytes());
  Tensor tensor;
  tensor.Allocate(meta);
  auto* bytes = static_cast<uint8_t*>(tensor.mutable_raw_data());
  file.Read(bytes, meta.bytes());
  Require(file.remaining() == 0, "it has ", file.remaining(),
          " bytes after its array");
  const size_t size = SizeOf(RealOf(meta.dtype()));
  for (size_t i = 0; descr[0] == '>' && i < meta.bytes(); i += size)
    std::reverse(bytes + i, bytes + i + size);
  for (size_t i = 0; meta.dtype() == DType::kBool && i < meta.bytes(); ++i)
    bytes[i] = bytes[i] != 0 ? 1 : 0;
  return ValueOf(header, "fortran_order").starts_with("True")
             ? FromFortranOrder(tensor)
             : tensor;
}

Tensor LoadNpy(const std::filesystem::path& path) {
  FileReader file(path);
  try {
    return ReadNpyArray(file);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    Fail(ErrorCode::kBadFile, "cannot load '", path, "': ", error.what());
  }
}

void SaveNpy(const Tensor& tensor, const std::filesystem::path& path) {
  // NumPy has no bfloat16, and float32 holds each of its values.
  if (tensor.dtype() == DType::kBFloat16)
    return SaveNpy(tensor.Cast(DType::kFloat32), path);
  const auto* code = std::find_if(
      kTypeCodes.begin(), kTypeCodes.end(),
      [&](const auto& entry) { return entry.second == tensor.dtype(); });
  Require(code != kTypeCodes.end(), "cannot save a tensor with no value");
  std::string header =
      StrCat("{'descr': '", SizeOf(tensor.dtype()) == 1 ? '|' : '<',
             code->first, "', 'fortran_order': False, 'shape': (",
             StrJoin(tensor.shape()), tensor.rank() == 1 ? "," : "", "), }");
  // The elements start at a multiple of 64 bytes.
  header.append(63 - (kMagic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';
  AtomicFileWriter file(path);
  file.Write(kMagic);
  file.WriteValue(uint16_t{1});
  file.WriteValue(static_cast<uint16_t>(header.size()));
  file.Write(header);
  file.Write(tensor.raw_data(), tensor.bytes());
  file.Commit();
}

}  // namespace paddle_ops
