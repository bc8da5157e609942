// The block index against std::map.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "fake_runtime.h"

#include <random>
#include <vector>

namespace {

// The records are never read, so a key can stand for its own.
char *recordOf(uptr key) { return reinterpret_cast<char *>(key); }

TEST(AddressMap, AgreesWithAnOrderedMapWhileItGrowsAndShrinks) {
  std::mt19937 random(1);
  AddressMap<char> index{};
  std::map<uptr, char *> model;
  constexpr int Phase = 50000;
  for (int step = 0; step < steps(4 * Phase); ++step) {
    const uptr key = 1 + random() % 100000;
    const bool grows = step / Phase % 2 == 0;
    if (random() % 8 < (grows ? 7U : 1U)) {
      if (model.emplace(key, recordOf(key)).second)
        index.Insert(key, recordOf(key));
    } else if (const auto next = model.lower_bound(key); next != model.end()) {
      index.Erase(next->first);
      model.erase(next);
    }
    const uptr probe = random() % 100002;
    const auto above = model.upper_bound(probe);
    ASSERT_EQ(static_cast<void *>(index.Floor(probe)),
              above == model.begin() ? nullptr : std::prev(above)->second);
  }
  // This probe is also the value of the unused keys.
  index.Insert(100001, recordOf(100001));
  model.emplace(100001, recordOf(100001));
  EXPECT_EQ(static_cast<void *>(index.Floor(~uptr{0})), recordOf(100001));
  auto expected = model.begin();
  index.ForEach([&](void *record) { ASSERT_EQ(record, (expected++)->second); });
  EXPECT_EQ(expected, model.end());
}

TEST(AddressMap, KeepsRecordsAndIndexWithin128BytesABlock) {
  constexpr uptr Count = 100000;
  for (const bool descending : {false, true}) {
    AddressMap<char> index{};
    for (uptr i = 1; i <= Count; ++i)
      index.Insert(descending ? Count + 1 - i : i, recordOf(i));
    EXPECT_LE(sizeof(DeviceBlock) + index.MemoryUsage() / Count, 128U);
  }
}

} // namespace
