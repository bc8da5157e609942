//===-- asan_bounds_layout.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the bounds checks' three parts agree on: the pass, the GPU's runtime and
// the host. All compile this file.
//
// The table leads from any address to the record of its block, in three loads
// and without a branch. It lies in fine-grained host memory that has one
// address for the CPU and all GPUs. The host writes a record before the pages
// that lead to it, and frees nothing while the HSA runtime runs. Only a page
// that the program's pools have split among several records takes more loads.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_LAYOUT_H
#define ASAN_BOUNDS_LAYOUT_H

#include "asan_mailbox.h"

namespace __asan {

// An access that lies within these bounds needs no further look.
struct BoundsFilter {
  // Most accesses have this size, and compare their address with `last` as it
  // is.
  static constexpr MailboxU64 kUsualSize = 4;

  static constexpr BoundsFilter Of(MailboxU64 begin, MailboxU64 end) {
    return {begin, end - kUsualSize};
  }

  MailboxU64 begin, last;
};

// Checks move `last` by up to twice kLongestSpan, which must not wrap it.
constexpr MailboxU64 kLongestSpan = 1 << 20;
constexpr BoundsFilter kClosedFilter = {1ULL << 63, 1ULL << 62};
// A split page has a closed filter with this `begin`. Its `last` is the address
// of the page's BoundsNode, which lies right before its record.
constexpr MailboxU64 kBeginOfSplitPage = 3ULL << 62;
constexpr BoundsFilter kOpenFilter = {0, 1ULL << 63};

// A filter for each GPU follows it.
struct BoundsRecord {
  enum Flag : MailboxU32 {
    kKnown = 1 << 0,
    kFreed = 1 << 1,
    // A pointer that starts as `begin` may reach no other block. This is not so
    // for mappings, which a program may lay end to end.
    kConfines = 1 << 2,
    kHoldsGlobals = 1 << 3,
    // It stands for a piece or a slab of one of the program's pools.
    kIsInPool = 1 << 4,
    kIsVacant = 1 << 5,  // The pool has not handed these bytes out.
    kIsSplitPage = 1 << 6,
  };

  MailboxU64 begin, end;
  MailboxU32 flags;
  // Part of the block may be poisoned, so its filters are closed. Kernels set
  // this too.
  MailboxU32 has_poison;
  // For the host: the record of the block that the pool lies in.
  BoundsRecord *block;

  BoundsFilter *filters() { return reinterpret_cast<BoundsFilter *>(this + 1); }
};

// Divides a page, or an eighth of another node, in eight.
struct BoundsNode {
  static constexpr unsigned kBits = 3, kParts = 1 << kBits;
  // A part is the address of a record, or with this bit that of a node.
  static constexpr MailboxU64 kIsNode = 1;

  MailboxU64 parts[kParts];
};

struct BoundsLeaf {
  static constexpr unsigned kPageBits = 12, kAddressBits = 30;
  static constexpr MailboxU64 kPageSize = 1 << kPageBits;
  static constexpr unsigned kPages = 1 << (kAddressBits - kPageBits);

  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> kPageBits & (kPages - 1);
  }

  BoundsRecord *records[kPages];  // A block's pages include its redzones.
  MailboxU32 poison[kPages];      // See PoisonMap.
};

struct PoisonMap;

struct BoundsTable {
  static constexpr unsigned kAddressBits = 47;
  static constexpr unsigned kLeaves =
      1 << (kAddressBits - BoundsLeaf::kAddressBits);

  // Higher bits are ignored.
  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> BoundsLeaf::kAddressBits & (kLeaves - 1);
  }

  // These read afresh. None gives null: there is a leaf and a record for all
  // that is unknown.
  BoundsLeaf *LeafOf(MailboxU64 addr) const {
    return __atomic_load_n(&leaves[IndexOf(addr)], __ATOMIC_ACQUIRE);
  }
  BoundsRecord *RecordOfPage(MailboxU64 addr) const {
    return __atomic_load_n(&LeafOf(addr)->records[BoundsLeaf::IndexOf(addr)],
                           __ATOMIC_ACQUIRE);
  }
  BoundsRecord *RecordOf(MailboxU64 addr) const {
    BoundsRecord *page = RecordOfPage(addr);
    MailboxU64 part = reinterpret_cast<MailboxU64>(page);
    if (page->flags & BoundsRecord::kIsSplitPage)
      part = part - sizeof(BoundsNode) + BoundsNode::kIsNode;
#ifdef __AMDGPU__
#  pragma nounroll
#endif
    for (unsigned shift = BoundsLeaf::kPageBits;
         shift && (part & BoundsNode::kIsNode);) {
      shift -= BoundsNode::kBits;
      const auto *node =
          reinterpret_cast<const BoundsNode *>(part - BoundsNode::kIsNode);
      part = __atomic_load_n(&node->parts[(addr >> shift) % BoundsNode::kParts],
                             __ATOMIC_ACQUIRE);
    }
    return part & BoundsNode::kIsNode ? page
                                      : reinterpret_cast<BoundsRecord *>(part);
  }
  // Where a walk over the shadow's granules may meet the next record.
  MailboxU64 NextBorder(MailboxU64 addr) const {
    constexpr MailboxU64 kGranule = 8;
    const bool is_split =
        RecordOfPage(addr)->flags & BoundsRecord::kIsSplitPage;
    return (addr | ((is_split ? kGranule : BoundsLeaf::kPageSize) - 1)) + 1;
  }

  void NotePoison(BoundsRecord *record) {
    if (record->flags & BoundsRecord::kHoldsGlobals)
      __atomic_store_n(&globals_have_poison, 1, __ATOMIC_RELAXED);
    if (!(record->flags & BoundsRecord::kKnown) ||
        __atomic_load_n(&record->has_poison, __ATOMIC_RELAXED))
      return;
    __atomic_store_n(&record->has_poison, 1, __ATOMIC_RELAXED);
    for (unsigned gpu = 0; gpu < gpu_count; gpu++)
      record->filters()[gpu] = kClosedFilter;
  }

  BoundsLeaf *leaves[kLeaves];
  // Null with XNACK, where kernels reach the host's shadow.
  PoisonMap *poison_map;
  MailboxU32 gpu_count;
  MailboxU32 detect_far_jumps;
  // The program has poisoned some global. Kernels look up no record for the
  // globals that they name, so this sends all of those to the judge.
  MailboxU32 globals_have_poison;
  // The host replaces the records of pieces that queued work still uses. This
  // changes before it reuses a record or a node, which it seldom does. A lookup
  // that spans such a change proves nothing.
  MailboxU32 epoch;
};

// Each code object has one, which the host fills before any kernel runs.
struct BoundsControl {
  BoundsTable *table;
  MailboxU32 filter_offset;  // From a record to this GPU's filter.
  // These take an address to the offset of its entry in `leaves`. Were they
  // constants, LLVM would choose more instructions, and vector ones.
  MailboxU32 leaf_shift = BoundsLeaf::kAddressBits - 3;
  MailboxU32 leaf_mask = (BoundsTable::kLeaves - 1) << 3;
  MailboxU32 unused[3] = {};
};

// The name changes with any change to the layouts in this file.
#define ASAN_BOUNDS_CONTROL __asan_bounds_control_v1
#define ASAN_BOUNDS_CONTROL_NAME "__asan_bounds_control_v1"

// A variable's description is a letter from this list, its name and a zero
// byte, and its source file and a zero byte.
enum VariableStorage : char {
  kInSharedMemory = 's',
  kInDynamicSharedMemory = 'd',
  kOnStack = 't',
  kInGlobalMemory = 'g',
};

// Checked functions keep a list of these on the stack, and pass it on in a
// hidden argument. It gives the callers, and the variables that a callee may
// have a pointer to. `variable_count` BoundsVariables follow it.
struct BoundsFrame {
  static constexpr MailboxU32 kNone = ~0U;

  MailboxU32 parent;  // An address in scratch memory.
  MailboxU32 variable_count;
  MailboxU64 return_address;  // Zero in a kernel.
};

struct BoundsVariable {
  MailboxU64 begin;  // A flat address.
  MailboxU64 size;
  MailboxU64 description;
};

}  // namespace __asan

#endif  // ASAN_BOUNDS_LAYOUT_H
