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

// Where the HSA runtime has loaded a code object.
struct CodeObjectPlace {
  HsaHandle executable;
  DeviceId device;
  uptr beg, size;
  uptr load_bias;

  bool Contains(uptr addr, uptr length = 1) const {
    return addr - beg < size && length <= size - (addr - beg);
  }
};

// A loaded code object. It does not change once it is registered. Addresses are
// those on the GPU.
struct CodeObject {
  struct Kernel {
    u64 name_hash;
    uptr descriptor;
    ByteRange name;  // Only if instrumented.
    KernelBuild build;
    KernelTraits traits;
    bool is_suppressed;
  };

  // Null if no kernel has this descriptor.
  const Kernel *FindKernel(uptr descriptor) const;

  CodeObjectPlace place;
  u64 serial;  // Never reused.
  bool is_instrumented;
  bool cannot_run_without_xnack;  // Only if instrumented.
  bool has_shadow_checks;
  bool may_poison_unnoticed;
  uptr control;
  uptr bounds_control;
  uptr written_map;  // Receives the address of the map of written bytes.
  uptr shared_shadow_pools[kSharedShadowModeCount];
  InternalMmapVector<Kernel> kernels;  // By descriptor.

  // These are set only if the object is instrumented. `image` is a copy, since
  // the program may free its own after loading it.
  InternalMmapVector<char> image;
  InternalScopedString uri;
  InternalMmapVector<CodeObjectGlobal> globals;  // By address.
  InternalMmapVector<u64> suppressed_kernels;

  atomic_uintptr_t references;
  CodeObject *next;  // The next code object of the same executable.
};

// A counted reference, which keeps the record of a code object valid even if
// another thread unloads the object.
class CodeObjectRef {
 public:
  // Refers to the code object that contains `addr`, if there is one.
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

// Registers the code object, and clears its shadow.
void AddCodeObject(const CodeObjectPlace &place, ByteRange image,
                   const char *uri);
// Call this only after the executable is frozen. Since ROCm 6.4, freezing
// writes the whole segment with memcpy, redzones included.
void PoisonGlobals(const CodeObject &object);
// The executable's code objects, as addresses for CodeObjectRef.
void ListCodeObjects(HsaHandle executable, InternalMmapVector<uptr> *addresses);
// These unregister code objects and clear their shadow. `forget_sites` is
// called with the address range of each object that could report errors.
using ForgetRange = void (*)(uptr beg, uptr size);
void RemoveCodeObjects(HsaHandle executable, ForgetRange forget_sites);
void RemoveAllCodeObjects(ForgetRange forget_sites);

// If several code objects have a kernel of this name, returns the worst case.
KernelBuild HowKernelWasBuilt(const char *name);
// The traits that all kernels of that name have.
KernelTraits TraitsOfKernel(const char *name);

// The name of the instrumented kernel that has this descriptor, or null.
const char *GetKernelName(uptr descriptor);

// Fills in the globals that `addr` is in or near, if there are any.
bool FindKernelGlobals(uptr addr, Place *place);

// Fills in the variable that has this description in its code object.
bool FindKernelVariable(uptr description, uptr beg, uptr size, Place *place);
// If a global starts at `addr` and has `size` bytes with its redzone, returns
// its size without the redzone. Otherwise returns `size`.
uptr UnpaddedSizeOfGlobal(uptr addr, uptr size);

}  // namespace __asan

#endif  // ASAN_KERNEL_CODE_OBJECTS_H
