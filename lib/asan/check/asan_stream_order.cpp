//===-- asan_stream_order.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the order of queued work across streams, and which of that work the
// program has waited for.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_stream_order.h"

namespace __asan {

StreamOrder::Stream *StreamOrder::Find(uptr key) const {
  Stream *stream = streams_.Floor(key);
  return stream && stream->key == key ? stream : nullptr;
}

StreamPoint StreamOrder::EndOf(uptr key) const {
  const Stream *stream = Find(key);
  if (!stream)
    return {};
  return {key, key, stream->tail->ticket, stream->last_barrier};
}

bool StreamOrder::IsPending(const StreamPoint &point) const {
  const Stream *stream = Find(point.first_key);
  return stream && stream->head->ticket <= point.ticket;
}

void StreamOrder::Append(OrderedStream id, StreamWork *work) {
  Stream *stream = Find(id.key);
  if (!stream) {
    stream = stream_pool_.Allocate();
    stream->key = id.key;
    streams_.Insert(id.key, stream);
  }
  *work = {work->kind, /*is_queued=*/true, id.key, ++clock_, stream->tail, {}};
  (stream->tail ? stream->tail->next : stream->head) = work;
  stream->tail = work;
  if (!stream->first_unlisted)
    stream->first_unlisted = work;
  if (work->kind == StreamWork::kBarrier)
    stream->last_barrier = work->ticket;
  if (id.is_blocking && !stream->is_ahead_of_null_stream) {
    stream->is_ahead_of_null_stream = true;
    ahead_of_null_stream_.Insert(id.key, stream);
  }
}

void StreamOrder::Remove(StreamWork *work) {
  if (!work->is_queued)
    return;
  work->is_queued = false;
  Stream *stream = Find(work->stream);
  (work->prev ? work->prev->next : stream->head) = work->next;
  (work->next ? work->next->prev : stream->tail) = work->prev;
  if (stream->first_unlisted == work)
    stream->first_unlisted = work->next;
  if (stream->head)
    return;
  if (stream->is_ahead_of_null_stream)
    ahead_of_null_stream_.Erase(stream->key);
  streams_.Erase(stream->key);
  stream_pool_.Free(stream);
}

// Drops the links at the head of the stream whose work is already complete.
// Otherwise a stream that nobody waits for would gather links without end.
void StreamOrder::DropSpentLinks(uptr key) {
  while (const Stream *stream = Find(key)) {
    if (stream->head->kind != StreamWork::kLink)
      return;
    auto *link = static_cast<Link *>(stream->head);
    if (IsPending(link->cause))
      return;
    Remove(link);
    link_pool_.Free(link);
  }
}

void StreamOrder::AppendLink(OrderedStream id, const StreamPoint &cause) {
  Link *link = link_pool_.Allocate();
  link->kind = StreamWork::kLink;
  link->cause = cause;
  Append(id, link);
  Stream *stream = Find(id.key);
  stream->last_barrier = Max(stream->last_barrier, cause.last_barrier);
}

void StreamOrder::Touch(OrderedStream id) {
  DropSpentLinks(id.key);
  const uptr null_key = id.key & ~OrderedStream::kLastName;
  if (id.key == null_key) {
    Stream *other;
    while ((other = ahead_of_null_stream_.Floor(id.key +
                                                OrderedStream::kLastName)) &&
           other->key > null_key) {
      other->is_ahead_of_null_stream = false;
      ahead_of_null_stream_.Erase(other->key);
      AppendLink(id, EndOf(other->key));
    }
  } else if (id.is_blocking) {
    const StreamPoint cause = EndOf(null_key);
    const Stream *stream = Find(id.key);
    if (cause.ticket <= (stream ? stream->null_stream_ticket : 0))
      return;
    AppendLink(id, cause);
    Find(id.key)->null_stream_ticket = cause.ticket;
  }
}

void StreamOrder::Queue(OrderedStream stream, StreamWork *work) {
  Touch(stream);
  Append(stream, work);
}

void StreamOrder::QueueWaitFor(OrderedStream stream, const StreamPoint &cause) {
  Touch(stream);
  if (cause.first_key != stream.key && IsPending(cause))
    AppendLink(stream, cause);
}

// `take_next` gives a stream's next work up to a ticket, or null. Chains of
// links can be long, so this does not recurse.
template <class TakeNext>
void StreamOrder::Walk(const StreamPoint &start, WorkList *list,
                       TakeNext take_next) {
  if (!start.ticket)
    return;
  Vector<StreamPoint> points;
  for (points.PushBack(start); points.Size();) {
    const StreamPoint point = points[points.Size() - 1];
    points.PopBack();
    Stream *stream = streams_.Floor(point.last_key);
    while (stream && stream->key >= point.first_key) {
      const uptr key = stream->key;
      StreamWork *work = take_next(stream, point.ticket);
      if (!work) {
        stream = key ? streams_.Floor(key - 1) : nullptr;
        continue;
      }
      if (work->kind != StreamWork::kLink) {
        list->PushBack(work);
      } else {
        auto *link = static_cast<Link *>(work);
        points.PushBack(link->cause);
        if (!link->is_queued)
          link_pool_.Free(link);
      }
      stream = streams_.Floor(key);
    }
  }
}

void StreamOrder::Complete(const StreamPoint &point, WorkList *done) {
  Walk(point, done, [&](Stream *stream, u64 ticket) -> StreamWork * {
    StreamWork *work = stream->head;
    if (work->ticket > ticket)
      return nullptr;
    Remove(work);
    return work;
  });
}

void StreamOrder::ListOnce(const StreamPoint &point, WorkList *found) {
  Walk(point, found, [](Stream *stream, u64 ticket) -> StreamWork * {
    StreamWork *work = stream->first_unlisted;
    if (!work || work->ticket > ticket)
      return nullptr;
    stream->first_unlisted = work->next;
    return work;
  });
}

}  // namespace __asan
