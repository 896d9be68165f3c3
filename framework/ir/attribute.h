#ifndef PADDLE_OPS_FRAMEWORK_IR_ATTRIBUTE_H_
#define PADDLE_OPS_FRAMEWORK_IR_ATTRIBUTE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/platform/dtype.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Numbered as in Paddle's files.
enum class AttrType : uint8_t {
  kInt = 0,
  kFloat = 1,
  kString = 2,
  kInts = 3,
  kFloats = 4,
  kStrings = 5,
  kBool = 6,
  kBools = 7,
  kBlock = 8,
  kLong = 9,
  kBlocks = 10,
  kLongs = 11,
  kDoubles = 12,
  kVar = 13,
  kVars = 14,
  kDouble = 15,
};

// A number that is exact whether it was given as an integer or as a real.
struct Number {
  double real = 0;
  std::optional<int64_t> integer;

  template <class T>
  T To() const {
    return integer ? ConvertElement<T>(*integer) : ConvertElement<T>(real);
  }
};

// The value of an operator's attribute. `type` says which list holds it: a
// single value is a list of one, and bools and blocks are integers.
struct PADDLE_OPS_API Attribute {
  // NOLINTBEGIN(google-explicit-constructor): attributes are written as
  // literals.
  Attribute() = default;
  Attribute(bool value) : type(AttrType::kBool), ints{value ? 1 : 0} {}
  Attribute(int value) : type(AttrType::kInt), ints{value} {}
  Attribute(int64_t value) : type(AttrType::kLong), ints{value} {}
  Attribute(float value) : type(AttrType::kFloat), reals{value} {}
  Attribute(double value) : type(AttrType::kDouble), reals{value} {}
  Attribute(DType value) : Attribute(static_cast<int>(value)) {}
  Attribute(const char* value) : Attribute(std::string(value)) {}
  Attribute(std::string value)
      : type(AttrType::kString), strings{std::move(value)} {}
  Attribute(std::vector<int64_t> values) : ints(std::move(values)) {}
  Attribute(std::vector<double> values)
      : type(AttrType::kDoubles), reals(std::move(values)) {}
  Attribute(std::vector<std::string> values)
      : type(AttrType::kStrings), strings(std::move(values)) {}
  // NOLINTEND(google-explicit-constructor)

  static Attribute Block(int index);
  // Takes its value at run time from the elements of these tensors.
  static Attribute FromVariables(std::vector<std::string> names);

  bool names_variables() const {
    return type == AttrType::kVar || type == AttrType::kVars;
  }

  // These convert between widths, and throw if the value would change kind or
  // an integer would not fit.
  void Read(bool& value) const;
  void Read(int& value) const;
  void Read(int64_t& value) const;
  void Read(float& value) const;
  void Read(double& value) const;
  void Read(Number& value) const;
  // -1 is kUndefined.
  void Read(DType& value) const;
  void Read(std::string& value) const;
  void Read(std::vector<int64_t>& values) const;
  void Read(std::vector<double>& values) const;
  void Read(std::vector<Number>& values) const;
  void Read(std::vector<std::string>& values) const;
  template <class T>
  void Read(std::optional<T>& value) const {
    Read(value.emplace());
  }

  bool operator==(const Attribute&) const = default;

  AttrType type = AttrType::kLongs;
  std::vector<int64_t> ints;
  std::vector<double> reals;
  std::vector<std::string> strings;
};

using Ints = std::vector<int64_t>;
using Reals = std::vector<double>;
using Strings = std::vector<std::string>;

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IR_ATTRIBUTE_H_
