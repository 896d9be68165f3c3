#ifndef PADDLE_OPS_TOOLS_PICTURES_RECORD_H_
#define PADDLE_OPS_TOOLS_PICTURES_RECORD_H_

#include <nlohmann/json.hpp>
#include <string>

namespace paddle_ops::runner {

// What is known of one page, or of a file that cannot be opened. --json prints
// it.
using Record = nlohmann::ordered_json;

// The names of files need not be UTF-8.
inline std::string ToLine(const Record& record) {
  return record.dump(-1, ' ', false, Record::error_handler_t::replace) + '\n';
}

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_PICTURES_RECORD_H_
