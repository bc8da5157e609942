//===-- asan_bounds_layout.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The data layouts that the three parts of the bounds checks share: the
// compiler pass, the device runtime and the host runtime. All compile this
// file.
//
// The table leads from any address to the record of its block, in three loads
// and without a branch. It lies in fine-grained host memory that has one
// address for the CPU and all GPUs. The host writes a record before the page
// entries that point to it, and frees nothing while the HSA runtime runs. Only
// a split page, which the program's pools have divided among several records,
// takes more loads.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_LAYOUT_H
#define ASAN_BOUNDS_LAYOUT_H

#include "asan_mailbox.h"

namespace __asan {

// The range that a kernel's inline check compares an address with. An access
// within the range needs no further check. Any other goes to the judge, in
// asan_bounds_judge.cpp.
struct BoundsFilter {
  // `last` is the last address at which an access of this size fits. Most
  // accesses have this size, and so need no arithmetic on `last`.
  static constexpr MailboxU64 kUsualSize = 4;

  static constexpr BoundsFilter Of(MailboxU64 begin, MailboxU64 end) {
    return {begin, end - kUsualSize};
  }

  MailboxU64 begin, last;
};

// A closed filter fails every access, and an open one passes every access.
// Checks move `last` by up to twice kLongestSpan, which must not wrap it.
constexpr MailboxU64 kLongestSpan = 1 << 20;
constexpr BoundsFilter kClosedFilter = {1ULL << 63, 1ULL << 62};
// A split page has a closed filter with this `begin`. Its `last` is the address
// of the page's BoundsNode, which lies right before its record.
constexpr MailboxU64 kBeginOfSplitPage = 3ULL << 62;
constexpr BoundsFilter kOpenFilter = {0, 1ULL << 63};

// Describes one block or pool piece. In memory it is followed by one
// BoundsFilter for each GPU.
struct BoundsRecord {
  enum Flag : MailboxU32 {
    kKnown = 1 << 0,
    kFreed = 1 << 1,
    // A pointer that is derived from `begin` may reach no other block. Mappings
    // lack this flag, since a program may lay them end to end.
    kConfines = 1 << 2,
    kHoldsGlobals = 1 << 3,
    // The record describes a piece or a slab of one of the program's pools.
    kIsInPool = 1 << 4,
    kIsVacant = 1 << 5,  // The pool has not handed these bytes out.
    kIsSplitPage = 1 << 6,
  };

  MailboxU64 begin, end;
  MailboxU32 flags;
  // Set if part of the block may be poisoned, and its filters are then closed.
  // Both the host and kernels set it.
  MailboxU32 has_poison;
  // The record of the block that the pool lies in. Only the host uses it.
  BoundsRecord *block;

  BoundsFilter *filters() { return reinterpret_cast<BoundsFilter *>(this + 1); }
};

// A node of the tree that leads to the records of a split page. It divides the
// page, or one part of its parent node, into eight equal parts.
struct BoundsNode {
  static constexpr unsigned kBits = 3, kParts = 1 << kBits;
  // A part is the address of a record or, if this bit is set, of another node.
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

  // Address bits above kAddressBits are ignored.
  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> BoundsLeaf::kAddressBits & (kLeaves - 1);
  }

  // These lookups use atomic loads, and never return null: unknown addresses
  // lead to a default leaf and a default record.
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
  // The next address at which another record may begin, for a walk over the
  // shadow's granules.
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
  // Set once the program has poisoned any global. Kernels look up no record for
  // a global that they use by name, so this flag sends all accesses to such
  // globals to the judge.
  MailboxU32 globals_have_poison;
  // The host replaces the records of pieces that queued work still uses. It
  // changes the epoch before it reuses a record or a node, which it seldom
  // does. The judge discards its verdict if the epoch changed during its
  // lookups.
  MailboxU32 epoch;
};

// Tells a code object's kernels where the table is. Each code object has one,
// which the host fills before any kernel runs.
struct BoundsControl {
  BoundsTable *table;
  MailboxU32 filter_offset;  // From a record to this GPU's filter.
  // The shift and the mask turn an address into the byte offset of its entry in
  // `leaves`. If they were constants, LLVM would emit more instructions, and
  // vector ones.
  MailboxU32 leaf_shift = BoundsLeaf::kAddressBits - 3;
  MailboxU32 leaf_mask = (BoundsTable::kLeaves - 1) << 3;
  MailboxU32 unused[3] = {};
};

// The version in this name must change whenever a layout in this file does.
#define ASAN_BOUNDS_CONTROL __asan_bounds_control_v1
#define ASAN_BOUNDS_CONTROL_NAME "__asan_bounds_control_v1"

// A variable's description is a string for reports. It consists of one of these
// letters, the variable's name and a zero byte, and the name of its source file
// and a zero byte.
enum VariableStorage : char {
  kInSharedMemory = 's',
  kInDynamicSharedMemory = 'd',
  kOnStack = 't',
  kInGlobalMemory = 'g',
};

// Checked functions keep a linked list of frames on the stack, and pass its
// head on in a hidden argument. The list gives the callers, and the variables
// that a callee may have a pointer to. In memory, a frame is followed by
// `variable_count` BoundsVariables.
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
