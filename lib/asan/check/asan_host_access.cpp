//===-- asan_host_access.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Bad accesses by the host, in a call of a runtime or by a fault of the CPU.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_host_access.h"

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/report/asan_report_finding.h"

namespace __asan {

Finding DescribeHostAccess(uptr addr, uptr size, bool is_write, uptr pc,
                           uptr bp, const StackTrace &stack) {
  Finding finding = {};
  finding.detector = Finding::kHostAccess;
  finding.operation = is_write ? Finding::kWrite : Finding::kRead;
  finding.address = addr;
  finding.size = size;
  finding.stack = stack;
  finding.pc = pc;
  finding.bp = bp;
  finding.sp = reinterpret_cast<uptr>(&stack);
  return finding;
}

// Freed managed memory, and memory that a pool has unmapped, stay in the
// quarantine, where any access to them faults.
static bool IsProtected(const DeviceBlock &block) {
  return block.state == DeviceBlock::kQuarantined && IsPaddedThroughHip(block);
}

// An orphan is left out, since its addresses may have a new use.
static bool IsOutOfCpuReach(const DeviceBlock &block) {
  return !block.IsHostMemory() && OriginOf(block) != HipOrigin::kManaged &&
         block.state <= DeviceBlock::kQuarantined;
}

void ReportIfDeviceMemoryFault(const SignalContext &signal) {
  DeviceBlock block;
  if (!signal.is_memory_access || !signal.is_true_faulting_addr ||
      signal.IsStackOverflow())
    return;
  bool is_out_of_cpu_reach = false;
  if (!FindVacatedBlock(signal.addr, &block)) {
    if (!GetDeviceAllocator().Find(signal.addr, &block))
      return;
    // A jump into a block faults whether or not the CPU can reach it.
    is_out_of_cpu_reach = signal.addr != signal.pc && IsOutOfCpuReach(block);
    if (!is_out_of_cpu_reach && !IsProtected(block))
      return;
  }
  const uptr pc = StackTrace::GetNextInstructionPc(signal.pc);
  BufferedStackTrace stack;
  stack.Unwind(pc, signal.bp, signal.context,
               common_flags()->fast_unwind_on_fatal);
  Finding finding = DescribeHostAccess(
      signal.addr, /*size=*/0, signal.write_flag == SignalContext::Write, pc,
      signal.bp, stack);
  finding.sp = signal.sp;
  finding.is_fatal = true;
  finding.is_out_of_cpu_reach = is_out_of_cpu_reach;
  PlaceInBlock(block, &finding.place);
  ReportFinding(finding);
}

}  // namespace __asan
