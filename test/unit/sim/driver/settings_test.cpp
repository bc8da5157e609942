// The text form of the simulator's settings.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "settings.h"

#include <gmock/gmock.h>

namespace amdgpu_sim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(SimSettings, KeepsDefaultsAndLetsTheLastWin) {
  const Settings settings = parseSettings("gpus=2,,xnack=0,gpus=8");
  EXPECT_EQ(settings.Gpus, 8U);
  EXPECT_EQ(settings.Xnack, 0U);
  EXPECT_EQ(settings.VramMb, 16384U);
  EXPECT_EQ(settings.SmallBar, 0U);
}

TEST(SimSettings, NamesABadValue) {
  for (const char *item :
       {"gpus", "gpus=", "gpus=0", "gpus=9", "gpus=-1", "gpus=1x", "xnack=2",
        "arch", "arch=1", "arch=gfx1100", "vram_mb=99999999999"})
    EXPECT_THAT([&] { parseSettings(item); },
                ThrowsMessage<SettingsError>(HasSubstr(item)));
}

TEST(SimSettings, OnlyGfx90aHasXnack) {
  EXPECT_EQ(parseSettings("").Model, Arch::Gfx90a);
  EXPECT_EQ(parseSettings("arch=gfx1030").Model, Arch::Gfx1030);
  EXPECT_EQ(parseSettings("arch=gfx1030").Xnack, 0U);
  EXPECT_EQ(parseSettings("arch=gfx1030,arch=gfx90a").Xnack, 1U);
  for (const char *text : {"arch=gfx1030,xnack=1", "xnack=1,arch=gfx1030"})
    EXPECT_THAT(
        [&] { parseSettings(text); },
        ThrowsMessage<SettingsError>(HasSubstr("gfx1030 has no XNACK")));
}

TEST(SimSettings, ListsTheKeysAfterAnUnknownOne) {
  EXPECT_THAT([] { parseSettings("gpus=1,gpu=2"); },
              ThrowsMessage<SettingsError>(
                  HasSubstr("'gpu'; the settings are arch, gpus, vram_mb")));
}

} // namespace
} // namespace amdgpu_sim
