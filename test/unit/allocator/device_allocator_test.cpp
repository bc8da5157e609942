// The index, quarantine, history and statistics against a naive model.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "fake_runtime.h"

#include <algorithm>
#include <deque>
#include <random>
#include <vector>

namespace {

struct ModelBlock {
  uptr beg, size;

  uptr realSize() const { return RoundUpTo(size, Page) + 2 * Page; }
  bool holds(uptr address) const { return address - (beg - Page) < realSize(); }
  bool isLarge() const { return size >= DeviceHistory::kLargeBlockSize; }
};

using Blocks = std::deque<ModelBlock>;

const ModelBlock *holderOf(const Blocks &blocks, uptr address) {
  const auto found =
      std::find_if(blocks.rbegin(), blocks.rend(),
                   [&](auto &block) { return block.holds(address); });
  return found == blocks.rend() ? nullptr : &*found;
}

uptr realBytes(const Blocks &blocks) {
  uptr bytes = 0;
  for (const ModelBlock &block : blocks)
    bytes += block.realSize();
  return bytes;
}

struct Model {
  uptr limit;
  Blocks live, quarantine, history;
  uptr binned = 0; // So many of the oldest may leave in any order.
  std::deque<uptr> released;

  void remember(const ModelBlock &block) {
    history.push_back(block);
    const auto isAlike = [&](auto &other) {
      return other.isLarge() == block.isLarge();
    };
    if (std::ranges::count_if(history, isAlike) >
        sptr{DeviceHistory::kRingSize})
      history.erase(std::ranges::find_if(history, isAlike));
  }

  Blocks::iterator endOfOldest() {
    return quarantine.begin() + std::max<uptr>(binned, !quarantine.empty());
  }

  void leaveQuarantine(const Blocks::iterator &block) {
    quarantine.erase(block);
    binned -= binned != 0;
  }

  void shrinkQuarantineTo(uptr bytes) {
    for (; realBytes(quarantine) > bytes; released.pop_front()) {
      ASSERT_FALSE(released.empty());
      const auto block =
          std::find_if(quarantine.begin(), endOfOldest(),
                       [&](auto &old) { return old.holds(released.front()); });
      ASSERT_TRUE(block != endOfOldest());
      remember(*block);
      leaveQuarantine(block);
    }
    released.clear();
  }

  void fillBins() {
    while (FakeRuntime::interchangeable && binned < quarantine.size() &&
           !quarantine[binned].isLarge() &&
           realBytes({quarantine.begin() + binned + 1, quarantine.end()}) >=
               limit - limit / 16)
      ++binned;
  }

  // The block that a request of this size must get, or 0 for a new one.
  uptr takeReusable(uptr size) {
    const bool isFull =
        realBytes(quarantine) + ModelBlock{0, size}.realSize() > limit;
    const auto end = binned || isFull ? endOfOldest() : quarantine.begin();
    const auto block = std::find_if(
        quarantine.begin(), end, [&](auto &old) { return old.size == size; });
    if (!FakeRuntime::interchangeable || block == end)
      return 0;
    const uptr beg = block->beg;
    leaveQuarantine(block);
    return beg;
  }

  DeviceFreeVerdict release(uptr address) {
    if (const ModelBlock *freed = holderOf(quarantine, address))
      return freed->beg == address ? DeviceFreeVerdict::kAlreadyFreed
                                   : DeviceFreeVerdict::kInterior;
    const ModelBlock *found = holderOf(live, address);
    if (!found || found->beg != address)
      return found ? DeviceFreeVerdict::kInterior : DeviceFreeVerdict::kUnknown;
    const ModelBlock block = *found;
    std::erase_if(live, [&](auto &other) { return other.beg == address; });
    if (block.realSize() > limit) {
      remember(block);
    } else {
      quarantine.push_back(block);
      fillBins();
    }
    shrinkQuarantineTo(limit);
    return DeviceFreeVerdict::kClaimed;
  }
};

class AgainstModel
    : public AllocatorTest,
      public testing::WithParamInterface<std::tuple<uptr, bool>> {
protected:
  void step() {
    constexpr uptr Sizes[] = {1, 1, 1, Page, Page + 1, 1 << 20, 9 << 20};
    const unsigned choice = random() % 1000;
    if (choice == 0) {
      allocator.Drain();
      model.shrinkQuarantineTo(0);
    } else if (choice < 50) {
      const uptr address = anyAddress();
      releaseInBoth(address);
    } else if (random() % 100 >= model.live.size()) {
      const uptr size = Sizes[random() % std::size(Sizes)];
      const uptr reusable = model.takeReusable(size);
      model.live.push_back({allocate(size), size});
      ASSERT_TRUE(!reusable || reusable == model.live.back().beg);
    } else {
      releaseInBoth(model.live[random() % model.live.size()].beg);
    }
  }

  void releaseInBoth(uptr address) {
    const DeviceFreeVerdict verdict = release(address);
    ASSERT_EQ(verdict, model.release(address));
  }

  // At or beside an edge of a block that is or was.
  uptr anyAddress() {
    const Blocks *lists[] = {&model.live, &model.quarantine, &model.history};
    const Blocks &list = *lists[random() % 3];
    if (list.empty())
      return FakeRuntime::Base - 1;
    const ModelBlock &block = list[random() % list.size()];
    const uptr edges[] = {block.beg - Page, block.beg, block.beg + block.size,
                          block.beg - Page + block.realSize()};
    return edges[random() % 4] - random() % 2;
  }

  void compareLookups(uptr address) {
    const ModelBlock *freed = holderOf(model.quarantine, address);
    const ModelBlock *expected = freed ? freed : holderOf(model.live, address);
    DeviceBlock found = {};
    ASSERT_EQ(allocator.Find(address, &found), expected != nullptr);
    if (expected) {
      ASSERT_EQ(found.state,
                freed ? DeviceBlock::kQuarantined : DeviceBlock::kLive);
      ASSERT_FALSE(allocator.FindFormer(address, &found));
    } else {
      expected = holderOf(model.history, address);
      ASSERT_EQ(allocator.FindFormer(address, &found), expected != nullptr);
    }
    if (expected)
      ASSERT_EQ(std::pair(found.beg, found.size),
                std::pair(expected->beg, expected->size));
  }

  void compareTotals() {
    ASSERT_EQ(counts().live.blocks, model.live.size());
    ASSERT_EQ(counts().padded_live_bytes, realBytes(model.live));
    ASSERT_EQ(counts().quarantined.bytes, realBytes(model.quarantine));
    ASSERT_EQ(FakeRuntime::allocations.size(),
              model.live.size() + model.quarantine.size());
    ASSERT_EQ(static_cast<uptr>(CountingObserver::coveredBytes),
              realBytes(model.live) + realBytes(model.quarantine));
  }

  std::mt19937 random{1};
  Model model{std::get<0>(GetParam()), {}, {}, {}, 0, {}};
};

TEST_P(AgainstModel, AgreesAfterEveryStep) {
  allocator.SetQuarantineLimit(model.limit);
  FakeRuntime::interchangeable = std::get<1>(GetParam());
  FakeRuntime::released = &model.released;
  for (int i = 0; i < steps(10000) && !HasFailure(); ++i) {
    step();
    compareLookups(anyAddress());
    compareTotals();
  }
  EXPECT_EQ(model.history.size(), 2 * DeviceHistory::kRingSize);
}

INSTANTIATE_TEST_SUITE_P(
    Quarantines, AgainstModel,
    testing::Combine(testing::Values(0, 30 * Page, 8 << 20), testing::Bool()));

TEST_F(AllocatorTest, DrainsThenDropsRedzonesThenFails) {
  FakeRuntime::reset(10 * Page);
  allocator.SetQuarantineLimit(100 * Page);
  release(allocate(Page));
  const uptr padded = allocate(8 * Page);
  EXPECT_EQ(padded, FakeRuntime::Base + Page);
  release(padded);
  EXPECT_EQ(allocate(10 * Page), FakeRuntime::Base);
  EXPECT_EQ(allocate(1), 0U);
  EXPECT_EQ(allocate(~uptr{0} - Page), 0U);
}

TEST_F(AllocatorTest, LeavesHalfOfTheFreeRoomToTheRuntime) {
  FakeRuntime::knownCapacity = 100 * Page;
  allocator.SetQuarantineLimit(1000 * Page);
  allocate(38 * Page);
  for (int i = 0; i < 100; ++i)
    release(allocate(Page));
  EXPECT_EQ(counts().quarantined.bytes, 30 * Page);
}

TEST_F(AllocatorTest, NeverReusesABlockThatOthersMayKnow) {
  FakeRuntime::interchangeable = true;
  allocator.SetQuarantineLimit(3 * Page);
  for (const u8 flag : {DeviceBlock::kExported, DeviceBlock::kAltered}) {
    allocator.Drain();
    const uptr block = allocate(1);
    allocator.AddFlags(block, flag);
    release(block);
    EXPECT_NE(allocate(1), block);
  }
}

TEST_F(AllocatorTest, ReusesMixedSizesOnlyFromTheOldestSixteenth) {
  constexpr uptr Limit = 8000 * Page, Steps = 20000;
  FakeRuntime::interchangeable = true;
  allocator.SetQuarantineLimit(Limit);
  std::minstd_rand random(1);
  std::map<uptr, uptr> freedAt;
  uptr freedBytes = 0, reuses = 0;
  for (uptr step = 0; step < Steps; ++step) {
    const uptr size = (1 + random() % 8) * Page;
    const uptr quarantined = counts().quarantined.blocks;
    const uptr block = allocate(size);
    if (counts().quarantined.blocks < quarantined) {
      ++reuses;
      ASSERT_GE(freedBytes - freedAt.at(block), Limit - Limit / 16);
    }
    release(block);
    freedAt[block] = freedBytes += size + 2 * Page;
    ASSERT_LE(counts().quarantined.bytes, Limit);
  }
  EXPECT_GT(reuses, Steps * 3 / 4);
  allocator.Drain();
  EXPECT_EQ(CountingObserver::coveredBytes, 0U);
}

TEST_F(AllocatorTest, TrustsNoHintWhoseRecordIsFreeOrReused) {
  allocate(1); // An empty allocator would not look at all.
  const uptr first = allocate(1), second = allocate(1);
  DeviceBlock found = {};
  ASSERT_TRUE(allocator.Find(second, &found));
  release(first);
  release(second);
  EXPECT_FALSE(allocator.Find(second, &found));
  // The new block has the record of the second, but not its addresses.
  ASSERT_NE(allocate(1), second);
  EXPECT_FALSE(allocator.Find(second, &found));
}

TEST_F(AllocatorTest, KeepsOrphansUntilTheirAddressesComeBack) {
  allocator.SetQuarantineLimit(100 * Page);
  const uptr orphan = allocate(1);
  release(allocate(1));
  allocator.EndLifetime([](DeviceBlock &) {});
  EXPECT_EQ(FakeRuntime::allocations.size(), 2U);
  EXPECT_EQ(CountingObserver::coveredBytes, 0);
  EXPECT_EQ(counts().live.blocks + counts().quarantined.blocks, 0U);
  EXPECT_EQ(release(orphan), DeviceFreeVerdict::kOrphaned);

  FakeRuntime::reset();
  EXPECT_EQ(allocate(2), orphan);
  EXPECT_EQ(release(orphan), DeviceFreeVerdict::kClaimed);
}

} // namespace
