// The allocator from many threads, under ThreadSanitizer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The runtime's own slow path is not instrumented, so taking the lock there
// would go unseen.
#define LockSlow LockSlowInstrumented

#include "../../Inputs/on_threads.h"
#include "fake_runtime.h"

#include <random>

void StaticSpinMutex::LockSlow() {
  while (!TryLock())
    std::this_thread::yield();
}

namespace {

TEST_F(AllocatorTest, HasNoRaceBetweenAllocationsLookupsAndDrains) {
  FakeRuntime::interchangeable = true;
  FakeRuntime::knownCapacity = 400 * Page;
  allocator.SetQuarantineLimit(100 * Page);
  GetPageSizeCached();
  onThreads(8, [&](int thread) {
    std::mt19937 random(thread);
    for (int step = 0; step < steps(3000); ++step) {
      const uptr size = 1 + random() % 2 * Page;
      const uptr block = allocate(size, thread % 2);
      DeviceBlock found;
      ASSERT_TRUE(allocator.Find(block + size - 1, &found));
      ASSERT_EQ(std::pair(found.beg, found.size), std::pair(block, size));
      ASSERT_TRUE(allocator.IsRecord(
          allocator.GetBlockBegin(reinterpret_cast<void *>(block))));
      allocator.FindFormer(block + 9 * Page, &found);
      if (step % 7 == 0)
        allocator.AddFlags(block, DeviceBlock::kAltered);
      ASSERT_EQ(release(block), DeviceFreeVerdict::kClaimed);
      if (step % 500 == thread)
        allocator.Drain();
    }
  });
  allocator.Drain();
  EXPECT_TRUE(FakeRuntime::allocations.empty());
  EXPECT_EQ(CountingObserver::coveredBytes, 0);
}

TEST_F(AllocatorTest, LetsOneOfManyRacingFreesWin) {
  allocator.SetQuarantineLimit(1 << 30);
  for (int round = 0; round < steps(20); ++round) {
    const uptr block = allocate(1);
    std::atomic<int> winners{0};
    onThreads(4, [&](int) {
      winners += release(block) == DeviceFreeVerdict::kClaimed;
    });
    EXPECT_EQ(winners, 1);
  }
}

} // namespace
