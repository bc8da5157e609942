// Hides the simulator's own work from the process. The linker's --wrap sends
// here every call that our code, LLVM and libstdc++ make to these functions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/next_symbol.h"
#include "driver/private_heap.h"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>

using sim::NextSymbol;
namespace heap = sim::heap;

namespace {

using Copy = void *(void *, const void *, size_t);
using ThreadMain = void *(void *);

constinit NextSymbol<Copy> nextMemmove("memmove");
constinit NextSymbol<void *(void *, int, size_t)> nextMemset("memset");
constinit NextSymbol<int(const void *, const void *, size_t)>
    nextMemcmp("memcmp");
constinit NextSymbol<int(pthread_t *, const pthread_attr_t *, ThreadMain *,
                         void *)>
    nextPthreadCreate("pthread_create");

// dlsym takes the loader's lock. The GPU's thread must never need it: a
// library's constructor, which holds it, may be waiting for a kernel.
[[gnu::constructor]] void resolveEarly() {
  nextMemmove.get();
  nextMemset.get();
  nextMemcmp.get();
  nextPthreadCreate.get();
}

} // namespace

extern "C" {

// No GPU reaches the private heap, and LeakSanitizer neither reports it nor
// looks for pointers in it.
void *__wrap_malloc(size_t size) { return heap::allocate(size); }
void __wrap_free(void *block) {
  if (block)
    heap::release(block);
}
void *__wrap_calloc(size_t count, size_t size) {
  if (__builtin_mul_overflow(count, size, &size))
    return nullptr;
  void *block = heap::allocate(size);
  return block ? std::memset(block, 0, size) : nullptr;
}
void *__wrap_realloc(void *block, size_t size) {
  void *moved = heap::allocate(size);
  if (block && moved) {
    std::memcpy(moved, block, std::min(size, heap::usableSize(block)));
    heap::release(block);
  }
  return moved;
}
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return heap::allocate(size, alignment);
}
int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
  *block = heap::allocate(size, alignment);
  return *block ? 0 : ENOMEM;
}
char *__wrap_strdup(const char *text) {
  const size_t size = std::strlen(text) + 1;
  void *copy = heap::allocate(size);
  return static_cast<char *>(copy ? std::memcpy(copy, text, size) : nullptr);
}

// A GPU may touch poisoned bytes without ASan's interceptors noticing.
void *__wrap_memcpy(void *to, const void *from, size_t size) {
  return nextMemmove.get()(to, from, size);
}
void *__wrap_memmove(void *to, const void *from, size_t size) {
  return nextMemmove.get()(to, from, size);
}
void *__wrap_memset(void *to, int value, size_t size) {
  return nextMemset.get()(to, value, size);
}
int __wrap_memcmp(const void *left, const void *right, size_t size) {
  return nextMemcmp.get()(left, right, size);
}
int __wrap_bcmp(const void *left, const void *right, size_t size) {
  return nextMemcmp.get()(left, right, size);
}

// A thread that ASan does not know gets no number in its reports, and its stack
// is no root of the leak scan.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          ThreadMain *run, void *argument) {
  return nextPthreadCreate.get()(thread, attributes, run, argument);
}

// The GPU runs until the process is gone, so no static object is destroyed.
int __wrap___cxa_atexit(void (* /*destroy*/)(void *), void * /*object*/,
                        void * /*library*/) {
  return 0;
}
}
