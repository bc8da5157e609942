//===-- asan_mailbox.h ------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The layout of the mailbox, through which kernels report errors to the host.
// Both sides compile this file.
//
// The mailbox lies in fine-grained host memory, and has one record for each
// site, which is a place in the code that reports. A wave claims its site's
// record with one compare-and-swap, fills it, marks it as ready and increments
// `published`. A wave that finds the record already claimed writes nothing. So
// no wave waits, and only atomic operations that PCIe supports are needed.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_MAILBOX_H
#define ASAN_MAILBOX_H

namespace __asan {

using MailboxU32 = unsigned;
using MailboxU64 = unsigned long long;

// Shadow values for blocks from device-side malloc. The host's ASan uses none
// of these values.
constexpr unsigned char kKernelHeapHeaderMagic = 0xe1;
constexpr unsigned char kKernelHeapRedzoneMagic = 0xe2;
constexpr unsigned char kKernelHeapFreeMagic = 0xe3;
// Where an asynchronous copy is writing, the host adds this to a granule's
// count of addressable bytes. Kernels ignore that poison.
constexpr unsigned char kPendingCopyMagic = 0xd0;
// These values never appear in the shadow. They only give the kind of error in
// a record.
constexpr unsigned char kKernelSharedOverflowMagic = 0xe4;
constexpr unsigned char kKernelStackOverflowMagic = 0xe5;
constexpr unsigned char kKernelWildPointerMagic = 0xe6;
constexpr unsigned char kKernelUninitMagic = 0xe8;
constexpr unsigned char kKernelDataRaceMagic = 0xe9;
constexpr unsigned char kKernelBarrierDivergenceMagic = 0xea;

enum KernelErrorKind : MailboxU32 {
  kKernelRead,
  kKernelWrite,
  kKernelDoubleFree,
  kKernelBadFree,
  kKernelCall,
  kKernelAtomic,
  kKernelBarrier,
};

// A block from device-side malloc. The pcs are return addresses.
struct KernelHeapBlock {
  MailboxU64 beg;  // 0 if the error is not about such a block.
  MailboxU64 size;
  MailboxU64 malloc_pc;
  MailboxU64 free_pc;  // 0 while it is live.
};

// Offsets in a dispatch packet and in a kernel descriptor.
constexpr unsigned kDescriptorInPacket = 32, kArgumentsInPacket = 40;
constexpr unsigned kSharedBytesInDescriptor = 0, kArgumentBytesInDescriptor = 8,
                   kEntryInDescriptor = 16;

struct KernelErrorRecord {
  enum State : MailboxU32 { kEmpty, kReady, kTaken };
  static constexpr unsigned kLanes = 64;
  static constexpr unsigned kWorkItemBits = 10;

  // An address in the code object. Unless the record has BoundsDetails, it is
  // the return address of the call that reported.
  MailboxU64 site;
  MailboxU32 state;
  MailboxU32 ticket;  // Orders the records.
  MailboxU32 kind;
  MailboxU32 is_fatal;
  MailboxU32 workgroup[3];

  // The next four fields describe the access of the first active lane.
  MailboxU32 shadow;  // Says why the byte is bad.
  MailboxU64 bad_byte;
  MailboxU64 size;
  KernelHeapBlock heap_block;

  MailboxU64 kernel_descriptor;
  MailboxU64 packet;
  MailboxU64 packet_index;

  MailboxU64 lane_mask;
  MailboxU64 addresses[kLanes];
  MailboxU32 work_items[kLanes];  // x, y and z, from the low bits up.
};

struct KernelStack {
  static constexpr unsigned kDepth = 16;

  MailboxU64 return_addresses[kDepth];  // Innermost first. A zero ends them.
};

// What a bounds check adds to its record. It describes the first active lane.
struct BoundsDetails {
  MailboxU64 site;  // The rest is stale unless this is the record's site.
  KernelStack stack;
  // The variable or block that the pointer was derived from, if the error is
  // that the access left it. For a variable, `description` is the address of
  // its description. Addresses in shared and per-thread variables are offsets,
  // so their `begin` is zero.
  MailboxU64 description;
  MailboxU64 begin;
  MailboxU64 size;  // For kKernelCall, the size of the stack.
};

// An access that may fault. It is noted beforehand, so that the report of the
// fault can name its source line.
struct NotedAccess {
  MailboxU64 key;  // A hash, so that repeats of the access are not rewritten.
  MailboxU64 address;
  MailboxU64 size;
  MailboxU32 kind;
  MailboxU32 work_item;
  MailboxU32 workgroup[3];
  MailboxU64 kernel_descriptor;
  MailboxU64 packet;
  MailboxU64 packet_index;
  KernelStack stack;
};

// What a race adds to its record: the other wave's access. For barrier
// divergence, it describes the barrier that the record's lanes have skipped.
struct KernelConflict {
  MailboxU64 return_address;  // Zero if it is unknown.
  MailboxU32 kind;
  MailboxU32 size;  // Zero if it is unknown.
  MailboxU32 work_item;
};

// How many unwritten bytes lie on each side of the bad one.
struct UnwrittenRun {
  static constexpr unsigned kFarthest = 16 << 10;  // No more are counted.
  MailboxU32 before, after;
};

// Why the race or uninit checks left a workgroup, or part of one, unchecked.
enum UncheckedCause : MailboxU32 {
  kNoSharedShadow,
  kCallWithUnknownBarriers,
  kUncheckedCauseCount,
};

// A copy of the launch that a record is about. The host may not read the record
// until the launch has ended, and its packet and arguments have been reused.
struct DispatchCopy {
  static constexpr unsigned kArgumentWords = 256;

  // The rest is stale unless these two match the record's.
  MailboxU64 site;
  MailboxU32 ticket;

  MailboxU32 argument_bytes;
  MailboxU32 packet[8];  // The start of the packet, with the launch's sizes.
  MailboxU32 arguments[kArgumentWords];
};

// The launches whose errors are not reported, for skip_launches.
struct SkippedLaunches {
  static constexpr unsigned kQueues = 64;

  struct Queue {
    MailboxU64 ring, ring_size;
    MailboxU64 first_checked_packet;
  };

  MailboxU32 includes_all;
  MailboxU32 queue_count;
  Queue queues[kQueues];
};

// Code objects from earlier releases use a prefix of this layout, so new fields
// must go at the end.
struct KernelMailbox {
  static constexpr unsigned kRecords = 1024;
  static constexpr unsigned kNotes = 1021;
  static constexpr unsigned kDispatches = 256;

  MailboxU32 tickets;
  MailboxU32 published;
  // Set when an error found no free record.
  MailboxU32 lost_recoverable;
  MailboxU32 lost_fatal;
  KernelErrorRecord records[kRecords];  // A hash table of sites.
  BoundsDetails details[kRecords];
  NotedAccess notes[kNotes];  // Indexed by the accessed page.
  // For each cause, the descriptor of the first kernel that met it.
  MailboxU64 unchecked_kernels[8];
  KernelConflict conflicts[kRecords];
  UnwrittenRun unwritten[kRecords];
  DispatchCopy dispatches[kDispatches];  // Indexed by the record's ticket.
  SkippedLaunches skipped;
};

// Tells a code object's kernels where the mailbox is, and which errors to
// report. Each code object has one, which the host fills before any kernel
// runs.
struct KernelControl {
  MailboxU64 mailbox;
  MailboxU64 halt_on_error;
  MailboxU64 suppressed_kernels;  // An array of descriptors' addresses.
  MailboxU64 suppressed_count;
};

// The version in this name must change whenever a field above moves.
#define ASAN_KERNEL_CONTROL __asan_kernel_control_v1
#define ASAN_KERNEL_CONTROL_NAME "__asan_kernel_control_v1"

}  // namespace __asan

#endif  // ASAN_MAILBOX_H
