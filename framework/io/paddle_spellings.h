// What a declaration cannot tell: how protobuf programs spell the things that
// PIR says in another way.

#ifndef PADDLE_OPS_FRAMEWORK_IO_PADDLE_SPELLINGS_H_
#define PADDLE_OPS_FRAMEWORK_IO_PADDLE_SPELLINGS_H_

#include "paddle_ops/framework/io/op_writer.h"
#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// May edit `op`, and emit operators that come before it. Returns false if
// those take its place. It leaves its own results as they are.
bool Respell(OpDesc& op, OpWriter& writer);

// Paddle 2.6 and 3.x each read a list of constants under their own name, and
// this gives it both.
void ListValuesForEachRelease(OpDesc& op);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PADDLE_SPELLINGS_H_
