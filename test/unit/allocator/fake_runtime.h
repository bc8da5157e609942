// A back end that hands out addresses with no memory behind them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "sanitizer_common/sanitizer_allocator_device.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

using namespace __sanitizer;

constexpr uptr Page = 4096;

// How many steps a seeded test takes; `scripts/test --long` asks for more.
inline int steps(int usual) {
  return std::getenv("AMDGPU_ASAN_LONG_TESTS") ? 100 * usual : usual;
}

// First fit, so that addresses come back soon.
struct FakeRuntime {
  enum Status { kSuccess, kOutOfMemory };
  struct ScopedUse {
    ScopedUse() {} // Not trivial, or it would be an unused variable.
  };

  static constexpr uptr Base = uptr{1} << 32;
  static inline std::mutex mutex;
  static inline std::map<uptr, uptr> allocations;
  static inline uptr room, knownCapacity;
  static inline bool interchangeable;
  static inline std::deque<uptr> *released; // Gets their addresses, if set.

  static void reset(uptr bytes = uptr{1} << 40) {
    allocations.clear();
    room = bytes;
    knownCapacity = 0;
    interchangeable = false;
    released = nullptr;
  }

  static void *Allocate(const DeviceSource &, uptr size, Status *status) {
    const std::lock_guard lock(mutex);
    *status = size > room ? kOutOfMemory : kSuccess;
    if (size > room)
      return nullptr;
    size = RoundUpTo(size, Page);
    uptr address = Base;
    for (const auto &[begin, length] : allocations) {
      if (begin - address >= size)
        break;
      address = begin + length;
    }
    allocations[address] = size;
    room -= size;
    return reinterpret_cast<void *>(address);
  }

  static void Deallocate(void *pointer) {
    const std::lock_guard lock(mutex);
    const auto found = allocations.find(reinterpret_cast<uptr>(pointer));
    ASSERT_NE(found, allocations.end());
    room += found->second;
    if (released)
      released->push_back(found->first);
    allocations.erase(found);
  }

  static bool IsInterchangeable(const DeviceSource &) {
    return interchangeable;
  }
  static uptr Capacity(DeviceId) { return knownCapacity; }
  static bool MayRelease() { return true; }
  static void PrintState() {}
};

// Its count is guarded by the allocator's lock alone, as the shadow is.
struct CountingObserver {
  static inline sptr coveredBytes;

  static bool CanTrack(const DeviceBlock &) { return true; }
  static void OnLive(const DeviceBlock &block) {
    coveredBytes += block.RealSize();
  }
  static void OnFreed(const DeviceBlock &) {}
  static void OnQuarantined(const DeviceBlock &) {}
  static void OnGone(const DeviceBlock &block) {
    coveredBytes -= block.RealSize();
  }
  static bool OnReleasing(const DeviceBlock &) { return true; }
};

class AllocatorTest : public testing::Test {
protected:
  using Allocator = DeviceAllocator<FakeRuntime, CountingObserver>;

  AllocatorTest() {
    FakeRuntime::reset();
    CountingObserver::coveredBytes = 0;
  }

  uptr allocate(uptr size, DeviceId device = 0) {
    DeviceBlock request = {};
    request.size = size;
    request.source = {device, 0, 0, device, false};
    request.left_redzone = request.right_redzone = Page;
    FakeRuntime::Status status;
    void *block = allocator.Allocate(request, &status);
    EXPECT_EQ(!block, status != FakeRuntime::kSuccess);
    return reinterpret_cast<uptr>(block);
  }

  DeviceFreeVerdict release(uptr address) {
    DeviceBlock found;
    const DeviceFreeVerdict verdict =
        allocator.BeginFree(address, &found, [](DeviceBlock &) {});
    if (verdict == DeviceFreeVerdict::kClaimed)
      allocator.FinishFree(address);
    return verdict;
  }

  DeviceStats::Counts counts(DeviceId device = 0) {
    return allocator.Counts(device);
  }

  Allocator allocator{};
};
