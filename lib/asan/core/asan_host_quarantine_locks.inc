//===-- asan_host_quarantine_locks.inc --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Part of asan_allocator.cpp: takes the host quarantine's locks around fork.
// Stock ASan does not, so a child would hang in free if another thread, such as
// one of ROCm's, held one of them.
//
//===----------------------------------------------------------------------===//

#if SANITIZER_AMDGPU

void LockHostQuarantine() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  instance.fallback_mutex.Lock();
  instance.quarantine.recycle_mutex().Lock();
  instance.quarantine.cache_mutex().Lock();
}

void UnlockHostQuarantine() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  instance.quarantine.cache_mutex().Unlock();
  instance.quarantine.recycle_mutex().Unlock();
  instance.fallback_mutex.Unlock();
}

#endif  // SANITIZER_AMDGPU
