//===-- sanitizer_amdgpu_lifetime.cpp -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows the HSA runtime through hsa_init, hsa_shut_down and fork. A shutdown
// is detected in two ways, and either is enough: by ROCr's shutdown event,
// which older versions lack, and by a mirror of ROCr's reference count.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_amdgpu_lifetime.h"

#include "sanitizer_common/sanitizer_amdgpu_mem_funcs.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_mutex.h"
#include "sanitizer_common/sanitizer_placement_new.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

namespace __sanitizer {

using State = AmdgpuRuntimeState;

static AmdgpuLifetimeCallbacks tool;
static u32 shutdown_timeout_seconds;

// The event handler runs under ROCr's own start-up lock, so it must not take
// the life-cycle lock. What it writes is therefore atomic.
static atomic_uint32_t references;
static atomic_uint8_t handler_registered;
static atomic_uint32_t failed_registrations;

// Guarded by the life-cycle lock.
static u32 lifetime_count;
// Set if the last hsa_shut_down timed out and was not forwarded. The next
// hsa_init takes over the reference that ROCr still counts.
static bool reference_withheld;

static Mutex life_cycle_mutex;
static THREADLOCAL u32 life_cycle_depth;

// Held across the real hsa_init and hsa_shut_down, to keep the mirrored count
// in step with the real one. It is recursive because tools that ROCr loads may
// call us again.
class ScopedLifeCycleLock {
 public:
  ScopedLifeCycleLock() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
    if (!life_cycle_depth++)
      life_cycle_mutex.Lock();
  }
  ~ScopedLifeCycleLock() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
    if (!--life_cycle_depth)
      life_cycle_mutex.Unlock();
  }

 private:
  ScopedHsaLifetimeChange let_calls_through_;
};

void InitializeAmdgpuLifetime(const AmdgpuLifetimeCallbacks &callbacks,
                              u32 timeout_seconds) {
  tool = callbacks;
  shutdown_timeout_seconds = timeout_seconds;
}

static void EndLifetime(const char *how) {
  if (!AmdgpuMemFuncs::NotifyAmdgpuRuntimeShutdown())
    return;
  VReport(1, "%s: amdgpu: HSA runtime shut down, %s\n", SanitizerToolName, how);
  atomic_store_relaxed(&references, 0);
  tool.on_end();
}

static HsaStatus OnSystemEvent(const HsaEvent *event, void *) {
  if (event && event->type == HsaEvent::kMemoryFault)
    tool.on_memory_fault(*event);
  // Success would tell ROCr that a GPU fault has been dealt with.
  if (!event || event->type != HsaEvent::kSystemShutdown)
    return kHsaError;
  EndLifetime("seen by the shutdown event");
  atomic_store(&handler_registered, 0, memory_order_release);
  return kHsaSuccess;
}

static void RegisterEventHandlerOnce() {
  u8 registered = 0;
  if (!atomic_compare_exchange_strong(&handler_registered, &registered, 1,
                                      memory_order_acq_rel))
    return;
  const HsaStatus status =
      real::hsa_amd_register_system_event_handler(OnSystemEvent, nullptr);
  if (status == kHsaSuccess) {
    VReport(1, "%s: amdgpu: shutdown event handler registered\n",
            SanitizerToolName);
    return;
  }
  atomic_store(&handler_registered, 0, memory_order_release);
  if (!atomic_fetch_add(&failed_registrations, 1, memory_order_relaxed))
    VReport(1,
            "%s: amdgpu: shutdown event handler not registered: status 0x%x; "
            "the next hsa_init tries again\n",
            SanitizerToolName, status);
}

static void LogRuntimeFound() {
  InternalScopedString where;
  ElfModule::FindIf([&](const ElfModule &module) {
    if (HsaLibrary().Matches(module))
      where.AppendF(" in %s", module.path());
    return where.length() != 0;
  });
  u16 major = 0, minor = 0;
  real::hsa_system_get_info(kHsaSystemVersionMajor, &major);
  real::hsa_system_get_info(kHsaSystemVersionMinor, &minor);
  InternalScopedString version;
  version.AppendF("HSA %u.%u", major, minor);
  if (!real::hsa_system_get_info(kHsaSystemExtensionMajor, &major) &&
      !real::hsa_system_get_info(kHsaSystemExtensionMinor, &minor))
    version.AppendF(", AMD extension %u.%u", major, minor);
  Report("%s: amdgpu: HSA runtime found%s: %s\n", SanitizerToolName,
         where.data(), version.data());
}

static void StartLifetime() {
  AmdgpuMemFuncs::SetState(State::kStarting);
  GetAmdgpuTopology().Discover();
  if (!lifetime_count++ && Verbosity())
    LogRuntimeFound();
  VReport(1, "%s: amdgpu: lifetime %u started with %zu GPU(s)\n",
          SanitizerToolName, lifetime_count, GetAmdgpuTopology().gpu_count());
  tool.on_start();
  AmdgpuMemFuncs::SetState(State::kRunning);
}

// Whether the runtime was started by a call that bypassed our interceptor. If
// so, the last hsa_shut_down that we count is not the runtime's last.
static bool RuntimeWasStartedUnseen() {
  u16 version;
  return ResolveHsaFunction(HsaFunction::hsa_init) &&
         real::hsa_system_get_info(kHsaSystemVersionMajor, &version) ==
             kHsaSuccess;
}

static HsaStatus AddReference() {
  const ScopedLifeCycleLock lock;
  const State before = AmdgpuMemFuncs::State();
  const bool starts =
      before == State::kNeverStarted || before == State::kShutDown;
  if (starts)
    AmdgpuMemFuncs::SetState(State::kStarting);
  const bool started_unseen =
      before == State::kNeverStarted && RuntimeWasStartedUnseen();
  const HsaStatus status =
      reference_withheld ? kHsaSuccess : real::hsa_init.EvenIfShutDown();
  reference_withheld = false;
  // Do this after a failure too, since the leak check must recognize what the
  // runtime has leaked.
  RecordRocmModules();
  if (status != kHsaSuccess) {
    if (starts)
      AmdgpuMemFuncs::SetState(before);
    return status;
  }
  atomic_fetch_add(&references, 1 + started_unseen, memory_order_relaxed);
  // A shutdown that bypassed us may have come while we waited inside ROCr.
  if (starts || AmdgpuMemFuncs::IsAmdgpuRuntimeShutdown())
    StartLifetime();
  return status;
}

HsaStatus AmdgpuInit() {
  const HsaStatus status = AddReference();
  if (status == kHsaSuccess && AmdgpuMemFuncs::State() != State::kForked)
    RegisterEventHandlerOnce();
  return status;
}

static HsaStatus DropLastReference() {
  RecordRocmModules();
  AmdgpuMemFuncs::SetState(State::kStopping);
  HsaFunction stuck;
  if (!WaitForHsaCalls(shutdown_timeout_seconds, &stuck)) {
    Report(
        "WARNING: %s: hsa_shut_down has waited %u s "
        "(device_shutdown_timeout) for %s on another thread; the HSA runtime "
        "stays loaded so that the call can finish\n",
        SanitizerToolName, shutdown_timeout_seconds, HsaFunctionName(stuck));
    tool.before_shutdown();
    reference_withheld = true;
    EndLifetime("as far as the program can tell");
    return kHsaSuccess;
  }
  tool.before_shutdown();
  const HsaStatus status = real::hsa_shut_down.EvenIfShutDown();
  if (status == kHsaSuccess || status == kHsaNotInitialized) {
    EndLifetime("seen by the last hsa_shut_down");
    atomic_store(&handler_registered, 0, memory_order_release);
  } else if (!AmdgpuMemFuncs::IsAmdgpuRuntimeShutdown()) {
    tool.on_start();
    AmdgpuMemFuncs::SetState(State::kRunning);
  }
  return status;
}

HsaStatus AmdgpuShutDown() {
  const ScopedLifeCycleLock lock;
  if (reference_withheld)
    return kHsaNotInitialized;
  if (AmdgpuMemFuncs::State() == State::kRunning &&
      atomic_load_relaxed(&references) == 1)
    return DropLastReference();
  const HsaStatus status = real::hsa_shut_down.EvenIfShutDown();
  if (status == kHsaSuccess && atomic_load_relaxed(&references))
    atomic_fetch_sub(&references, 1, memory_order_relaxed);
  return status;
}

bool AmdgpuLifetimeAfterForkInChild() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  // Another thread may have held the lock, so make it anew. Taking it before
  // the fork instead would make fork wait for ROCr.
  new (&life_cycle_mutex) Mutex();
  if (life_cycle_depth)
    life_cycle_mutex.Lock();
  ForgetOtherThreadsHsaCalls();
  const State state = AmdgpuMemFuncs::State();
  if (state == State::kNeverStarted ||
      (state == State::kShutDown && !reference_withheld))
    return false;
  AmdgpuMemFuncs::SetState(State::kForked);
  return true;
}

void LogAmdgpuTotals() {
  const u32 failures = atomic_load_relaxed(&failed_registrations);
  if (failures > 1)
    VReport(1,
            "%s: amdgpu: the handler's registration failed %u times in all\n",
            SanitizerToolName, failures);
  LogSkippedHsaCallTotals();
}

}  // namespace __sanitizer
