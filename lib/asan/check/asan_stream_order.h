//===-- asan_stream_order.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks which queued work the program has yet to wait for. Each stream has a
// list of such work, and of links to the points in other streams that it waits
// for. A wait takes work off these lists and follows the links, so each item is
// visited once.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_STREAM_ORDER_H
#define ASAN_STREAM_ORDER_H

#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_vector.h"

namespace __asan {

struct OrderedStream {
  static constexpr uptr kNameBits = 56;
  static constexpr uptr kLastName = (uptr{1} << kNameBits) - 1;

  // The name of a device's null stream is 0.
  static uptr KeyOf(int device, uptr name) {
    return static_cast<uptr>(device) << kNameBits | name;
  }

  uptr key;
  bool is_blocking;  // It and the null stream wait for each other.
};

// A point in the order of work. Before it lies the work, up to `ticket`, of the
// streams whose keys are from `first_key` to `last_key`. A zeroed point is
// before all work.
struct StreamPoint {
  uptr first_key, last_key;
  u64 ticket;
  // For a point in a single stream, the greatest ticket of a barrier before it.
  u64 last_barrier;
};

// The caller owns the work that it queues.
struct StreamWork {
  enum Kind : u8 {
    kCopy,
    kBarrier,  // May change the memory that later work uses.
    kLink,     // A wait for another stream. StreamOrder owns these.
  };

  Kind kind;
  bool is_queued;
  uptr stream;
  u64 ticket;  // Greater for later work, in any stream.
  StreamWork *prev, *next;
};

// Usable when zero-initialized. Not thread-safe.
class StreamOrder {
 public:
  using WorkList = Vector<StreamWork *>;

  // Call this whenever the program adds work to a stream. A blocking stream
  // then waits for the null stream, and the null stream for the blocking
  // streams.
  void Touch(OrderedStream stream);
  // These two include Touch().
  void Queue(OrderedStream stream, StreamWork *work);
  void QueueWaitFor(OrderedStream stream, const StreamPoint &cause);
  void Remove(StreamWork *work);

  StreamPoint EndOf(uptr key) const;
  StreamPoint EndOf(uptr first_key, uptr last_key) const {
    return {first_key, last_key, clock_, 0};
  }

  // Removes the work before `point`, and adds it to `done`.
  void Complete(const StreamPoint &point, WorkList *done);
  // Adds the work before `point` to `found`, unless an earlier call has. The
  // work stays queued.
  void ListOnce(const StreamPoint &point, WorkList *found);

 private:
  // A stream has a record only while it has queued work.
  struct Stream {
    uptr key;
    StreamWork *head, *tail;
    StreamWork *first_unlisted;
    u64 last_barrier;
    u64 null_stream_ticket;  // How far it already waits for the null stream.
    bool is_ahead_of_null_stream;
  };

  struct Link : StreamWork {
    StreamPoint cause;
  };

  Stream *Find(uptr key) const;
  bool IsPending(const StreamPoint &point) const;
  void Append(OrderedStream id, StreamWork *work);
  void AppendLink(OrderedStream id, const StreamPoint &cause);
  void DropSpentLinks(uptr key);
  template <class TakeNext>
  void Walk(const StreamPoint &point, WorkList *list, TakeNext take_next);

  u64 clock_;
  AddressMap<Stream> streams_;
  // The blocking streams with work that the null stream does not wait for yet.
  AddressMap<Stream> ahead_of_null_stream_;
  RecordPool<Stream> stream_pool_;
  RecordPool<Link> link_pool_;
};

}  // namespace __asan

#endif  // ASAN_STREAM_ORDER_H
