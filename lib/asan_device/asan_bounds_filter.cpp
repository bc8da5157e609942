//===-- asan_bounds_filter.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Looks up the filter of a root, which is the pointer that an access's address
// was derived from. The filter is the range that the kernel compares the
// address with. The compiler pass inlines the common lookups.
//
// A filter may be stale or too narrow, since an access that fails it is only
// sent to asan_bounds_judge.cpp for a second check. So the table can be read as
// constant memory, which allows scalar loads where the root is the same in all
// lanes.
//
//===----------------------------------------------------------------------===//

#include "asan_bounds_frames.h"
#include "asan_bounds_shadow.h"

using namespace __asan;

using Filter = uptr __attribute__((ext_vector_type(2), aligned(16)));

// The offset has 32 bits so that it can be an operand of the load instruction.
template <class T>
static GPU_INLINE T ReadConstant(uptr base, u32 offset) {
  return *reinterpret_cast<const GPU_CONSTANT T *>(
      reinterpret_cast<const GPU_CONSTANT char *>(base) + offset);
}

extern "C" __attribute__((always_inline)) Filter
__asan_bounds_filter(uptr root) {
  constexpr u32 kEntrySize = sizeof(uptr);
  // The control block is read as a vector, so that one load fetches all fields.
  using Words = u32 __attribute__((ext_vector_type(8), aligned(8), may_alias));
  using Pair = u32 __attribute__((ext_vector_type(2)));
  static_assert(sizeof(Words) == sizeof(BoundsControl));
  const Words control =
      *reinterpret_cast<const GPU_CONSTANT Words *>(&ASAN_BOUNDS_CONTROL);
#define FIELD(name) \
  control[__builtin_offsetof(BoundsControl, name) / sizeof(u32)]
  const uptr leaf = ReadConstant<uptr>(
      __builtin_bit_cast(uptr, Pair{control[0], control[1]}),
      static_cast<u32>(root >> FIELD(leaf_shift)) & FIELD(leaf_mask));
  const uptr record =
      ReadConstant<uptr>(leaf, BoundsLeaf::IndexOf(root) * kEntrySize);
  return ReadConstant<Filter>(record, FIELD(filter_offset));
#undef FIELD
}

// If `begin` and `last` are the filter of a split page, returns the filter of
// the pool piece that holds `root`. Any other filter is returned unchanged.
// This is seldom needed, and inlining it would cost the usual path registers.
GPU_INTERFACE Filter __asan_bounds_filter_of_piece(uptr root, uptr begin,
                                                   uptr last) {
  const Filter filter = {begin, last};
  if (begin != kBeginOfSplitPage)
    return filter;
  uptr part = last | BoundsNode::kIsNode;
#pragma nounroll
  for (u32 shift = BoundsLeaf::kPageBits;
       shift && (part & BoundsNode::kIsNode);) {
    shift -= BoundsNode::kBits;
    part = ReadConstant<uptr>(
        part - BoundsNode::kIsNode,
        (static_cast<u32>(root) >> shift) % BoundsNode::kParts * sizeof(uptr));
  }
  return part & BoundsNode::kIsNode
             ? filter
             : ReadConstant<Filter>(part, ASAN_BOUNDS_CONTROL.filter_offset);
}

extern "C" __attribute__((always_inline)) u32
__asan_bounds_globals_have_poison() {
  return ReadConstant<u32>(
      reinterpret_cast<uptr>(ASAN_BOUNDS_CONTROL.table),
      __builtin_offsetof(BoundsTable, globals_have_poison));
}

GPU_INTERFACE Filter __asan_bounds_filter_in_frames(u32 frames, uptr root) {
  Filter filter = {kOpenFilter.begin, kOpenFilter.last};
  bool is_inside = false;
  ForEachVariable(frames, [&](uptr begin, uptr size, uptr) {
    // The root may be both the end of one variable and the start of another.
    // The variable that contains the root wins.
    if (is_inside || root - begin > size)
      return;
    is_inside = root - begin < size;
    filter = Filter{begin, BoundsFilter::Of(begin, begin + size).last};
  });
  return filter;
}

// Looks up a root that may point to shared or per-thread memory as well as to
// global memory.
extern "C" __attribute__((always_inline)) Filter
__asan_bounds_filter_of_flat(u32 frames, uptr root) {
  return IsLocal(root) ? __asan_bounds_filter_in_frames(frames, root)
                       : __asan_bounds_filter(root);
}
