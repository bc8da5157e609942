//===-- asan_finding.h ------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What a detector has found, as plain facts. asan_finding_kind.h names the bug,
// and the printers make the text and the record from these facts alone.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_FINDING_H
#define ASAN_FINDING_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/report/asan_dispatch_facts.h"
#include "asan_device/asan_bounds_layout.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

// A variable in device code.
struct DeviceGlobal {
  uptr beg;
  uptr size;
  const char *name;
  const char *source;  // Null if only HIP knows the variable.
  DeviceId device;
  // For shared and per-thread variables `beg` is 0, and addresses are offsets.
  VariableStorage storage;
};

// What lies at the bad address.
struct Place {
  enum Kind : u8 {
    kElsewhere,
    kDeviceBlock,
    kKernelHeapBlock,  // From malloc in a kernel.
    kDeviceGlobal,
    kDeviceStack,
    kHostMemory,
    kNullPage,
    kShadowMemory,
  };

  Kind kind;
  // For kDeviceBlock. A copy, so the block may be released meanwhile.
  DeviceBlock block;

  struct {
    uptr beg, size;
    const SymbolizedStack *allocation;
    const SymbolizedStack *free;  // Null while it is live.
  } kernel_heap;

  // A redzone belongs to the variable before it, but also guards the next.
  DeviceGlobal globals[2];
  uptr global_count;

  uptr stack_size;
  // Another block that the access may have been meant for. If a kernel's check
  // found the error, `block` is where the pointer came from, and this is the
  // block that the access hit.
  bool has_neighbor;
  DeviceBlock neighbor;

  // If the address is in or near an internal buffer of ROCm, and `block` is the
  // application's nearest block instead, this is the size of that buffer.
  uptr internal_buffer_size;
};

// A launch of a kernel or a graph that a report shows.
struct LaunchFacts {
  enum Role : u8 {
    kSuspect,
    kDispatch,           // This launch made the faulty dispatch.
    kLastLaunchOfName,   // A guess: the kernel's latest launch.
    kLastCaptureOfName,  // The same guess, if that launch was captured.
  };

  Role role;
  const char *kernel;  // Mangled. Null for a graph.
  u64 sequence;
  int hip_device;
  ThreadAndStack caller;
  StreamId stream;
};

struct LaunchList {
  static constexpr uptr kCapacity = 8;

  LaunchFacts launches[kCapacity];  // Newest first.
  uptr count;
  u64 omitted;  // The number of earlier suspects that are not listed.
};

struct KernelLane {
  uptr address;
  u32 work_item[3];
};

// The lanes of one wave that made an error at one site. A wild write may have
// corrupted the kernel's record, so no field can be trusted.
struct WaveFacts {
  static constexpr uptr kLanes = 64;

  u64 workgroup[3];
  KernelLane lanes[kLanes];
  uptr lane_count;
  bool has_offsets;  // The lanes' addresses are offsets in a variable.
  bool has_no_addresses;
  bool has_flat_work_items;       // Only work_item[0] is set.
  const SymbolizedStack *frames;  // Innermost first. May be null.
};

// When canaries are verified.
enum class CanaryOccasion : u8 {
  kFree,
  kLeavingQuarantine,
  kAfterKernel,
  kShutdown,
  kExit,
  kPageCall,
};

// The bytes of a span that differ from the canaries' pattern.
struct CanaryDamage {
  static constexpr uptr kSampleSize = 16;

  uptr count;
  uptr first;
  uptr last;
  // The values of the adjacent changed bytes that start at `first`.
  uptr sample_size;
  u8 sample[kSampleSize];
};

struct CanaryFacts {
  CanaryDamage damage;
  CanaryOccasion occasion;
  bool any_launch;       // Since the canary was last intact.
  bool has_sole_kernel;  // All of those launches were of one kernel.
};

// The asynchronous copy that the host has raced with.
struct CopyFacts {
  bool is_source;  // The host used the copy's source, not its destination.
  uptr beg, size;  // That side's range. 0 if the copy is no longer known.
  ThreadAndStack caller, graph_node_origin;
  // If a checksum found the race, the number of bytes that it covers from the
  // finding's address.
  uptr changed_size = 0;
};

// Fields that are not known are zero. What the pointers refer to must stay
// valid until the finding has been reported.
struct Finding {
  enum Detector : u8 {
    kHostAccess,  // The check of a call's range, or a fault of the CPU.
    kFreeCall,
    kKernel,
    kCanary,
    kGpuFault,
    kPoolCall,
    kStreamRace,
  };
  enum Operation : u8 {
    kUnknown,
    kRead,
    kWrite,
    kFree,
    kSecondFree,
    kCall,
    kBarrier
  };

  // The other access of a race, or the barrier that the wave's lanes skipped.
  struct Conflict {
    Operation operation;
    uptr size;
    u32 work_item[3];
    const SymbolizedStack *frames;
  };

  Detector detector;
  Operation operation;
  bool is_fatal;  // Even with halt_on_error=0.
  uptr address;
  uptr size;
  // The shadow byte that marks the address as bad, or 0 if the error was not
  // found through the shadow.
  u8 shadow;
  Place place;

  // The host's stack and registers. For kKernel only `pc` is set, and it is an
  // address in the kernel.
  StackTrace stack;
  uptr pc, bp, sp;

  // For kHostAccess: the CPU has faulted in a block that GPUs can reach.
  bool is_out_of_cpu_reach;

  // For kFreeCall: the name of the function that was called, if it is the wrong
  // one for this kind of memory.
  const char *wrong_free;

  // For kPoolCall: what is wrong, as the end of a sentence.
  const char *misuse;

  int device;  // For kKernel and kGpuFault: the GPU that made the access.
  const char *kernel;  // Mangled; null unless it is certain.
  LaunchList launches;
  const WaveFacts *wave;
  const DispatchFacts *dispatch;
  const Conflict *conflict;
  // The range of unwritten bytes around the address, as offsets in its object.
  // `may_go_on` means that the search stopped early, so the range may be
  // longer.
  struct {
    uptr beg, end;
    bool may_go_on;
  } unwritten;
  CanaryFacts canary;
  CopyFacts copy;
  u32 fault_reasons;  // Bits such as HsaEvent::kNotPresent.
};

inline bool IsFree(const Finding &finding) {
  return finding.operation == Finding::kFree ||
         finding.operation == Finding::kSecondFree;
}

// Returns the stream of the access, if it is known and the block was freed in a
// stream too. Otherwise returns kNone.
inline StreamId StreamOfUse(const Finding &finding) {
  if (finding.place.kind != Place::kDeviceBlock ||
      StreamOfFree(finding.place.block) == StreamId::kNone)
    return StreamId::kNone;
  if (finding.detector == Finding::kHostAccess)
    return StreamOfHipCall();
  const LaunchList &list = finding.launches;
  const bool is_certain =
      list.count && (list.launches[0].role == LaunchFacts::kDispatch ||
                     (finding.detector == Finding::kCanary && list.count == 1));
  return is_certain ? list.launches[0].stream : StreamId::kNone;
}

// Returns the sequence number of the launch that made the faulty dispatch,
// counted from 1, or 0 if that launch is unknown.
inline u64 NumberOfLaunch(const Finding &finding) {
  const LaunchList &list = finding.launches;
  return list.count && list.launches[0].role == LaunchFacts::kDispatch
             ? list.launches[0].sequence
             : 0;
}

inline void PlaceInBlock(const DeviceBlock &block, Place *place) {
  place->kind = Place::kDeviceBlock;
  place->block = block;
}

// How far `addr` lies outside the block's own bytes.
inline uptr DistanceFrom(const DeviceBlock &block, uptr addr) {
  return addr < block.beg ? block.beg - addr : addr - Min(addr, block.End());
}

}  // namespace __asan

#endif  // ASAN_FINDING_H
