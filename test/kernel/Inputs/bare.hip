// Kernels that need no header and no HIP, and reach most of the device runtime.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#define KERNEL extern "C" __attribute__((global)) void

extern "C" __attribute__((device)) unsigned long long
__asan_malloc_impl(unsigned long long size, unsigned long long pc);
extern "C" __attribute__((device)) void __asan_free_impl(unsigned long long,
                                                         unsigned long long pc);

#ifndef NAME
#define NAME poke
#endif

static __attribute__((device)) volatile int table[3];

KERNEL NAME(int *data, long index) {
  data[index] = table[index % 3];
#ifdef EVERYTHING
  __builtin_memset(data, 0, index);
  __builtin_memcpy(data, data + index, index);
  __builtin_memmove(data, data + 1, index);
  __asan_free_impl(__asan_malloc_impl(index, 0), 0);
#endif
}
