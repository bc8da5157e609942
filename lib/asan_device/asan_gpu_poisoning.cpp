//===-- asan_gpu_poisoning.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ASan's manual poisoning interface for kernels, and the poisoning of the
// redzones of globals.
//
//===----------------------------------------------------------------------===//

#include "asan_gpu_shadow.h"

using namespace __asan;

// The shadow can only describe a granule whose addressable bytes come first.
// So, as on the host, poisoning may cover less than it was asked to, and
// unpoisoning more.

// How many of the granule's bytes are addressable.
static GPU_INLINE uptr GoodBytes(uptr addr) {
  const s8 shadow = static_cast<s8>(GetShadow(addr));
  return shadow > 0 ? shadow : shadow ? 0 : kGranule;
}

GPU_INTERFACE void __asan_poison_memory_region(const volatile void *ptr,
                                               uptr size) {
  const uptr beg = reinterpret_cast<uptr>(ptr), end = beg + size;
  if (!size || !HasShadow(beg))
    return;
  const uptr first = beg & ~(kGranule - 1), last = end & ~(kGranule - 1);
  const uptr whole = RoundUpTo(beg, kGranule);
  if (first != beg && beg - first < GoodBytes(first) &&
      first + GoodBytes(first) <= end)
    SetShadow(first, beg - first);
  if (whole < last)
    FillShadow(whole, last - whole, kUserPoisonMagic);
  if (whole <= last && last != end && GoodBytes(last) &&
      last + GoodBytes(last) <= end)
    SetShadow(last, kUserPoisonMagic);
  AfterPoisoning();
}

GPU_INTERFACE void __asan_unpoison_memory_region(const volatile void *ptr,
                                                 uptr size) {
  const uptr beg = reinterpret_cast<uptr>(ptr), end = beg + size;
  if (!size || !HasShadow(beg))
    return;
  const uptr first = beg & ~(kGranule - 1), last = end & ~(kGranule - 1);
  FillShadow(first, last - first, 0);
  if (end != last && GoodBytes(last) < end - last)
    SetShadow(last, end - last);
}

// Clang 20 and later can move __shared__ arrays into a block from malloc. They
// call this for the redzone after each array, which ends on a granule.
GPU_INTERFACE void __asan_poison_region(uptr beg, uptr size) {
  const uptr first = beg & ~(kGranule - 1);
  if (size)
    PoisonTail(first, beg - first, (beg + size - first) & ~(kGranule - 1),
               kKernelHeapRedzoneMagic);
}

GPU_INTERFACE void *__asan_region_is_poisoned(void *ptr, uptr size) {
  return reinterpret_cast<void *>(
      FindPoison(reinterpret_cast<uptr>(ptr), size));
}

GPU_INTERFACE int __asan_address_is_poisoned(const volatile void *ptr) {
  return FindPoison(reinterpret_cast<uptr>(ptr), 1) != 0;
}

// The functions below run if the GPU's runtime launches a code object's
// constructor and destructor kernels. Not every runtime does, so the host also
// poisons the globals' redzones when it loads a code object.

namespace {
struct Global {
  uptr beg;
  uptr size;
  uptr size_with_redzone;
  uptr for_the_host[5];
};
}  // namespace

GPU_INTERFACE void __asan_register_globals(uptr globals, uptr count) {
  for (const auto *g = reinterpret_cast<const Global *>(globals); count--; g++)
    PoisonTail(g->beg, g->size, g->size_with_redzone, kGlobalRedzoneMagic);
}

GPU_INTERFACE void __asan_unregister_globals(uptr globals, uptr count) {
  for (const auto *g = reinterpret_cast<const Global *>(globals); count--; g++)
    FillShadow(g->beg, g->size_with_redzone, 0);
}

// Every translation unit passes the whole section. They all share `flag`, so
// the globals are registered once.
GPU_INTERFACE void __asan_register_elf_globals(uptr flag, uptr beg, uptr end) {
  uptr &registered = *reinterpret_cast<uptr *>(flag);
  if (!registered)
    __asan_register_globals(beg, (end - beg) / sizeof(Global));
  registered = 1;
}

GPU_INTERFACE void __asan_unregister_elf_globals(uptr flag, uptr beg,
                                                 uptr end) {
  uptr &registered = *reinterpret_cast<uptr *>(flag);
  if (registered)
    __asan_unregister_globals(beg, (end - beg) / sizeof(Global));
  registered = 0;
}
