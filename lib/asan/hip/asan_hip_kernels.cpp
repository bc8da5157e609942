//===-- asan_hip_kernels.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds out which kernel a handle in a HIP launch stands for and how that
// kernel was built, and caches the answer.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_kernels.h"

#include "asan/asan_allocator.h"
#include "asan/asan_mapping.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_stack_limit.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_managed_variables.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan/kernel/asan_kernel_selection.h"

namespace __asan {

namespace {

struct Handle {
  uptr key;
  KnownKernel kernel;
};

struct HostStub {
  uptr key;
  const char *name;
  HostStub *next;  // Of the same fat binary.
};

struct FatBinary {
  uptr key;
  HostStub *stubs;
};

}  // namespace

static RecordTable<Handle> handles;
static RecordTable<FatBinary> fat_binaries;
static RecordTable<HostStub> host_stubs;
static atomic_uint8_t some_kernel_hides_writes;

static OwnHipFunction<const char *(const void *function)> hipKernelNameRef = {
    {"hipKernelNameRef", {}}};
static OwnHipFunction<const char *(const void *stub, HipStream)>
    hipKernelNameRefByPtr = {{"hipKernelNameRefByPtr", {}}};

// A hipFunction_t is an object on the heap, which no host stub is.
static bool IsFunctionHandle(const void *handle) {
  const uptr addr = reinterpret_cast<uptr>(handle);
  if (!AddrIsInMem(addr))
    return false;
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  return chunk.IsValid() && chunk.IsAllocated();
}

// A kernel whose name is unknown is assumed to be built like the kernels that
// have been seen so far.
static KnownKernel UnknownKernel(HipError load_error) {
  return {nullptr,
          KernelBuild::kUnknown,
          KernelsAreChecked() ? kLaunchChecked : kLaunchUnchecked,
          load_error,
          {!atomic_load_relaxed(&some_kernel_hides_writes),
           /*uses_only_arguments=*/false}};
}

static KnownKernel AskHipAbout(Launchable what) {
  // From HIP 7 on, the calls that take a host stub take a hipFunction_t too.
  const bool from_module = what.kind == Launchable::kModuleFunction ||
                           (HipIsAtLeast(7) && IsFunctionHandle(what.handle));
  // HIP loads code objects lazily. This query makes it load the kernel's code
  // object just before the launch would.
  HipFunctionAttributes attributes;
  if (const HipError error = from_module ? kHipSuccess
                                         : real_hip::hipFuncGetAttributes(
                                               &attributes, what.handle))
    return UnknownKernel(error);
  const char *name = from_module ? hipKernelNameRef(what.handle)
                                 : hipKernelNameRefByPtr(what.handle, nullptr);
  if (!name)
    return UnknownKernel(kHipSuccess);
  const KernelBuild build = HowKernelWasBuilt(name);
  NoteApplicationKernel(name, build, from_module);
  const bool is_suppressed = IsKernelSuppressed(name);
  const KernelTraits traits = TraitsOfKernel(name);
  if (!traits.notes_writes)
    atomic_store_relaxed(&some_kernel_hides_writes, 1);
  return {InternName(name), build, OutcomeOfLaunch(build, is_suppressed),
          kHipSuccess, traits};
}

// Each device has its own code object, so the key holds the device in the top
// bits, which addresses leave unused.
static uptr KeyOf(const void *handle, int device) {
  return reinterpret_cast<uptr>(handle) ^ (static_cast<uptr>(device) << 56);
}

static bool Recall(const void *handle, int device, KnownKernel *kernel) {
  const TableLock lock(&handles);
  const Handle *known = handles.Find(KeyOf(handle, device));
  if (known)
    *kernel = known->kernel;
  return known;
}

KnownKernel FindKernel(Launchable what, int device) {
  if (what.kind == Launchable::kGraph || !what.handle)
    return UnknownKernel(kHipSuccess);
  if (KnownKernel known; Recall(what.handle, device, &known))
    return known;
  const KnownKernel kernel = AskHipAbout(what);
  if (MayRunChecks(kernel.build)) {
    WidenStackLimit();
    EnterManagedVariables();
  }
  if (kernel.name) {
    const TableLock lock(&handles);
    handles.FindOrAdd(KeyOf(what.handle, device))->kernel = kernel;
  }
  return kernel;
}

void NoteIfSelected(const KnownKernel &kernel) {
  if (UNLIKELY(*flags()->check_kernels) && kernel.name &&
      kernel.outcome != kLaunchSuppressed)
    NoteSelectedKernel();
}

KnownKernel FindKernelOfNode(const void *handle) {
  const int device = CurrentHipDevice();
  KnownKernel kernel;
  // Try the cache first, since IsFunctionHandle() searches all of ASan's large
  // blocks.
  if (!Recall(handle, device, &kernel))
    kernel = FindKernel({IsFunctionHandle(handle) ? Launchable::kModuleFunction
                                                  : Launchable::kHostStub,
                         handle},
                        device);
  NoteIfSelected(kernel);
  return kernel;
}

void ForgetKernelHandles() {
  const TableLock lock(&handles);
  handles.Clear();
}

// Several translation units may register the stub of one template. Only the
// first is kept.
void AddHostStub(const void *fat_binary, const void *stub, const char *name) {
  const TableLock binaries_lock(&fat_binaries), stubs_lock(&host_stubs);
  if (!name || host_stubs.Find(stub))
    return;
  FatBinary *owner = fat_binaries.FindOrAdd(fat_binary);
  HostStub *record = host_stubs.FindOrAdd(stub);
  record->name = name;
  record->next = owner->stubs;
  owner->stubs = record;
}

void RemoveHostStubs(const void *fat_binary) {
  const TableLock binaries_lock(&fat_binaries), stubs_lock(&host_stubs);
  FatBinary *owner = fat_binaries.Find(fat_binary);
  while (owner && owner->stubs) {
    HostStub *record = owner->stubs;
    owner->stubs = record->next;
    host_stubs.Erase(record);
  }
  fat_binaries.Erase(owner);
}

const char *NameOfHostStub(const void *stub) {
  const TableLock lock(&host_stubs);
  const HostStub *record = host_stubs.Find(stub);
  return record ? InternName(record->name) : nullptr;
}

}  // namespace __asan
