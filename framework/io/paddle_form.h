// Programs as real Paddle reads them from protobuf files.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PADDLE_FORM_H_
#define PADDLE_OPS_FRAMEWORK_IO_PADDLE_FORM_H_

#include <map>
#include <string>

#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

struct PaddleForm {
  Program program;
  // What Paddle has no protobuf form for, such as "array_pop" or "cumprod with
  // reverse", and the releases that lack it. It stays in the program, which
  // runs here.
  std::map<std::string, Strings> gaps;
};

// What SaveModel() writes. The operators of a program from Paddle 3 get the
// slots, attributes and types that Paddle declares, and give the same results.
// Those of other programs have them already, or are their author's choice.
// Thread-safe.
PADDLE_OPS_API PaddleForm ToPaddleForm(Program program);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PADDLE_FORM_H_
