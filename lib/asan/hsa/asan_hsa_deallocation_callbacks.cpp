//===-- asan_hsa_deallocation_callbacks.cpp -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The table of deallocation callbacks, and the interceptors that fill it.
//
//===----------------------------------------------------------------------===//

#include "asan/hsa/asan_hsa_deallocation_callbacks.h"

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_thread_context.h"
#include "lsan/lsan_common.h"

namespace __asan {

// One registered callback. It lives on ASan's heap and is exempt from the leak
// check, as ROCr's own list would be, since it may hold the only pointer to the
// callback's data.
struct Notifier {
  void *ptr;
  HsaDeallocationCallback callback;
  void *data;
  Notifier *next;
};

struct NotifierList {
  uptr key;  // The start of the block.
  Notifier *first;
};

static RecordTable<NotifierList> lists;

static Notifier *NewNotifier() {
  const __lsan::ScopedInterceptorDisabler exempt;
  GET_STACK_TRACE_MALLOC;
  return static_cast<Notifier *>(asan_calloc(1, sizeof(Notifier), &stack));
}

static void DeleteNotifiers(Notifier *list) {
  GET_STACK_TRACE_FREE;
  while (Notifier *notifier = list) {
    list = list->next;
    asan_free(notifier, &stack, FROM_MALLOC);
  }
}

// `edit` gets the address of the list's head.
template <class Edit>
static void EditList(uptr block_beg, Edit edit) {
  const TableLock lock(&lists);
  NotifierList *list = lists.FindOrAdd(block_beg);
  edit(&list->first);
  if (!list->first)
    lists.Erase(list);
}

void RunDeallocationCallbacks(const DeviceBlock &block) {
  if (LIKELY(!(block.flags & DeviceBlock::kAltered)))
    return;
  Notifier *list = nullptr;
  EditList(block.beg, [&](Notifier **head) { Swap(list, *head); });
  const uptr outer_block = ThisThread().notifying_block;
  ThisThread().notifying_block = block.beg;
  for (const Notifier *notifier = list; notifier; notifier = notifier->next)
    notifier->callback(notifier->ptr, notifier->data);
  ThisThread().notifying_block = outer_block;
  DeleteNotifiers(list);
}

bool IsRunningDeallocationCallbacksOf(uptr block_beg) {
  return ThisThread().notifying_block == block_beg;
}

void ForgetDeallocationCallbacks() {
  InternalMmapVector<Notifier *> dropped;
  {
    const TableLock lock(&lists);
    lists.ForEach(
        [&](const NotifierList *list) { dropped.push_back(list->first); });
    lists.Clear();
  }
  for (Notifier *list : dropped) DeleteNotifiers(list);
}

// The start of the live block of ours that `ptr` points into, or 0.
static uptr FindOwningBlock(void *ptr) {
  DeviceBlock block;
  if (HideFromRuntime(ptr) != ptr ||
      !GetDeviceAllocator().Find(reinterpret_cast<uptr>(ptr), &block) ||
      block.IsAdopted())
    return 0;
  return block.beg;
}

}  // namespace __asan

using namespace __asan;

HSA_INTERCEPTOR(hsa_amd_register_deallocation_callback, void *ptr,
                HsaDeallocationCallback callback, void *data) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_register_deallocation_callback);
  const uptr block_beg = FindOwningBlock(ptr);
  if (!block_beg || !callback)
    return real::hsa_amd_register_deallocation_callback(HideFromRuntime(ptr),
                                                        callback, data);
  Notifier *added = NewNotifier();
  if (!added)
    return kHsaOutOfResources;
  *added = {ptr, callback, data, nullptr};
  GetDeviceAllocator().AddFlags(block_beg, DeviceBlock::kAltered);
  EditList(block_beg, [&](Notifier **link) {
    while (*link) link = &(*link)->next;
    *link = added;
  });
  return kHsaSuccess;
}

HSA_INTERCEPTOR(hsa_amd_deregister_deallocation_callback, void *ptr,
                HsaDeallocationCallback callback) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_deregister_deallocation_callback);
  const uptr block_beg = FindOwningBlock(ptr);
  if (!block_beg)
    return real::hsa_amd_deregister_deallocation_callback(ptr, callback);
  Notifier *removed = nullptr;
  EditList(block_beg, [&](Notifier **link) {
    while (*link) {
      if ((*link)->ptr != ptr || (*link)->callback != callback) {
        link = &(*link)->next;
        continue;
      }
      // Move the last entry into the gap, as ROCr does, so that the callbacks
      // run in the same order as with ROCr.
      Notifier **last_link = link;
      while ((*last_link)->next) last_link = &(*last_link)->next;
      Notifier *last = *last_link;
      *last_link = nullptr;
      if (*link) {
        last->next = (*link)->next;
        **link = *last;
      }
      last->next = removed;
      removed = last;
    }
  });
  const HsaStatus status = removed ? kHsaSuccess : kHsaInvalidArgument;
  DeleteNotifiers(removed);
  return status;
}
