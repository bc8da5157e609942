// The rules by which no wake-up is lost.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/events.h"
#include "driver/system.h"

#include <gtest/gtest.h>

namespace sim {
namespace {

struct SimEvents : testing::Test {
  SimEvents() { events.setPage(page); }

  uint32_t create() { return events.create(KFD_IOC_EVENT_SIGNAL, true); }
  bool poll(kfd::EventData &data) { return events.wait({&data, 1}, true, 0); }
  bool poll(uint32_t id) {
    kfd::EventData data = {};
    data.id = id;
    return poll(data);
  }

  std::array<uint64_t, 4> page{};
  Events events;
};

TEST_F(SimEvents, AnEventStaysSetUntilOneWaitTakesIt) {
  const uint32_t id = create();
  EXPECT_FALSE(poll(id));
  events.set(id);
  EXPECT_TRUE(poll(id));
  EXPECT_FALSE(poll(id));
}

TEST_F(SimEvents, TheAgeShowsWhatAnotherWaiterTook) {
  kfd::EventData data = {};
  data.id = create();
  data.lastAge = 1;
  events.set(data.id);
  EXPECT_TRUE(poll(data.id));
  EXPECT_TRUE(poll(data));
  EXPECT_FALSE(poll(data));
}

TEST_F(SimEvents, AnInterruptSetsThoseWhoseMailboxWasWritten) {
  const uint32_t quiet = create();
  const uint32_t written = create();
  page.at(written) = written;
  events.interrupt();
  EXPECT_FALSE(poll(quiet));
  EXPECT_TRUE(poll(written));
  events.interrupt();
  EXPECT_FALSE(poll(written));
}

TEST_F(SimEvents, MailboxesRunOutAndComeBack) {
  const uint32_t first = create();
  create();
  create();
  EXPECT_EQ(errorOf([&] { create(); }), ENOSPC);
  events.destroy(first);
  EXPECT_EQ(errorOf([&] { poll(first); }), EINVAL);
  EXPECT_EQ(create(), first);
}

} // namespace
} // namespace sim
