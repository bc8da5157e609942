// IntervalMap against an array.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/interval_map.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace sim {
namespace {

TEST(SimIntervalMap, AgreesWithAnArray) {
  constexpr uint64_t size = 40;
  std::mt19937 random(1);
  IntervalMap<int> map;
  std::vector<int> model(size);
  const auto randomRange = [&] {
    const uint64_t begin = random() % size;
    return std::pair(begin, begin + random() % (size - begin + 1));
  };
  for (int round = 1; round <= 2000; ++round) {
    const auto [begin, end] = randomRange();
    const int value = random() % 2 ? round : 0;
    if (value)
      map.assign(begin, end, value);
    else
      map.erase(begin, end);
    std::fill(model.data() + begin, model.data() + end, value);

    for (uint64_t address = 0; address < size; ++address) {
      const auto *entry = map.find(address);
      ASSERT_EQ(entry ? entry->value : 0, model[address]);
    }
    const auto [from, to] = randomRange();
    const std::vector<int> expected(model.data() + from, model.data() + to);
    std::vector<int> pieces;
    map.forEachPiece(from, to, [&](uint64_t low, uint64_t high, const int *in) {
      pieces.insert(pieces.end(), high - low, in ? *in : 0);
    });
    ASSERT_EQ(pieces, expected);
    ASSERT_EQ(map.overlaps(from, to), expected != std::vector<int>(to - from));
  }
}

} // namespace
} // namespace sim
