#ifndef PADDLE_OPS_PLATFORM_WILDCARD_H_
#define PADDLE_OPS_PLATFORM_WILDCARD_H_

#include <string_view>

namespace paddle_ops {

// Whether all of `text` fits a shell's pattern, byte by byte: * is anything, ?
// is one byte, [a-c], [!a-c] and [[:digit:]] are sets, and a backslash quotes.
// Thread-safe.
bool MatchesWildcard(std::string_view pattern, std::string_view text);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_WILDCARD_H_
