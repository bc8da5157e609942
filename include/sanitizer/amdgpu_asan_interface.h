/*===-- amdgpu_asan_interface.h -------------------------------------*- C -*-===
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 *===------------------------------------------------------------------------===
 *
 * Lets an allocator tell amdgpu-asan about the pieces that it carves out of GPU
 * memory. Each piece is then checked like a block from hipMalloc.
 *
 * Without -fsanitize=address the calls compile to nothing. A library that is
 * built without it can define AMDGPU_ASAN_POOLS before it includes this file.
 * The calls are then made whenever the runtime is in the process. This file
 * needs no other part of amdgpu-asan, so a project may keep a copy.
 *
 *===------------------------------------------------------------------------===
 */

#ifndef SANITIZER_AMDGPU_ASAN_INTERFACE_H
#define SANITIZER_AMDGPU_ASAN_INTERFACE_H

#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__) || defined(AMDGPU_ASAN_POOLS)
#define __AMDGPU_ASAN_CALLS 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __AMDGPU_ASAN_CALLS 1
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The functions are weak, so a program also links with an ASan that lacks them.
 * `stream` is a hipStream_t. All may be called from any thread, but those that
 * take a stream must not be called from a host function that HIP runs. */

/* Declares a slab: a range that the allocator carves pieces from. Accesses to
 * its bytes are errors until they are in a piece. The slab must lie in a block
 * from HIP or HSA, or in a piece, and ends when that block or piece is freed.
 */
__attribute__((weak)) void __amdgpu_asan_pool_add(const void *base,
                                                  size_t size);
/* Ends a slab and its pieces early. Its bytes may then be used freely. */
__attribute__((weak)) void __amdgpu_asan_pool_remove(const void *base);

/* Declares a piece of a slab, with the size that the caller has asked for. */
__attribute__((weak)) void __amdgpu_asan_pool_alloc(const void *ptr,
                                                    size_t size);
/* Frees a piece at once. Call it before any thread can get the bytes again. */
__attribute__((weak)) void __amdgpu_asan_pool_free(const void *ptr);

/* These allocate and free in stream order. Work that is already queued in
 * `stream` may still use a freed piece, even if its bytes are handed out again
 * meanwhile. */
__attribute__((weak)) void
__amdgpu_asan_pool_alloc_async(const void *ptr, size_t size, void *stream);
__attribute__((weak)) void __amdgpu_asan_pool_free_async(const void *ptr,
                                                         void *stream);

#ifdef __cplusplus
}
#endif

#ifdef __AMDGPU_ASAN_CALLS
#define __AMDGPU_ASAN_CALL(name, arguments) (name ? name arguments : (void)0)
#else
#define __AMDGPU_ASAN_CALL(name, arguments) (0 ? name arguments : (void)0)
#endif

#define __amdgpu_asan_pool_add(base, size)                                     \
  __AMDGPU_ASAN_CALL(__amdgpu_asan_pool_add, (base, size))
#define __amdgpu_asan_pool_remove(base)                                        \
  __AMDGPU_ASAN_CALL(__amdgpu_asan_pool_remove, (base))
#define __amdgpu_asan_pool_alloc(ptr, size)                                    \
  __AMDGPU_ASAN_CALL(__amdgpu_asan_pool_alloc, (ptr, size))
#define __amdgpu_asan_pool_free(ptr)                                           \
  __AMDGPU_ASAN_CALL(__amdgpu_asan_pool_free, (ptr))
#define __amdgpu_asan_pool_alloc_async(ptr, size, stream)                      \
  __AMDGPU_ASAN_CALL(__amdgpu_asan_pool_alloc_async, (ptr, size, stream))
#define __amdgpu_asan_pool_free_async(ptr, stream)                             \
  __AMDGPU_ASAN_CALL(__amdgpu_asan_pool_free_async, (ptr, stream))

#endif /* SANITIZER_AMDGPU_ASAN_INTERFACE_H */
