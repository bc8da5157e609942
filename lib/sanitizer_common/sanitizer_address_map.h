//===-- sanitizer_address_map.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An ordered map from addresses to records.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_ADDRESS_MAP_H
#define SANITIZER_ADDRESS_MAP_H

#include "sanitizer_common/sanitizer_record_pool.h"

namespace __sanitizer {

// A B+ tree: among many entries a lookup misses the cache a few times, where a
// binary tree would miss at most of its levels. It does not own the records.
// Usable when zero-initialized. Not thread-safe.
template <class T>
class AddressMap {
 public:
  // The record with the greatest key that is at most `address`.
  T *Floor(uptr address) const {
    for (const Node *node = root_; node;) {
      const uptr not_above = node->CountUpTo(address);
      if (!not_above)
        break;
      if (node->is_leaf)
        return node->Record(not_above - 1);
      node = node->Child(not_above - 1);
    }
    return nullptr;
  }

  // `key` must be absent.
  void Insert(uptr key, T *record) {
    if (!root_)
      root_ = NewNode(/*is_leaf=*/true);
    if (Node *sibling = InsertBelow(root_, key, record)) {
      Node *root = NewNode(/*is_leaf=*/false);
      root->InsertAt(0, root_->keys[0], root_);
      root->InsertAt(1, sibling->keys[0], sibling);
      root_ = root;
    }
  }

  // `key` must be present.
  void Erase(uptr key) {
    EraseBelow(root_, key);
    while (!root_->is_leaf && root_->count == 1) {
      Node *only_child = root_->Child(0);
      nodes_.Free(root_);
      root_ = only_child;
    }
  }

  // Visits the records in key order. `visit` must not change the map.
  template <class Visitor>
  void ForEach(Visitor visit) const {
    if (root_)
      VisitBelow(root_, visit);
  }

  uptr MemoryUsage() const { return nodes_.MemoryUsage(); }

 private:
  static constexpr uptr kFanout = 31;  // Makes a node eight cache lines.
  static constexpr uptr kGroup = 8;
  static constexpr uptr kNoKey = ~uptr{0};
  static_assert((kFanout + 1) % kGroup == 0);

  // An inner node's keys are the least keys of its children. The unused keys,
  // from index `count` on, are kNoKey.
  struct alignas(64) Node {
    u32 count;
    bool is_leaf;
    uptr keys[kFanout];
    void *slots[kFanout];

    Node *Child(uptr i) const { return static_cast<Node *>(slots[i]); }
    T *Record(uptr i) const { return static_cast<T *>(slots[i]); }

    // Returns how many keys are at most `key`. It finds the group of keys
    // first, then the place in the group. No branch depends on the keys or
    // their count, and the first step loads their cache lines in parallel,
    // which a binary search would not.
    uptr CountUpTo(uptr key) const {
      uptr groups = 0;
      for (uptr i = kGroup - 1; i < kFanout; i += kGroup)
        groups += keys[i] <= key;
      const uptr *group = keys + groups * kGroup;
      uptr n = groups * kGroup;
      for (uptr i = 0; i < kGroup - 1; i++) n += group[i] <= key;
      return Min<uptr>(n, count);
    }

    void Truncate(uptr new_count) {
      count = new_count;
      for (uptr i = new_count; i < kFanout; i++) keys[i] = kNoKey;
    }

    void InsertAt(uptr at, uptr key, void *slot) {
      for (uptr i = count++; i > at; i--) {
        keys[i] = keys[i - 1];
        slots[i] = slots[i - 1];
      }
      keys[at] = key;
      slots[at] = slot;
    }

    void EraseAt(uptr at) {
      count--;
      for (uptr i = at; i < count; i++) {
        keys[i] = keys[i + 1];
        slots[i] = slots[i + 1];
      }
      keys[count] = kNoKey;
    }

    void MoveTail(uptr from, Node *to) {
      for (uptr i = from; i < count; i++)
        to->InsertAt(to->count, keys[i], slots[i]);
      Truncate(from);
    }
  };

  Node *NewNode(bool is_leaf) {
    Node *node = nodes_.Allocate();
    node->is_leaf = is_leaf;
    node->Truncate(0);
    return node;
  }

  // Returns the new right sibling if `node` was split.
  Node *InsertBelow(Node *node, uptr key, T *record) {
    const uptr not_above = node->CountUpTo(key);
    if (node->is_leaf) {
      CHECK(!not_above || node->keys[not_above - 1] != key);
      return InsertOrSplit(node, not_above, key, record);
    }
    const uptr i = not_above ? not_above - 1 : 0;
    Node *sibling = InsertBelow(node->Child(i), key, record);
    node->keys[i] = node->Child(i)->keys[0];
    return sibling ? InsertOrSplit(node, i + 1, sibling->keys[0], sibling)
                   : nullptr;
  }

  Node *InsertOrSplit(Node *node, uptr at, uptr key, void *slot) {
    if (node->count < kFanout) {
      node->InsertAt(at, key, slot);
      return nullptr;
    }
    const uptr kept = (kFanout + 1) / 2;
    Node *sibling = NewNode(node->is_leaf);
    node->MoveTail(kept, sibling);
    if (at < kept)
      node->InsertAt(at, key, slot);
    else
      sibling->InsertAt(at - kept, key, slot);
    return sibling;
  }

  void EraseBelow(Node *node, uptr key) {
    const uptr not_above = node->CountUpTo(key);
    CHECK(not_above);
    const uptr i = not_above - 1;
    if (node->is_leaf) {
      CHECK_EQ(node->keys[i], key);
      node->EraseAt(i);
      return;
    }
    Node *child = node->Child(i);
    EraseBelow(child, key);
    if (!child->count) {
      nodes_.Free(child);
      node->EraseAt(i);
      return;
    }
    node->keys[i] = child->keys[0];
    if (i + 1 < node->count)
      MergeIfSparse(node, i);
    if (i > 0)
      MergeIfSparse(node, i - 1);
  }

  // The merged node keeps some room, so that it is not split again at once.
  void MergeIfSparse(Node *parent, uptr left_index) {
    Node *left = parent->Child(left_index);
    Node *right = parent->Child(left_index + 1);
    if (left->count + right->count > kFanout * 3 / 4)
      return;
    right->MoveTail(0, left);
    nodes_.Free(right);
    parent->EraseAt(left_index + 1);
  }

  template <class Visitor>
  static void VisitBelow(const Node *node, Visitor &visit) {
    for (uptr i = 0; i < node->count; i++) {
      if (node->is_leaf)
        visit(node->Record(i));
      else
        VisitBelow(node->Child(i), visit);
    }
  }

  Node *root_;
  RecordPool<Node, uptr{1} << 23> nodes_;
};

}  // namespace __sanitizer

#endif  // SANITIZER_ADDRESS_MAP_H
