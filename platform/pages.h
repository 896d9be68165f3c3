// Memory straight from the system. All functions are thread-safe.

#ifndef PADDLE_OPS_PLATFORM_PAGES_H_
#define PADDLE_OPS_PLATFORM_PAGES_H_

#include <cstddef>

namespace paddle_ops {

size_t PageSize();

// Fresh pages that prefer to be huge, or null. The caller owns them.
std::byte* MapPages(size_t bytes);
// Gives back any whole pages: a part of what one call mapped, or the
// neighbouring parts of several.
void UnmapPages(void* pages, size_t bytes);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PAGES_H_
