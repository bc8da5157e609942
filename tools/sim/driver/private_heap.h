// The simulator's own heap. It shares no page with the program's, so that a GPU
// can be kept out of it, as it is out of a kernel driver's memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It needs no constructor and takes no lock, so any thread may use it at any
// time, also in a child that was forked while another thread was inside it.

#ifndef AMDGPU_SIM_DRIVER_PRIVATE_HEAP_H
#define AMDGPU_SIM_DRIVER_PRIVATE_HEAP_H

#include <cstddef>
#include <cstdint>

namespace sim::heap {

/// Null if there is no memory. The alignment is a power of two.
void *allocate(size_t size, size_t alignment = alignof(std::max_align_t));
/// These two take a block from allocate.
void release(void *block);
size_t usableSize(const void *block);

/// Whether the range has any of the heap's pages, in use or not.
bool overlaps(uint64_t begin, uint64_t end);

} // namespace sim::heap

#endif
