//===-- asan_gpu_fault.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Explains a GPU memory fault. The driver names only the page, not the byte or
// the kernel. The report says what that page is, or was, or lies next to.
// Bounds checks note the accesses that may fault, which gives the report a
// source line.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_gpu_fault.h"

#include "asan/asan_descriptions.h"
#include "asan/asan_mapping.h"
#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_report.h"
#include "asan/report/asan_finding.h"
#include "asan/report/asan_finding_kind.h"
#include "asan/report/asan_nearest_block.h"
#include "asan/report/asan_report_finding.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

// Linux maps nothing below this address.
static constexpr uptr kNullReach = 64 << 10;

static bool IsInHostHeap(uptr addr) {
  return AddrIsInMem(addr) && FindHeapChunkByAddress(addr).IsValid();
}

static Place::Kind KindOfPlace(uptr addr, DeviceBlock *block) {
  if (addr < kNullReach)
    return Place::kNullPage;
  if (AddrIsInShadow(addr))
    return Place::kShadowMemory;
  if (GetDeviceAllocator().Find(addr, block))
    return Place::kDeviceBlock;
  // The host may have put its own memory where a released block was.
  if (IsInHostHeap(addr))
    return Place::kHostMemory;
  if (FindVacatedBlock(addr, block))
    return Place::kDeviceBlock;
  return IsAccessibleMemoryRange(addr, 1) ? Place::kHostMemory
                                          : Place::kElsewhere;
}

// Whether `page` is the first one that can fault when an access runs off either
// end of `block`.
static bool IsFirstPageBeyond(const DeviceBlock &block, uptr page) {
  const uptr page_size = GetPageSizeCached();
  const uptr unit = block.IsHostMemory() ? page_size : kHsaVramBlockSize;
  return page == block.RealEnd() || page == RoundUpTo(block.RealEnd(), unit) ||
         page + page_size == RoundDownTo(block.RealBeg(), unit);
}

static void FindPlaceOfFault(uptr addr, Place *place) {
  place->kind = KindOfPlace(addr, &place->block);
  DeviceBlock current;
  if (place->kind == Place::kNullPage || place->kind == Place::kShadowMemory ||
      GetDeviceAllocator().Find(addr, &current) ||
      !FindNearestBlock(addr, &place->neighbor))
    return;
  // Host memory that happens to lie next to the block is not what the kernel
  // meant to use.
  if (place->kind == Place::kHostMemory &&
      IsFirstPageBeyond(place->neighbor, addr))
    place->kind = Place::kElsewhere;
  // A wild index can land anywhere, but hardly in a block of the host's heap.
  place->has_neighbor =
      DistanceFrom(place->neighbor, addr) <= kOverflowReach ||
      (place->kind != Place::kDeviceBlock && !IsInHostHeap(addr));
}

// The pid of the process that had a fault, so that a forked child does not
// inherit the failure.
static atomic_uintptr_t faulted_pid;
static Mutex explaining;
static atomic_uint64_t explaining_tid;

bool GpuHasFaulted() {
  if (atomic_load_relaxed(&faulted_pid) != internal_getpid())
    return false;
  // The report may still be under way on another thread.
  if (atomic_load_relaxed(&explaining_tid) != GetTid()) {
    const Lock lock(&explaining);
  }
  return true;
}

// Another thread may reach exit while the report is being printed.
static void FailIfGpuFaulted() {
  if (GpuHasFaulted() && common_flags()->exitcode)
    Die();
}

// The handler is registered this early so that it runs after the program's
// destructors.
void InitializeGpuFaults() { Atexit(FailIfGpuFaulted); }

void ExplainGpuMemoryFault(const HsaEvent &fault) {
  const ScopedSignalDeferral deferral;
  StopCanaries();
  ReportPendingKernelErrors();
  const Lock lock(&explaining);
  atomic_store_relaxed(&explaining_tid, GetTid());
  atomic_store_relaxed(&faulted_pid, internal_getpid());
  Finding finding = {};
  finding.detector = Finding::kGpuFault;
  finding.is_fatal = true;
  finding.address = fault.address;
  finding.device = GetAmdgpuTopology().DeviceOfAgent(fault.agent);
  finding.fault_reasons = fault.reasons;
  FindPlaceOfFault(fault.address, &finding.place);
  ListLastLaunches(&finding.launches);
  NotedAccess access;
  if (!FindNotedAccess(fault.address, &access))
    return ReportFinding(finding);
  finding.address = Max<uptr>(fault.address, access.address);
  ReportNotedAccess(&finding, access);
}

}  // namespace __asan
