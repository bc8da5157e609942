// The simulator's own heap.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/private_heap.h"
#include "driver/system.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <thread>
#include <vector>

namespace sim {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

std::span<char> filled(size_t size, size_t alignment, char value) {
  void *block = heap::allocate(size, alignment);
  EXPECT_EQ(addressOf(block) % alignment, 0U);
  EXPECT_GE(heap::usableSize(block), size);
  std::memset(block, value, heap::usableSize(block));
  return {static_cast<char *>(block), heap::usableSize(block)};
}

void checkAndRelease(std::span<char> block, char value) {
  EXPECT_EQ(std::ranges::count(block, value), std::ssize(block));
  heap::release(block.data());
}

TEST(SimHeap, BlocksAreAlignedAndApart) {
  std::vector<std::span<char>> blocks;
  for (const size_t size : {size_t{0}, size_t{17}, pageSize, 3 * mebibyte})
    for (const size_t alignment : {size_t{1}, size_t{64}, pageSize})
      blocks.push_back(
          filled(size, alignment, static_cast<char>(blocks.size() + 1)));
  char value = 0;
  for (const std::span<char> block : blocks)
    checkAndRelease(block, ++value);
}

TEST(SimHeap, AFreedBlockIsUsedAgain) {
  void *block = heap::allocate(pageSize);
  heap::release(block);
  EXPECT_EQ(heap::allocate(pageSize), block);
}

TEST(SimHeap, AnImpossibleSizeFails) {
  EXPECT_EQ(heap::allocate(SIZE_MAX), nullptr);
}

TEST(SimHeap, KnowsItsOwnPages) {
  const uint64_t ours = addressOf(heap::allocate(1));
  const auto other = std::make_unique<char>();
  EXPECT_TRUE(heap::overlaps(ours, ours + 1));
  EXPECT_FALSE(heap::overlaps(pageStart(addressOf(other.get())),
                              wholePages(addressOf(other.get()) + 1)));
}

TEST(SimHeap, ThreadsNeverShareABlock) {
  constexpr int rounds = 20'000;
  std::vector<std::jthread> threads;
  for (char id = 1; id <= 4; ++id)
    threads.emplace_back([id] {
      for (int round = 0; round < rounds; ++round) {
        const std::span<char> first = filled(1, 1, id);
        const std::span<char> second = filled(1, 1, id);
        checkAndRelease(first, id);
        checkAndRelease(second, id);
      }
    });
}

} // namespace
} // namespace sim
