// How each PIR operator maps to a protobuf-era one.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PIR_TABLE_H_
#define PADDLE_OPS_FRAMEWORK_IO_PIR_TABLE_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

struct PirRule {
  // An operand or a result.
  struct Port {
    std::string
        name;  // Of the slot or attribute; "-" if it has no counterpart.
    bool is_attribute = false;
  };

  std::string type;
  std::vector<Port> operands;
  std::vector<Port> results;
  std::map<std::string, std::string, std::less<>> renamed_attrs;
  AttrMap added_attrs;
};

// `name` has no dialect, and no trailing underscore. Null if there is no rule.
const PirRule* FindPirRule(std::string_view name);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PIR_TABLE_H_
