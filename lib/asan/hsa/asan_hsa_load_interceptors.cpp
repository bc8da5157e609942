//===-- asan_hsa_load_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HSA calls that load code objects. They see every code
// object that gets onto a GPU, and set up the checks of the instrumented ones.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_written_map.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_elf.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_reach.h"
#include "asan/kernel/asan_shared_shadow_pools.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

using namespace __asan;

namespace {

struct Loading {
  HsaLoader loader;
  bool by_application;
  bool cannot_run;
};

}  // namespace

static HsaStatus AddIfNew(HsaHandle executable, HsaHandle handle, void *data) {
  Loading &loading = *static_cast<Loading *>(data);
  const auto get = [&](HsaLoader::Info info, void *value) {
    return loading.loader.get_info(handle, info, value) == kHsaSuccess;
  };
  CodeObjectPlace place = {};
  place.executable = executable;
  HsaHandle agent = 0;
  ByteRange image;
  if (!get(HsaLoader::kLoadBase, &place.beg) || CodeObjectRef(place.beg) ||
      !get(HsaLoader::kLoadSize, &place.size) ||
      !get(HsaLoader::kLoadBias, &place.load_bias) ||
      !get(HsaLoader::kAgent, &agent) || !get(HsaLoader::kImage, &image.data) ||
      !get(HsaLoader::kImageSize, &image.size))
    return kHsaSuccess;
  place.device = GetAmdgpuTopology().DeviceOfAgent(agent);
  u32 uri_length = 0;
  get(HsaLoader::kUriLength, &uri_length);
  InternalMmapVector<char> uri(uptr{uri_length} + 1);
  if (uri_length)
    get(HsaLoader::kUri, uri.data());
  const char *name = uri_length ? uri.data() : "amdgpu code object";

  AddCodeObject(place, image, name);
  const CodeObjectRef object(place.beg);
  if (!object)
    return kHsaSuccess;
  LearnReachOfKernels(*object, image);
  if (object->is_instrumented) {
    NoteDeviceCode(
        {true, object->cannot_run_without_xnack, object->written_map != 0},
        name);
    loading.cannot_run |= object->cannot_run_without_xnack && XnackIsOff();
  } else if (loading.by_application && !object->kernels.empty()) {
    NotePlainCodeObject();
  }
  return kHsaSuccess;
}

// Registers the executable's new code objects. Their images are read at once,
// while the caller's code object reader is sure to exist.
static HsaStatus AfterLoad(HsaStatus status, HsaHandle executable,
                           uptr caller_pc) {
  // HIP also loads kernels of its own, so a HIP application's kernels are
  // identified only when they are launched.
  const bool by_application = ActsForApplication(caller_pc);
  if (!DeviceChecksAreOn())
    return status;
  if (status == kHsaIncompatibleArguments && by_application && XnackIsOff())
    Report(
        "WARNING: %s: a code object does not suit the GPU, which runs without "
        "XNACK. Code for xnack+ needs it, and HSA_XNACK=1.\n",
        SanitizerToolName);
  Loading loading = {{}, by_application, false};
  if (status != kHsaSuccess ||
      real::hsa_system_get_major_extension_table(
          HsaLoader::kExtension, 1, sizeof(HsaLoader), &loading.loader))
    return status;
  loading.loader.iterate(executable, AddIfNew, &loading);
  // Code that needs XNACK would fault in its first check, so the load fails
  // with the status that ROCr gives to code for another GPU.
  return loading.cannot_run ? kHsaIncompatibleArguments : kHsaSuccess;
}

HSA_INTERCEPTOR(hsa_executable_load_agent_code_object, HsaHandle executable,
                HsaHandle agent, HsaHandle reader, const char *options,
                HsaHandle *loaded) {
  HSA_INTERCEPTOR_ENTER(hsa_executable_load_agent_code_object);
  return AfterLoad(real::hsa_executable_load_agent_code_object(
                       executable, agent, reader, options, loaded),
                   executable, GET_CALLER_PC());
}

HSA_INTERCEPTOR(hsa_executable_load_code_object, HsaHandle executable,
                HsaHandle agent, HsaHandle object, const char *options) {
  HSA_INTERCEPTOR_ENTER(hsa_executable_load_code_object);
  return AfterLoad(
      real::hsa_executable_load_code_object(executable, agent, object, options),
      executable, GET_CALLER_PC());
}

template <class Control>
static HsaStatus WriteControl(uptr address, const Control &control) {
  return real::hsa_memory_copy(reinterpret_cast<void *>(address), &control,
                               sizeof(control));
}

static HsaStatus ConnectToMailbox(const CodeObject &object) {
  const uptr count = object.suppressed_kernels.size();
  const void *suppressed = object.suppressed_kernels.data();
  if (count && !XnackIsOn()) {
    void *copy = AllocateForKernels(count * sizeof(u64));
    if (!copy)
      return kHsaOutOfResources;
    suppressed = internal_memcpy(copy, suppressed, count * sizeof(u64));
  }
  const uptr mailbox = OpenKernelMailbox();
  if (!mailbox)
    return kHsaOutOfResources;
  return WriteControl(object.control,
                      KernelControl{mailbox, flags()->halt_on_error,
                                    reinterpret_cast<uptr>(suppressed), count});
}

static HsaStatus ConnectToBounds(const CodeObject &object) {
  if (!OpenBoundsTable(XnackIsOn()))
    return kHsaOutOfResources;
  AddGlobalsToBounds(object.place.beg, object.place.size);
  const u32 filter_offset =
      sizeof(BoundsRecord) + object.place.device * sizeof(BoundsFilter);
  return WriteControl(object.bounds_control,
                      BoundsControl{GetBoundsTable(), filter_offset});
}

static HsaStatus SetUpChecks(const CodeObject &object) {
  PoisonGlobals(object);
  if (object.may_poison_unnoticed)
    WithAllocatorLock(SuspectPoisonEverywhere);
  HsaStatus status = object.control ? ConnectToMailbox(object) : kHsaSuccess;
  if (status == kHsaSuccess && object.bounds_control)
    status = ConnectToBounds(object);
  if (status == kHsaSuccess && object.written_map) {
    const uptr map = OpenWrittenMap();
    status = map ? WriteControl(object.written_map, map) : kHsaOutOfResources;
  }
  for (uptr mode = 0; mode < kSharedShadowModeCount; mode++)
    if (status == kHsaSuccess && object.shared_shadow_pools[mode])
      status = WriteControl(object.shared_shadow_pools[mode],
                            OpenSharedShadowPool(object.place.device, mode));
  if (status != kHsaSuccess)
    Report("ERROR: %s: cannot set up the checks of %s: HSA status 0x%x\n",
           SanitizerToolName, object.uri.data(), status);
  return status;
}

// Freezing copies the code objects to the GPU, and only then can they run.
HSA_INTERCEPTOR(hsa_executable_freeze, HsaHandle executable,
                const char *options) {
  HSA_INTERCEPTOR_ENTER(hsa_executable_freeze);
  HsaStatus status = real::hsa_executable_freeze(executable, options);
  InternalMmapVector<uptr> addresses;
  ListCodeObjects(executable, &addresses);
  for (const uptr address : addresses) {
    const CodeObjectRef object(address);
    if (status == kHsaSuccess && object)
      status = SetUpChecks(*object);
  }
  return status;
}

HSA_INTERCEPTOR(hsa_executable_destroy, HsaHandle executable) {
  HSA_INTERCEPTOR_ENTER(hsa_executable_destroy);
  ReportPendingKernelErrors();
  RemoveCodeObjects(executable, ForgetErrorSites);
  return real::hsa_executable_destroy(executable);
}

// HIP takes the sizes of symbols from here, for its answers and its own copies.
HSA_INTERCEPTOR(hsa_executable_symbol_get_info, HsaHandle symbol, u32 attribute,
                void *value) {
  HSA_INTERCEPTOR_ENTER(hsa_executable_symbol_get_info);
  const HsaStatus status =
      real::hsa_executable_symbol_get_info(symbol, attribute, value);
  uptr address;
  if (status == kHsaSuccess && attribute == kHsaSymbolVariableSize &&
      HasInstrumentedKernels() &&
      !real::hsa_executable_symbol_get_info(symbol, kHsaSymbolVariableAddress,
                                            &address)) {
    u32 *size = static_cast<u32 *>(value);
    *size = UnpaddedSizeOfGlobal(address, *size);
  }
  return status;
}
