// The types and attribute values of PIR's JSON. These throw Error, or
// nlohmann::json::exception where the structure is not as expected.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PIR_JSON_H_
#define PADDLE_OPS_FRAMEWORK_IO_PIR_JSON_H_

#include <nlohmann/json.hpp>
#include <string_view>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops::pir {

using Json = nlohmann::json;

// An object's tag without its dialect: "t_dtensor" for "0.t_dtensor".
std::string_view KindOf(const Json& object);
// The declaration, with no name, of a value of this type.
VarDesc ReadType(const Json& type);
// An operator's named attributes, but for those that never affect a result.
// Complex `values` come under the name kComplexParts.
AttrMap ReadAttributes(const Json& op);
// Whether its first result is marked so.
bool StopsGradient(const Json& op);

// Throws for a real number, which a plain conversion could overflow on.
int64_t ReadInteger(const Json& number);
int64_t IdOf(const Json& value);
// Empty if the key is missing.
const Json& ListAt(const Json& object, const char* key);
// The one block of a region, or an empty one.
const Json& BlockOf(const Json& region);

}  // namespace paddle_ops::pir

#endif  // PADDLE_OPS_FRAMEWORK_IO_PIR_JSON_H_
