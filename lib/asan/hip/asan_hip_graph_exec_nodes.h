//===-- asan_hip_graph_exec_nodes.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A container for the data that we keep about each node of an executable graph.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPH_EXEC_NODES_H
#define ASAN_HIP_GRAPH_EXEC_NODES_H

#include "asan/hip/asan_hip_graph_nodes.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"
#include "sanitizer_common/sanitizer_array_ref.h"

namespace __asan {

// Keeps entries in the order of their nodes, and finds them by the node handles
// of the graph that was instantiated. An update of the executable graph changes
// neither the order nor the handles. A copy of this object shares the entries.
// Usable when zero-initialized. Not thread-safe.
template <class Entry>
class ExecNodes {
 public:
  // Call Add() for at most `most` nodes, and then FinishAdding().
  void Reserve(uptr most) {
    entries_ = static_cast<Entry *>(InternalAlloc(most * sizeof(Entry)));
    names_ = static_cast<Name *>(InternalAlloc(2 * most * sizeof(Name)));
  }

  void Add(const ListedNode &node, const Entry &entry) {
    names_[name_count_++] = {node.handle, size_};
    if (node.outermost != node.handle)
      names_[name_count_++] = {node.outermost, size_};
    entries_[size_++] = entry;
  }

  void FinishAdding() { Sort(names_, name_count_, IsBefore); }

  void Destroy() {
    InternalFree(entries_);
    InternalFree(names_);
  }

  uptr size() const { return size_; }
  Entry &operator[](uptr index) const { return entries_[index]; }

  // Visits the entry of `node`, or the entries in its child graph. A null
  // `node` selects all entries.
  template <class Visitor>
  void ForEach(HipGraphNode node, Visitor visit) const {
    if (!node) {
      for (uptr i = 0; i < size_; i++) visit(entries_[i]);
      return;
    }
    const ArrayRef<Name> names(names_, name_count_);
    for (uptr i = InternalLowerBound(names, Name{node, 0}, IsBefore);
         i < name_count_ && names_[i].node == node; i++)
      visit(entries_[names_[i].index]);
  }

 private:
  struct Name {
    HipGraphNode node;
    uptr index;
  };

  static bool IsBefore(const Name &a, const Name &b) {
    return a.node != b.node ? a.node < b.node : a.index < b.index;
  }

  Entry *entries_;
  uptr size_;
  Name *names_;
  uptr name_count_;
};

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_EXEC_NODES_H
