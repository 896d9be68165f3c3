#include "paddle_ops/framework/core/var_kind.h"

#include <array>
#include <string>

#include "paddle_ops/platform/text.h"

namespace paddle_ops {

void AppendText(std::string& text, VarKind kind) {
  static constexpr std::array kNames = {"no value",
                                        "BOOL",
                                        "INT16",
                                        "INT32",
                                        "INT64",
                                        "FP16",
                                        "FP32",
                                        "FP64",
                                        "LOD_TENSOR",
                                        "SELECTED_ROWS",
                                        "FEED_MINIBATCH",
                                        "FETCH_LIST",
                                        "STEP_SCOPES",
                                        "LOD_RANK_TABLE",
                                        "LOD_TENSOR_ARRAY",
                                        "PLACE_LIST",
                                        "READER",
                                        "CHANNEL",
                                        "RAW"};
  const int number = static_cast<int>(kind);
  const auto index = static_cast<size_t>(number) + 1;
  text += index < kNames.size() ? kNames[index] : StrCat("kind ", number);
}

}  // namespace paddle_ops
