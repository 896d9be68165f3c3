#include "paddle_ops/framework/io/attribute_types.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace paddle_ops {
namespace {

using enum AttrType;

constexpr std::string_view kExactSuffix = "@exact";

bool IsReal(AttrType type) {
  return type == kFloat || type == kFloats || type == kDouble ||
         type == kDoubles;
}

bool IsSingle(AttrType type) {
  return type == kInt || type == kLong || type == kBool || type == kBlock ||
         type == kFloat || type == kDouble || type == kString;
}

std::vector<Number> NumbersOf(const Attribute& value) {
  std::vector<Number> numbers;
  if (value.strings.empty()) value.Read(numbers);
  return numbers;
}

// A finite bound, such as the largest double, must not become an infinity.
double NearestFloat(double real) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return std::isfinite(real)
             ? static_cast<float>(std::clamp(real, -kLargest, kLargest))
             : real;
}

int64_t NearestInteger(const Number& number, AttrType type) {
  if (type == kBool || type == kBools) return number.real != 0 ? 1 : 0;
  const auto integer = number.To<int64_t>();
  if (type == kLong || type == kLongs) return integer;
  return std::clamp<int64_t>(integer, std::numeric_limits<int32_t>::min(),
                             std::numeric_limits<int32_t>::max());
}

}  // namespace

std::optional<Attribute> Retyped(const Attribute& value, AttrType type) {
  if (value.type == type) return value;
  const bool is_text = type == kString || type == kStrings;
  const std::vector<Number> numbers = NumbersOf(value);
  if (value.names_variables() ||
      !(is_text ? numbers.empty() : value.strings.empty()) ||
      (IsSingle(type) && numbers.size() + value.strings.size() != 1))
    return std::nullopt;
  Attribute result(value.strings);
  result.type = type;
  for (const Number& number : numbers) {
    if (type == kFloat || type == kFloats) {
      result.reals.push_back(NearestFloat(number.real));
    } else if (IsReal(type)) {
      result.reals.push_back(number.real);
    } else if (number.real == std::floor(number.real)) {
      result.ints.push_back(NearestInteger(number, type));
    } else {
      return std::nullopt;
    }
  }
  return result;
}

Attribute ZeroOf(AttrType type) {
  if (type == kString) return "";
  Attribute zero;
  zero.type = type;
  if (IsSingle(type) && IsReal(type)) zero.reals = {0};
  if (IsSingle(type) && !IsReal(type)) zero.ints = {0};
  return zero;
}

bool HoldTheSame(const Attribute& a, const Attribute& b) {
  // Only this type holds every int64 and every double.
  const auto exact = [](const Number& x) {
    return x.integer ? static_cast<long double>(*x.integer) : x.real;
  };
  const auto same = [&](const Number& x, const Number& y) {
    return std::isnan(x.real) ? std::isnan(y.real) : exact(x) == exact(y);
  };
  return a.strings == b.strings &&
         std::ranges::equal(NumbersOf(a), NumbersOf(b), same);
}

void Narrow(AttrMap& attrs, const std::string& name, Attribute narrow) {
  Attribute exact = std::exchange(attrs.at(name), std::move(narrow));
  if (!HoldTheSame(exact, attrs.at(name)))
    attrs[name + std::string(kExactSuffix)] = std::move(exact);
}

void RestoreExactValues(AttrMap& attrs) {
  for (auto exact = attrs.begin(); exact != attrs.end();) {
    const std::string_view name = exact->first;
    if (!name.ends_with(kExactSuffix)) {
      ++exact;
      continue;
    }
    const auto narrow =
        attrs.find(name.substr(0, name.size() - kExactSuffix.size()));
    if (narrow != attrs.end() &&
        Retyped(exact->second, narrow->second.type) == narrow->second)
      narrow->second = std::move(exact->second);
    exact = attrs.erase(exact);
  }
}

}  // namespace paddle_ops
