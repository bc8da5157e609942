//===-- asan_thread_context.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the device checks know about the current thread.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_THREAD_CONTEXT_H
#define ASAN_THREAD_CONTEXT_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

class ScopedHipCall;
struct Finding;

// Zero when the thread starts.
struct ThreadContext {
  // How many tables the thread has locked.
  u32 locked_tables;

  // The application's HIP call that the thread is inside of.
  ScopedHipCall *hip_call;
  // The stream that hipConfigureCall named for the next hipLaunchByPtr.
  HipStream configured_stream;
  // The sequence number of the launch that is writing its packets, or 0.
  u64 launch_in_progress;
  // The thread and stack that set up the graph node which is being checked.
  ThreadAndStack graph_node_origin;

  // The block whose deallocation callbacks are running.
  uptr notifying_block;
  // The allocator that the program gave to hsa_amd_pointer_info.
  HsaListAllocator list_allocator;
  // Where HIP's hostcall listener waits, if this is its thread.
  uptr hostcall_listener_pc;

  // The finding that the thread is about to print.
  const Finding *finding;
  bool is_reporting_finding;  // Until that report has ended.
};

inline ThreadContext &ThisThread() {
  static THREADLOCAL ThreadContext context;
  return context;
}

}  // namespace __asan

#endif  // ASAN_THREAD_CONTEXT_H
