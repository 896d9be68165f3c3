#include "tests/support/device_memory.h"

#include <windows.h>

namespace paddle_ops {

char* ReserveDeviceAddresses(size_t bytes) {
  return static_cast<char*>(
      VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS));
}

void CommitDevicePages(void* pages, size_t bytes) {
  if (bytes > 0) VirtualAlloc(pages, bytes, MEM_COMMIT, PAGE_READWRITE);
}

void DiscardDevicePages(void* pages, size_t bytes) {
  if (bytes > 0) VirtualFree(pages, bytes, MEM_DECOMMIT);
}

// Only committed pages can be protected, and each block would take a call.
void SetDeviceAddressesOpen(char* /*addresses*/, size_t /*bytes*/,
                            bool /*is_open*/) {}

}  // namespace paddle_ops
