#include "paddle_ops/framework/ir/attribute.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

int64_t ToInteger(double real) {
  Require(real == std::floor(real) && std::abs(real) < 0x1p63,
          "expected an integer, but got ", real);
  return static_cast<int64_t>(real);
}

}  // namespace

Attribute Attribute::Block(int index) {
  Attribute attribute(index);
  attribute.type = AttrType::kBlock;
  return attribute;
}

Attribute Attribute::FromVariables(std::vector<std::string> names) {
  Attribute attribute(std::move(names));
  attribute.type =
      attribute.strings.size() == 1 ? AttrType::kVar : AttrType::kVars;
  return attribute;
}

void Attribute::Read(Number& value) const {
  Require(strings.empty(), "expected a number, but got text");
  const size_t count = ints.size() + reals.size();
  Require(count == 1, "expected one number, but got ", count);
  value = ints.empty() ? Number{reals[0]}
                       : Number{static_cast<double>(ints[0]), ints[0]};
}

void Attribute::Read(double& value) const {
  Number number;
  Read(number);
  value = number.real;
}

void Attribute::Read(float& value) const {
  double wide = 0;
  Read(wide);
  value = static_cast<float>(wide);
}

void Attribute::Read(int64_t& value) const {
  Number number;
  Read(number);
  value = number.integer ? *number.integer : ToInteger(number.real);
}

void Attribute::Read(int& value) const {
  int64_t wide = 0;
  Read(wide);
  value = static_cast<int>(wide);
  Require(value == wide, wide, " does not fit in 32 bits");
}

void Attribute::Read(bool& value) const {
  int64_t wide = 0;
  Read(wide);
  value = wide != 0;
}

void Attribute::Read(DType& value) const {
  int64_t number = 0;
  Read(number);
  value = number == -1 ? DType::kUndefined : DTypeFromNumber(number);
}

void Attribute::Read(std::string& value) const {
  Require(strings.size() == 1, "expected one string");
  value = strings[0];
}

void Attribute::Read(std::vector<int64_t>& values) const {
  Require(strings.empty(), "expected integers, but got text");
  values = ints;
  for (const double real : reals) values.push_back(ToInteger(real));
}

void Attribute::Read(std::vector<double>& values) const {
  Require(strings.empty(), "expected numbers, but got text");
  values = reals;
  for (const int64_t integer : ints)
    values.push_back(static_cast<double>(integer));
}

void Attribute::Read(std::vector<Number>& values) const {
  Require(strings.empty(), "expected numbers, but got text");
  values.clear();
  for (const double real : reals) values.push_back({real});
  for (const int64_t integer : ints)
    values.push_back({static_cast<double>(integer), integer});
}

void Attribute::Read(std::vector<std::string>& values) const {
  Require(ints.empty() && reals.empty(), "expected strings, but got numbers");
  values = strings;
}

}  // namespace paddle_ops
