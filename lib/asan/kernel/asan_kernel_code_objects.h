//===-- asan_kernel_code_objects.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The code objects that are loaded on GPUs, with their kernels and globals.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_CODE_OBJECTS_H
#define ASAN_KERNEL_CODE_OBJECTS_H

#include "asan/asan_internal.h"
#include "asan/kernel/asan_kernel_builds.h"
#include "asan/kernel/asan_kernel_elf.h"
#include "asan/report/asan_finding.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

// What the HSA runtime tells of a code object that it has loaded.
struct CodeObjectPlace {
  HsaHandle executable;
  DeviceId device;
  uptr beg, size;
  uptr load_bias;

  bool Contains(uptr addr, uptr length = 1) const {
    return addr - beg < size && length <= size - (addr - beg);
  }
};

// Does not change once it is on the list. Addresses are those on the GPU.
struct CodeObject {
  struct Kernel {
    u64 name_hash;
    uptr descriptor;
    ByteRange name;  // Only if instrumented.
    KernelBuild build;
    bool notes_writes;
    bool is_suppressed;
  };

  // Null if no kernel has this descriptor.
  const Kernel *FindKernel(uptr descriptor) const;

  CodeObjectPlace place;
  u64 serial;  // Never reused.
  bool is_instrumented;
  bool cannot_run_without_xnack;  // Only if instrumented.
  bool may_poison_unnoticed;
  uptr control;
  uptr bounds_control;
  uptr written_map;  // Where it wants the address of that map.
  uptr shared_shadow_pools[kSharedShadowModeCount];
  InternalMmapVector<Kernel> kernels;  // By descriptor.

  // Only if instrumented. The program may free its image after loading it.
  InternalMmapVector<char> image;
  InternalScopedString uri;
  InternalMmapVector<CodeObjectGlobal> globals;  // By address.
  InternalMmapVector<u64> suppressed_kernels;

  atomic_uintptr_t references;
  CodeObject *next;  // Of the same executable.
};

// Keeps the record of a code object that another thread may unload.
class CodeObjectRef {
 public:
  // Of the code object that `addr` lies in, if any.
  explicit CodeObjectRef(uptr addr);
  ~CodeObjectRef();
  CodeObjectRef(const CodeObjectRef &) = delete;
  CodeObjectRef &operator=(const CodeObjectRef &) = delete;

  explicit operator bool() const { return object_; }
  const CodeObject &operator*() const { return *object_; }
  const CodeObject *operator->() const { return object_; }

 private:
  CodeObject *object_ = nullptr;
};

// Lists the code object, and clears its shadow.
void AddCodeObject(const CodeObjectPlace &place, ByteRange image,
                   const char *uri);
// Call it once the executable is frozen. Since ROCm 6.4, freezing writes the
// whole segment with memcpy, redzones included.
void PoisonGlobals(const CodeObject &object);
// The executable's code objects, as addresses for CodeObjectRef.
void ListCodeObjects(HsaHandle executable, InternalMmapVector<uptr> *addresses);
// These forget them and clear their shadow. `forget_sites` gets the addresses
// of each one that could report errors.
using ForgetRange = void (*)(uptr beg, uptr size);
void RemoveCodeObjects(HsaHandle executable, ForgetRange forget_sites);
void RemoveAllCodeObjects(ForgetRange forget_sites);

// Where several code objects have the name, the worst case counts.
KernelBuild HowKernelWasBuilt(const char *name);
// Whether all kernels of that name were built with --checks=uninit.
bool KernelNotesWrites(const char *name);

// The name of the instrumented kernel that has this descriptor, or null.
const char *GetKernelName(uptr descriptor);

// Fills in the globals that `addr` is in or near, if there are any.
bool FindKernelGlobals(uptr addr, Place *place);

// Fills in the variable that has this description in its code object.
bool FindKernelVariable(uptr description, uptr beg, uptr size, Place *place);
// The size in the source of the global at `addr`, or `size` if it is not one
// that the compiler has padded to `size`.
uptr UnpaddedSizeOfGlobal(uptr addr, uptr size);

}  // namespace __asan

#endif  // ASAN_KERNEL_CODE_OBJECTS_H
