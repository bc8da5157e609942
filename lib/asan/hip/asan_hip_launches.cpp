//===-- asan_hip_launches.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only a kernel's first launch asks HIP about it. Later ones cost one lookup.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_launches.h"

#include "asan/asan_allocator.h"
#include "asan/asan_mapping.h"
#include "asan/check/asan_canary.h"
#include "asan/check/asan_canary_launch.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_stack_limit.h"
#include "asan/hip/asan_hip_stream_order.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_exit.h"
#include "asan/kernel/asan_kernel_managed_variables.h"
#include "asan/kernel/asan_kernel_names.h"

namespace __asan {

namespace {

struct KnownKernel {
  uptr key;
  const char *name;  // Null if HIP does not know it.
  bool is_checked;
};

}  // namespace

static RecordTable<KnownKernel> kernels;

static OwnHipFunction<const char *(const void *function)> hipKernelNameRef = {
    {"hipKernelNameRef", {}}};
static OwnHipFunction<const char *(const void *stub, HipStream)>
    hipKernelNameRefByPtr = {{"hipKernelNameRefByPtr", {}}};

// From HIP 7 on, the calls that take a host stub take a hipFunction_t too. That
// is an object on the heap, which no stub is.
static bool IsFunctionHandle(const void *handle) {
  const uptr addr = reinterpret_cast<uptr>(handle);
  if (!HipIsAtLeast(7) || !AddrIsInMem(addr))
    return false;
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  return chunk.IsValid() && chunk.IsAllocated();
}

static KnownKernel AskHipAbout(Launchable what) {
  const bool from_module =
      what.kind == Launchable::kModuleFunction || IsFunctionHandle(what.handle);
  const char *name = nullptr;
  HipFunctionAttributes attributes;
  if (from_module)
    name = hipKernelNameRef(what.handle);
  // HIP loads code objects lazily. This does it a moment before the launch.
  else if (real_hip::hipFuncGetAttributes(&attributes, what.handle) ==
           kHipSuccess)
    name = hipKernelNameRefByPtr(what.handle, nullptr);
  if (!name)
    return {};
  return {0, InternName(name), NoteApplicationKernel(name, from_module)};
}

static KnownKernel FindKernel(Launchable what, int device) {
  if (what.kind == Launchable::kGraph || !what.handle)
    return {};
  // Each device has its own code object. Addresses leave the top bits unused.
  const uptr key =
      reinterpret_cast<uptr>(what.handle) ^ (static_cast<uptr>(device) << 56);
  {
    const TableLock lock(&kernels);
    if (const KnownKernel *known = kernels.Find(key))
      return *known;
  }
  KnownKernel kernel = AskHipAbout(what);
  if (kernel.is_checked) {
    WidenStackLimit();
    EnterManagedVariables();
  }
  if (kernel.name) {
    kernel.key = key;
    const TableLock lock(&kernels);
    *kernels.FindOrAdd(key) = kernel;
  }
  return kernel;
}

void NoteGraphKernel(const void *host_stub) {
  FindKernel({Launchable::kHostStub, host_stub}, CurrentHipDevice());
}

void ForgetKernelHandles() {
  const TableLock lock(&kernels);
  kernels.Clear();
}

KernelLaunch BeginKernelLaunch(const ScopedHipCall &call, Launchable what,
                               HipStream stream) {
  PollStreamMarkers();
  KernelLaunch launch = {};
  launch.stream = stream;
  launch.device = CurrentHipDevice();
  launch.captured = StreamCapture(stream).active();
  const KnownKernel kernel = FindKernel(what, launch.device);
  launch.kernel = kernel.name;
  if (!(kernel.name ? kernel.is_checked : KernelsAreChecked()))
    PlantCanariesForUncheckedKernel();
  else if (!launch.captured)
    FinishFreesBeforeNextWork(stream);
  LogLaunch(&launch, call.pc(), call.bp());
  return launch;
}

void EndKernelLaunch(const KernelLaunch &launch, HipError error) {
  LogEndOfLaunch(launch, error != kHipSuccess);
  const bool runs = error == kHipSuccess && !launch.captured;
  if (runs)
    AwaitKernelsAtExit(launch.device);
  VerifyCanariesAfterLaunch(launch, runs);
}

}  // namespace __asan
