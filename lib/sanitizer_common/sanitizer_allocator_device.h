//===-- sanitizer_allocator_device.h ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The tier of CombinedAllocator that gets its memory from a device runtime.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_ALLOCATOR_DEVICE_H
#define SANITIZER_ALLOCATOR_DEVICE_H

#include "sanitizer_common/sanitizer_device_registry.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __sanitizer {

// What a free found at its pointer.
enum class DeviceFreeVerdict {
  kClaimed,       // A live block starts there; FinishFree() must follow.
  kUnknown,       // Not memory that this allocator handed out.
  kInterior,      // Inside or next to a block.
  kAlreadyFreed,  // A freed block starts there.
  kOrphaned,      // A block of an earlier lifetime starts there.
};

// Pads requests with redzones, and holds freed blocks in a quarantine before it
// gives them back to the runtime. Observer has the functions that
// DeviceRegistry needs, and two more. CanTrack(block) returns false for
// addresses that the tool cannot cover. OnReleasing(block) runs without the
// lock for a block with the flag kWatched, and returns whether its memory may
// be given back. Backend has:
//   Status, kSuccess, kOutOfMemory
//   void *Allocate(source, size, Status *)
//   void Deallocate(void *)
//   bool IsInterchangeable(source)  May a freed block stand in for a new one?
//   uptr Capacity(device)           The size of its memory; 0 if unknown.
//   ScopedUse                       Holds off the runtime's shutdown.
//   bool MayRelease()               Is this process allowed to free?
//   void PrintState()
// Thread-safe and re-entrant. One lock guards the registry; it is held while
// the observer runs, and never while the back end does. Usable when
// zero-initialized.
template <class Backend, class Observer>
class DeviceAllocator {
 public:
  // Defers signals during a call of the host's tiers. GPU runtimes allocate so
  // often that a signal handler which calls exit would otherwise be likely to
  // deadlock on those tiers' locks in the leak check.
  using HostTierCall = ScopedSignalDeferral;

  using Registry = DeviceRegistry<Observer>;
  using Status = typename Backend::Status;

  // Each device has a quarantine of this size. Zero turns them off. Takes
  // effect at the next free or drain.
  void SetQuarantineLimit(uptr bytes) {
    const DeferringLock lock(&mutex_);
    quarantine_limit_ = bytes;
  }

  // `request` is a block without an address. Returns the program's pointer.
  void *Allocate(DeviceBlock request, Status *status) {
    const typename Backend::ScopedUse use;
    if (void *reused = ReuseQuarantined(request)) {
      *status = Backend::kSuccess;
      return reused;
    }
    const bool fits = request.size + request.Padding() > request.size;
    if (fits) {
      if (void *padded = AllocateFromBackend(request, status))
        return padded;
    }
    // Try again without redzones. This gets the block if the program would have
    // got it without us, and otherwise the status that it would have seen.
    const bool lost_redzones = request.Padding() != 0;
    request.DropRedzones();
    void *bare = AllocateFromBackend(request, status);
    if (bare && lost_redzones)
      WarnOfBareBlock(request.size);
    return bare;
  }

  void WarnOfBareBlock(uptr size) {
    if (!atomic_exchange(&warned_of_bare_block_, 1, memory_order_relaxed))
      Report(
          "WARNING: %s: no room for redzones around a device block of %zu "
          "bytes; overflows of such blocks may go unnoticed\n",
          SanitizerToolName, size);
  }

  // Runs `allocate`, which returns a status, and repeats it after giving back
  // the device's quarantine if memory has run out.
  template <class Attempt>
  Status RetryWithoutQuarantine(DeviceId device, Attempt allocate) {
    for (uptr retries = 0;; retries++) {
      const uptr finished_before = atomic_load_relaxed(&finished_releases_);
      const Status status = allocate();
      if (LIKELY(status != Backend::kOutOfMemory))
        return status;
      if (device == kUnknownDevice)
        Drain();
      else
        Drain(device);
      // Other threads may be giving memory back at this moment.
      const uptr finished = atomic_load_relaxed(&finished_releases_);
      const bool pending = atomic_load_relaxed(&started_releases_) != finished;
      if (finished == finished_before && !pending)
        return status;
      if (retries == kMaxRetries) {
        VReport(1, "%s: gave up waiting for other threads' device frees\n",
                SanitizerToolName);
        return status;
      }
      if (finished == finished_before)
        SleepForMillis(1);
    }
  }

  // Tracks a mapping that the runtime has made for the program.
  void Adopt(DeviceBlock mapping) {
    mapping.flags |= DeviceBlock::kAdopted;
    if (!Observer::CanTrack(mapping))
      return;
    const DeferringLock lock(&mutex_);
    registry_.AddLive(mapping);
  }

  // Claims the block at `ptr` for a free. Unless the verdict is kUnknown,
  // `found` gets a copy of the block as it was. If the free is valid,
  // `on_claim` runs under the lock, and may write the block's header.
  template <class OnClaim>
  DeviceFreeVerdict BeginFree(uptr ptr, DeviceBlock *found, OnClaim on_claim) {
    const DeferringLock lock(&mutex_);
    DeviceBlock *block = registry_.Find(ptr);
    if (!block || block->IsAdopted())
      return DeviceFreeVerdict::kUnknown;
    *found = *block;
    if (block->state == DeviceBlock::kOrphaned)
      return ptr == block->beg ? DeviceFreeVerdict::kOrphaned
                               : DeviceFreeVerdict::kUnknown;
    if (ptr != block->beg)
      return DeviceFreeVerdict::kInterior;
    if (!block->IsAllocated())
      return DeviceFreeVerdict::kAlreadyFreed;
    registry_.Move(block, DeviceBlock::kBeingFreed);
    on_claim(*block);
    return DeviceFreeVerdict::kClaimed;
  }

  // Quarantines or releases a block in the state kBeingFreed, which may also be
  // an adopted block.
  void FinishFree(uptr ptr) {
    const typename Backend::ScopedUse use;
    mutex_.Lock();
    DeviceBlock *block = registry_.Find(ptr);
    if (!block || block->state != DeviceBlock::kBeingFreed) {
      mutex_.Unlock();  // The runtime has shut down meanwhile.
      return;
    }
    if (block->RealSize() > quarantine_limit_) {
      ReleaseAndRelock(block);
    } else {
      registry_.Quarantine(block);
      const DeviceId device = block->source.device;
      registry_.quarantine(device).FillBins(
          DeviceQuarantine::KeptBytes(quarantine_limit_), IsReusable);
      TrimQuarantine(device, /*wanted=*/0);
    }
    mutex_.Unlock();
  }

  // These give quarantined blocks back to the runtime.
  void Drain() {
    for (uptr device = 0; device < kDeviceIdCount; device++) Drain(device);
  }

  void Drain(DeviceId device) {
    if (registry_.IsEmpty())
      return;
    const typename Backend::ScopedUse use;
    if (!Backend::MayRelease())
      return;
    mutex_.Lock();
    // Release only as much as is there now, so that other threads' frees cannot
    // keep this loop running for ever.
    uptr left = registry_.QuarantinedBytes(device);
    while (left && registry_.OldestQuarantined(device)) {
      left -= Min(left, registry_.OldestQuarantined(device)->RealSize());
      ReleaseAndRelock(registry_.OldestQuarantined(device));
    }
    mutex_.Unlock();
  }

  // Gives back the quarantined blocks in [beg, end) that have `flag`.
  void Drain(uptr beg, uptr end, DeviceBlock::Flag flag) {
    const typename Backend::ScopedUse use;
    if (!Backend::MayRelease())
      return;
    mutex_.Lock();
    while (DeviceBlock *block = registry_.FindLast(beg, end)) {
      end = block->RealBeg();
      if (block->state == DeviceBlock::kQuarantined && (block->flags & flag))
        ReleaseAndRelock(block);
    }
    mutex_.Unlock();
  }

  // Called when the runtime's memory is gone, so nothing is given back to it.
  // Allocated blocks are passed to `on_orphan`, and stay in the registry as
  // orphans.
  template <class OnOrphan>
  void EndLifetime(OnOrphan on_orphan) {
    const DeferringLock lock(&mutex_);
    lifetime_++;
    for (uptr device = 0; device < kDeviceIdCount; device++)
      while (DeviceBlock *block = registry_.OldestQuarantined(device))
        registry_.Remove(block);
    InternalMmapVector<DeviceBlock *> being_freed;
    registry_.ForEach([&](DeviceBlock *block) {
      if (block->state == DeviceBlock::kBeingFreed) {
        being_freed.push_back(block);
      } else if (block->IsAllocated()) {
        on_orphan(*block);
        registry_.Orphan(block);
      }
    });
    for (DeviceBlock *block : being_freed) registry_.Remove(block);
  }

  // Copies the block of the current lifetime that holds `addr`, redzones
  // included.
  bool Find(uptr addr, DeviceBlock *found) const {
    if (registry_.IsEmpty())
      return false;
    const DeferringLock lock(&mutex_);
    const DeviceBlock *block = FindCurrent(addr);
    if (block)
      *found = *block;
    return block;
  }

  // Copies the orphan that holds `addr`, or else the newest block in the
  // history that held it. Fails if a current block holds the address.
  bool FindFormer(uptr addr, DeviceBlock *found) {
    const DeferringLock lock(&mutex_);
    const DeviceBlock *block = registry_.Find(addr);
    if (block && block->state != DeviceBlock::kOrphaned)
      return false;
    if (!block)
      block = registry_.history().Find(addr);
    if (block)
      *found = *block;
    return block;
  }

  // Sets `flags` on each block that overlaps [beg, end).
  void AddFlags(uptr beg, uptr end, u8 flags) {
    if (registry_.IsEmpty())
      return;
    const DeferringLock lock(&mutex_);
    while (DeviceBlock *block = registry_.FindLast(beg, end)) {
      block->flags |= flags;
      end = block->RealBeg();
    }
  }
  void AddFlags(uptr addr, u8 flags) { AddFlags(addr, addr + 1, flags); }

  // Runs `visit` on every block, under the lock. `visit` must not call the GPU
  // runtime or the program.
  template <class Visitor>
  void ForEach(Visitor visit) const {
    const DeferringLock lock(&mutex_);
    registry_.ForEach([&](const DeviceBlock *block) { visit(*block); });
  }

  DeviceStats::Counts Counts(DeviceId device) const {
    const DeferringLock lock(&mutex_);
    return registry_.stats().Get(device);
  }

  // Runs `use` on the registry under the lock, so that the tool can change the
  // states of blocks. `use` must not call the GPU runtime or the program.
  template <class Use>
  auto WithRegistry(Use use) {
    const DeferringLock lock(&mutex_);
    return use(registry_);
  }

  // Like WithRegistry(), but the registry is read-only. This is for the tool's
  // own data that the lock guards.
  template <class Use>
  auto WithLock(Use use) const {
    const DeferringLock lock(&mutex_);
    return use(registry_);
  }

  // For the holder of ForceLock().
  const Registry &LockedRegistry() const { return registry_; }

  // What follows is the interface of a CombinedAllocator tier. The CPU may be
  // unable to access a block's memory, so a block's "begin" is the address of
  // its record, which holds the tool's header.
  bool IsRecord(const void *p) const { return registry_.IsRecord(p); }

  void *GetBlockBegin(const void *p) const {
    if (LIKELY(registry_.IsEmpty()))
      return nullptr;
    const DeferringLock lock(&mutex_);
    return FindCurrent(reinterpret_cast<uptr>(p));
  }

  // Like ForEachChunk(), this includes orphans: they can be leaks.
  void *GetBlockBeginFastLocked(const void *p) const {
    if (IsRecord(p))
      return const_cast<void *>(p);
    return registry_.Find(reinterpret_cast<uptr>(p));
  }

  template <class Callback>
  void ForEachChunk(Callback callback, void *arg) {
    registry_.ForEach([&](DeviceBlock *block) {
      callback(reinterpret_cast<uptr>(block), arg);
    });
  }

  void ForceReleaseToOS() { Drain(); }

  void PrintStats() {
    Backend::PrintState();
    for (uptr device = 0; device < kDeviceIdCount; device++) {
      const DeviceStats::Counts counts = Counts(device);
      if (counts.peak.blocks)
        DeviceStats::Print(device, counts);
    }
  }

  void ForceLock() SANITIZER_ACQUIRE(mutex_) { mutex_.Lock(); }
  void ForceUnlock() SANITIZER_RELEASE(mutex_) { mutex_.Unlock(); }

 private:
  static constexpr uptr kMaxRetries = 1000;

  DeviceBlock *FindCurrent(uptr addr) const {
    DeviceBlock *block = registry_.Find(addr);
    return block && block->state != DeviceBlock::kOrphaned ? block : nullptr;
  }

  // Whether the quarantine takes more than half of the memory that the device's
  // live blocks and `wanted` leave. The runtime's own allocations need room
  // too, and we cannot retry those.
  bool IsCrowded(DeviceId device, uptr wanted) const {
    const DeviceStats::Counts &counts = registry_.stats().Get(device);
    const uptr capacity = Backend::Capacity(device);
    return capacity && counts.quarantined.blocks && wanted <= capacity &&
           counts.padded_live_bytes + wanted + 2 * counts.quarantined.bytes >
               capacity;
  }

  void TrimQuarantine(DeviceId device, uptr wanted) SANITIZER_REQUIRES(mutex_) {
    while (registry_.QuarantinedBytes(device) > quarantine_limit_ ||
           IsCrowded(device, wanted))
      ReleaseAndRelock(registry_.OldestQuarantined(device));
  }

  static bool IsReusable(const DeviceBlock &block) {
    return Backend::IsInterchangeable(block.source) && !block.guards &&
           !(block.flags & (DeviceBlock::kExported | DeviceBlock::kAltered |
                            DeviceBlock::kWatched));
  }

  static bool CanServe(const DeviceBlock *old, const DeviceBlock &request) {
    return old && IsReusable(*old) && old->source == request.source &&
           old->left_redzone == request.left_redzone &&
           old->size + old->right_redzone ==
               request.size + request.right_redzone;
  }

  // Serves the request with a quarantined block, which saves a free and an
  // allocation in the runtime. If the bins have none, the oldest block is
  // tried, provided that freeing the new block would push it out of the
  // quarantine, and that at least half a quarantine has been freed after it.
  void *ReuseQuarantined(const DeviceBlock &request) {
    if (!IsReusable(request))
      return nullptr;
    const DeferringLock lock(&mutex_);
    DeviceQuarantine &quarantine = registry_.quarantine(request.source.device);
    DeviceBlock *old = quarantine.FindInBins(request);
    if (!old && quarantine.bytes() + request.RealSize() > quarantine_limit_)
      old = quarantine.Oldest();
    if (!CanServe(old, request) ||
        quarantine.bytes() - old->RealSize() < quarantine_limit_ / 2)
      return nullptr;
    registry_.Revive(old, request);
    return reinterpret_cast<void *>(old->beg);
  }

  // Gets the memory and the guard pages of `*block`, and sets its address.
  // Returns the runtime's pointer, or null.
  void *Place(DeviceBlock *block, Status *status) {
    const DeviceBlock request = *block;
    // Another mapping may take a guard's address before we have reserved it.
    for (uptr attempts = 3;; *block = request) {
      void *real = nullptr;
      RetryWithoutQuarantine(request.source.device, [&] {
        real = Backend::Allocate(
            request.source, request.size + request.MemoryPadding(), status);
        return *status;
      });
      block->beg = reinterpret_cast<uptr>(real) + request.MemoryOffset();
      if (!real || !request.guards || ReserveGuardPages(block))
        return real;
      if (!--attempts) {
        WarnOfBareBlock(request.size);
        return real;
      }
      ReleaseGuardPages(*block);
      Backend::Deallocate(real);
    }
  }

  void *AllocateFromBackend(DeviceBlock block, Status *status) {
    mutex_.Lock();
    const uptr lifetime = lifetime_;
    TrimQuarantine(block.source.device, block.size + block.Padding());
    mutex_.Unlock();
    void *real = Place(&block, status);
    if (!real)
      return nullptr;
    const DeferringLock lock(&mutex_);
    if (UNLIKELY(lifetime != lifetime_ || !Observer::CanTrack(block))) {
      ReleaseGuardPages(block);
      return real;  // Untracked, so its free goes straight to the runtime.
    }
    return reinterpret_cast<void *>(registry_.AddLive(block)->beg);
  }

  // The block leaves the registry first: the moment the runtime has it back,
  // another thread may be given its addresses.
  void ReleaseAndRelock(DeviceBlock *block) SANITIZER_REQUIRES(mutex_) {
    const DeviceBlock released = registry_.Remove(block);
    if (released.IsAdopted())
      return;
    atomic_fetch_add(&started_releases_, 1, memory_order_relaxed);
    mutex_.Unlock();
    if (!(released.flags & DeviceBlock::kWatched) ||
        Observer::OnReleasing(released))
      Backend::Deallocate(reinterpret_cast<void *>(released.MemoryBeg()));
    atomic_fetch_add(&finished_releases_, 1, memory_order_relaxed);
    mutex_.Lock();
  }

  mutable DeferringSpinMutex mutex_;
  uptr quarantine_limit_;
  uptr lifetime_;
  atomic_uintptr_t started_releases_;
  atomic_uintptr_t finished_releases_;
  atomic_uint8_t warned_of_bare_block_;
  Registry registry_;
};

}  // namespace __sanitizer

#endif  // SANITIZER_ALLOCATOR_DEVICE_H
