// Values attached to disjoint ranges of addresses, found in O(log n).
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_INTERVAL_MAP_H
#define AMDGPU_SIM_DRIVER_INTERVAL_MAP_H

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>

namespace sim {

/// Ranges are half-open. One that is cut keeps its value in both parts.
template <typename Value> class IntervalMap {
public:
  struct Entry {
    uint64_t end;
    Value value;
  };

  const Entry *find(uint64_t address) const {
    const auto entry = firstEndingAfter(address);
    return entry != entries_.end() && entry->first <= address ? &entry->second
                                                              : nullptr;
  }

  bool overlaps(uint64_t begin, uint64_t end) const {
    const auto entry = firstEndingAfter(begin);
    return begin < end && entry != entries_.end() && entry->first < end;
  }

  /// Replaces whatever the range held.
  void assign(uint64_t begin, uint64_t end, Value value) {
    erase(begin, end);
    if (begin < end)
      entries_.emplace(begin, Entry{end, std::move(value)});
  }

  void erase(uint64_t begin, uint64_t end) {
    if (!overlaps(begin, end))
      return;
    cutAt(begin);
    cutAt(end);
    entries_.erase(entries_.lower_bound(begin), entries_.lower_bound(end));
  }

  /// Calls visit(begin, end, value) on each piece of the range in turn, with a
  /// null value for the gaps. The visitor may assign or erase its own piece.
  template <typename Visitor>
  void forEachPiece(uint64_t begin, uint64_t end, Visitor visit) const {
    while (begin < end) {
      const auto entry = firstEndingAfter(begin);
      const Value *value = nullptr;
      uint64_t pieceEnd = end;
      if (entry != entries_.end()) {
        if (entry->first <= begin)
          value = &entry->second.value;
        pieceEnd = std::min(end, value ? entry->second.end : entry->first);
      }
      visit(begin, pieceEnd, value);
      begin = pieceEnd;
    }
  }

private:
  auto firstEndingAfter(uint64_t address) const {
    const auto next = entries_.upper_bound(address);
    if (next != entries_.begin() && std::prev(next)->second.end > address)
      return std::prev(next);
    return next;
  }

  void cutAt(uint64_t address) {
    const auto next = entries_.lower_bound(address);
    if (next == entries_.begin())
      return;
    Entry &before = std::prev(next)->second;
    if (before.end <= address)
      return;
    entries_.emplace_hint(next, address, before);
    before.end = address;
  }

  std::map<uint64_t, Entry> entries_;
};

} // namespace sim

#endif
