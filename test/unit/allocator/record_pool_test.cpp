// The range that records are carved from.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "fake_runtime.h"

namespace {

struct Record {
  char bytes[24];
};

// The leak scan asks about any word that it finds, and then reads the record.
TEST(RecordPool, OwnsOnlyItsRecords) {
  RecordPool<Record> pool{};
  EXPECT_FALSE(pool.Owns(nullptr));
  Record *last = nullptr;
  for (int count = 0; count < 30000; ++count) {
    last = pool.Allocate();
    last->bytes[sizeof last->bytes - 1] = 1;
  }
  EXPECT_TRUE(pool.Owns(last));
  EXPECT_FALSE(pool.Owns(last->bytes + 8));
  EXPECT_FALSE(pool.Owns(last + 1));
}

} // namespace
