//===-- asan_kernel_checks.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks whether the application's kernels are checked, and warns if they are
// not.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_checks.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_written_map.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_hostcalls.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan/report/asan_launch_counts.h"
#include "asan/report/asan_readable_names.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

enum Xnack : u8 { kXnackUnknown, kXnackOff, kXnackOn };

static atomic_uint8_t xnack;
static atomic_uint8_t has_instrumented_kernels;
static atomic_uint8_t has_used_unchecked_kernel;
// The interned name of the first device code that needs XNACK. Set only once.
static atomic_uintptr_t needs_xnack;

bool XnackIsOn() { return atomic_load_relaxed(&xnack) == kXnackOn; }

bool XnackIsOff() { return atomic_load_relaxed(&xnack) == kXnackOff; }

bool HasInstrumentedKernels() {
  return atomic_load_relaxed(&has_instrumented_kernels);
}

bool KernelsAreChecked() {
  return HasInstrumentedKernels() &&
         (XnackIsOn() || !atomic_load_relaxed(&needs_xnack)) &&
         !atomic_load_relaxed(&has_used_unchecked_kernel);
}

// The warning must come before HIP refuses the code, which some versions do by
// aborting.
static void WarnIfCodeCannotRun() {
  static atomic_uint8_t warned;
  const auto *where = reinterpret_cast<const char *>(
      atomic_load(&needs_xnack, memory_order_acquire));
  if (!where || !XnackIsOff() ||
      atomic_exchange(&warned, 1, memory_order_relaxed))
    return;
  Report(
      "WARNING: %s: the kernels of %s are instrumented and cannot run: the GPU "
      "runs without XNACK. Set HSA_XNACK=1 on a GPU that has it, or build for "
      "a target without xnack+.\n",
      SanitizerToolName, where);
}

void NoteDeviceCode(DeviceCodeSummary code, const char *where) {
  if (code.is_instrumented)
    atomic_store_relaxed(&has_instrumented_kernels, 1);
  if (code.notes_writes)
    StartTrackingWrites();
  if (!code.needs_xnack)
    return;
  uptr none = 0;
  atomic_compare_exchange_strong(&needs_xnack, &none,
                                 reinterpret_cast<uptr>(InternName(where)),
                                 memory_order_acq_rel);
  WarnIfCodeCannotRun();
}

static bool IsFirstUncheckedKernel() {
  return !atomic_exchange(&has_used_unchecked_kernel, 1,
                          memory_order_relaxed) &&
         flags()->warn_unchecked_kernels;
}

static void WarnOfUncheckedKernel(const char *subject, KernelBuild build,
                                  bool from_module) {
  Report(
      "WARNING: %s: %s is not checked: it %s built without checks.%s Other "
      "such kernels are not listed.\n",
      SanitizerToolName, subject,
      build == KernelBuild::kCallsPlain ? "calls a function that was" : "was",
      from_module ? " Kernels that hiprtc compiles are checked only under "
                    "amdgpu-asan run, from ROCm 6.3 on."
                  : "");
}

void NoteApplicationKernel(const char *name, KernelBuild build,
                           bool from_module) {
  if (MayRunChecks(build))
    CheckHostcallListener();
  if (IsBuiltWithChecks(build) || !IsFirstUncheckedKernel())
    return;
  InternalScopedString subject;
  subject.AppendF("kernel '%s'", DemangleKernelName(name));
  WarnOfUncheckedKernel(subject.data(), build, from_module);
}

void NotePlainCodeObject() {
  if (IsFirstUncheckedKernel())
    WarnOfUncheckedKernel("a code object of the application",
                          KernelBuild::kPlain, /*from_module=*/false);
}

void WarnOfUncheckedWorkgroups(UncheckedCause cause, uptr descriptor) {
  static const char *const kReasons[kUncheckedCauseCount] = {
      "there was no room for the state of their shared memory. Raise "
      "shared_shadow_size_mb in ASAN_OPTIONS, or leave more VRAM free",
      "they made a call whose barriers cannot be counted, by pointer or to "
      "code "
      "that was built without --checks=race",
  };
  static atomic_uint8_t warned[kUncheckedCauseCount];
  if (atomic_exchange(&warned[cause], 1, memory_order_relaxed))
    return;
  const char *name = GetKernelName(descriptor);
  // Only the first launch with this cause is known. Counting that one as
  // unchecked is enough to make --require-checks fail the run.
  CountLaunches(kLaunchChecked, -1);
  CountLaunches(kLaunchUnchecked, 1);
  NameLaunchedKernel(kLaunchUnchecked, name);
  Report(
      "WARNING: %s: some workgroups of kernel '%s' were not fully "
      "checked: %s. Other such kernels are not listed.\n",
      SanitizerToolName, name ? DemangleKernelName(name) : "<unknown>",
      kReasons[cause]);
}

void StartKernelChecks() {
  bool is_on = false;
  if (real::hsa_system_get_info(kHsaSystemSvmAccessibleByDefault, &is_on))
    return;
  atomic_store_relaxed(&xnack, is_on ? kXnackOn : kXnackOff);
  WarnIfCodeCannotRun();
}

void ForgetKernelChecks() { atomic_store_relaxed(&xnack, kXnackUnknown); }

}  // namespace __asan
