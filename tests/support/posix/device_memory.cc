#include "tests/support/device_memory.h"

#include <sys/mman.h>

namespace paddle_ops {

char* ReserveDeviceAddresses(size_t bytes) {
  return static_cast<char*>(mmap(nullptr, bytes, PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                                 -1, 0));
}

// The system commits each page when it is first written.
void CommitDevicePages(void* /*pages*/, size_t /*bytes*/) {}

void DiscardDevicePages(void* pages, size_t bytes) {
  madvise(pages, bytes, MADV_DONTNEED);
}

void SetDeviceAddressesOpen(char* addresses, size_t bytes, bool is_open) {
  mprotect(addresses, bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace paddle_ops
