// The test device's address space, which is never given back.

#ifndef PADDLE_OPS_TESTS_SUPPORT_DEVICE_MEMORY_H_
#define PADDLE_OPS_TESTS_SUPPORT_DEVICE_MEMORY_H_

#include <cstddef>

namespace paddle_ops {

char* ReserveDeviceAddresses(size_t bytes);
// Whole pages come into use, and go out of it.
void CommitDevicePages(void* pages, size_t bytes);
void DiscardDevicePages(void* pages, size_t bytes);
// While the space is closed, touching it is a fault. Windows leaves it open.
void SetDeviceAddressesOpen(char* addresses, size_t bytes, bool is_open);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_DEVICE_MEMORY_H_
