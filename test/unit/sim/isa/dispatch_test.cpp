// Faults, refusals, scheduling and the code cache.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench.h"

#include <gmock/gmock.h>

#include <cfenv>

namespace sim::isa {
namespace {

using Status = Dispatch::Status;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Throws;
using testing::ThrowsMessage;

class Dispatches : public Bench {
protected:
  void expectFault(const std::string &body, uint64_t address, Access access) {
    EXPECT_THAT([&] { run(body); },
                Throws<MemoryFault>(AllOf(Field(&MemoryFault::address, address),
                                          Field(&MemoryFault::access, access))))
        << body;
  }
  void expectUnknown(const std::string &body, const std::string &message) {
    EXPECT_THAT([&] { run(body); },
                ThrowsMessage<UnknownInstruction>(HasSubstr(message)));
  }
  void expectRefused(const std::string &message) {
    EXPECT_THAT([&] { run(""); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  }
};

constexpr const char *storeV1 =
    "|v_mov_b32 v2, 0|global_store_dword v2, v1, s[4:5]";
constexpr const char *countWorkItems =
    "|v_mov_b32 v1, 1|v_mov_b32 v2, 0|global_atomic_add v2, v1, s[4:5]|";

TEST_F(Dispatches, UnknownInstructionIsNamedAfterWhatPrecedesItHasRun) {
  expectUnknown(std::string("v_mov_b32 v1, 7") + storeV1 +
                    "|v_cubeid_f32 v1, v2, v3, v4",
                "at 0x10110: v_cubeid_f32 v1, v2, v3, v4");
  EXPECT_EQ(data[0], 7U);
}

TEST_F(Dispatches, UnknownInstructionThatIsNotReachedIsHarmless) {
  run(std::string("s_branch over|.long 0xffffffff|over:") + countWorkItems);
  EXPECT_EQ(data[0], 64U);
}

TEST_F(Dispatches, UnimplementedFormsStop) {
  expectUnknown(".long 0xffffffff", ".long 0xffffffff");
  expectUnknown("v_add_f32 v1, v2, v3 mul:2", "'mul:2' is not implemented");
  expectUnknown("v_add_co_u32 v1, vcc, v2, v3 clamp", "'clamp' is not");
  expectUnknown("buffer_load_dword v1, v2, s[0:3], 0 idxen", "'idxen' is not");
  expectUnknown("s_mov_b32 s8, ttmp0", "'ttmp0' is not");
  expectUnknown("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3", "rounding");
  expectUnknown("s_getreg_b32 s8, hwreg(HW_REG_TRAPSTS)", "hardware register");
  expectUnknown("v_mov_b32 v24, 0", "fewer registers");
  expectUnknown("v_accvgpr_write_b32 a8, 0", "fewer registers");
}

TEST_F(Dispatches, UnimplementedFormsOfTheRadeonStop) {
  target = {Arch::Gfx1030, 32};
  expectUnknown("s_round_mode 1", "rounding");
  expectUnknown("s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s4",
                "cannot be moved");
  expectUnknown("s_mov_b64 s[0:1], s[4:5]|s_mov_b64 s[2:3], 4|"
                "buffer_load_dword v1, off, s[0:3], 0",
                "only raw");
  for (const unsigned waveSize : {32, 64}) {
    target.waveSize = waveSize;
    run("v_mov_b32 v23, 0");
    expectUnknown("v_mov_b32 v24, 0", "fewer registers");
  }
}

TEST_F(Dispatches, RadeonKernelChoosesItsWaveSize) {
  launch.packet.workgroup_size_x = launch.packet.grid_size_x = 70;
  for (const auto &[waveSize, waves] : {std::pair{32U, 3U}, {64U, 2U}}) {
    target = {Arch::Gfx1030, waveSize};
    data[0] = 0;
    assemble(countWorkItems);
    Dispatch dispatch(*this, code, launch);
    EXPECT_EQ(dispatch.step(100000), Status::Done);
    EXPECT_EQ(data[0], 70U);
    EXPECT_EQ(dispatch.instructionsExecuted(), 4 * waves);
  }
}

TEST_F(Dispatches, FaultsHaveTheirAddressAndKind) {
  const uint64_t end = dataAddress + sizeof(data);
  expectFault("v_mov_b32 v1, 0x2004|global_load_dword v1, v1, s[4:5]", end + 4,
              Access::Read);
  expectFault("v_mov_b32 v1, 0x1ffc|global_store_dwordx2 v1, v[2:3], s[4:5]",
              end, Access::Write);
  expectFault("s_load_dword s8, s[4:5], -4", dataAddress - 4, Access::Read);
  expectFault("v_mov_b32 v1, 2|global_atomic_add v1, v1, s[4:5]",
              dataAddress + 2, Access::Write);
  expectFault("v_mov_b32 v2, 0x10000|v_mov_b32 v3, 0|flat_load_dword v1, "
              "v[2:3]|flat_store_dword v[2:3], v1",
              descriptorAddress, Access::Write);
  expectFault("s_setpc_b64 s[4:5]", dataAddress, Access::Execute);
  expectFault("buffer_store_dword v1, off, s[0:3], 0 offset:64",
              scratchAperture + 64, Access::Write);
  expectFault("s_mov_b64 s[8:9], src_shared_base|v_mov_b32 v2, 2048|v_mov_b32 "
              "v3, s9|flat_load_dword v1, v[2:3]",
              ldsAperture + 2048, Access::Read);
}

TEST_F(Dispatches, InactiveLanesDoNotFault) {
  run("v_lshlrev_b32 v1, 20, v0|v_mov_b32 v2, 9|s_mov_b64 exec, "
      "1|global_store_dword v1, v2, s[4:5]|s_mov_b64 exec, "
      "0|buffer_store_dword v1, off, s[0:3], 0 offset:64");
  EXPECT_EQ(data[0], 9U);
}

TEST_F(Dispatches, AnAccessMayStraddleTranslations) {
  run("v_mov_b32 v1, 4094|v_mov_b32 v2, 0x44332211|global_store_dword v1, v2, "
      "s[4:5]|global_load_dword v1, v1, s[4:5]" +
      std::string(storeV1));
  EXPECT_EQ(data[1023], 0x22110000U);
  EXPECT_EQ(data[1024], 0x4433U);
  EXPECT_EQ(data[0], 0x44332211U);
}

TEST_F(Dispatches, TrapStopsButDebugTrapDoesNot) {
  EXPECT_THAT([&] { run("s_trap 3|s_trap 2"); },
              Throws<Trap>(AllOf(Field(&Trap::id, 2),
                                 Field(&Trap::pc, entryAddress + 4))));
}

TEST_F(Dispatches, MessageCarriesM0) {
  run("s_mov_b32 m0, 42|s_sendmsg sendmsg(MSG_INTERRUPT)");
  EXPECT_THAT(interrupts, ElementsAre(42));
}

TEST_F(Dispatches, BadPacketsAreRefused) {
  const Launch good = launch;
  launch.packet.workgroup_size_y = 17;
  expectRefused("1088 work-items");
  launch.packet.workgroup_size_y = 0;
  expectRefused("0 work-items");
  launch = good;
  launch.packet.group_segment_size = 65537;
  expectRefused("65537 bytes of LDS");
  launch = good;
  launch.packet.private_segment_size = 1 << 20;
  expectRefused("bytes of scratch");
}

TEST_F(Dispatches, GridNeedNotBeWholeWorkgroups) {
  launch.packet.workgroup_size_x = 100;
  launch.packet.workgroup_size_y = 2;
  launch.packet.grid_size_x = 203;
  launch.packet.grid_size_y = 3;
  run(std::string("s_barrier") + countWorkItems);
  EXPECT_EQ(data[0], 609U);
  launch.packet.grid_size_z = 0;
  run();
  EXPECT_EQ(data[0], 609U);
}

TEST_F(Dispatches, BarrierDoesNotWaitForWavesThatEnded) {
  launch.packet.workgroup_size_x = launch.packet.grid_size_x = 192;
  run(std::string("v_cmp_gt_u32 vcc, 64, v0|s_cbranch_vccnz end|s_barrier") +
      countWorkItems + "end:");
  EXPECT_EQ(data[0], 128U);
}

TEST_F(Dispatches, CountsInstructionsAndKeepsToItsBudget) {
  assemble("s_movk_i32 s8, 5000|loop: s_sub_u32 s8, s8, 1|s_cbranch_scc0 loop");
  Dispatch dispatch(*this, code, launch);
  EXPECT_EQ(dispatch.step(100), Status::Running);
  EXPECT_NEAR(dispatch.instructionsExecuted(), 100, 3);
  code.clear();
  EXPECT_EQ(dispatch.step(100000), Status::Done);
  EXPECT_EQ(dispatch.instructionsExecuted(), 1 + 5001 * 2 + 1U);
}

TEST_F(Dispatches, WaitsForTheHostWithEveryWorkgroupStarted) {
  launch.packet.grid_size_x = 5 * 64;
  assemble(std::string(countWorkItems) +
           "poll: s_sleep 1|s_load_dword s8, s[4:5], 4|s_cmp_eq_u32 s8, "
           "0|s_cbranch_scc1 poll");
  Dispatch dispatch(*this, code, launch);
  EXPECT_EQ(dispatch.step(100000), Status::Waiting);
  EXPECT_EQ(data[0], 5 * 64U);
  EXPECT_EQ(dispatch.step(100000), Status::Waiting);
  data[1] = 1;
  EXPECT_EQ(dispatch.step(100000), Status::Done);
}

TEST_F(Dispatches, CodeIsCachedUntilItsMemoryIsForgotten) {
  run(std::string("v_mov_b32 v1, 1") + storeV1);
  assemble(std::string("v_mov_b32 v1, 2") + storeV1);
  code.forget(descriptorAddress, entryAddress - descriptorAddress);
  code.forget(descriptorAddress + image.size(), pageSize);
  run();
  EXPECT_EQ(data[0], 1U);
  code.forget(entryAddress + 8, 1);
  run();
  EXPECT_EQ(data[0], 2U);
}

TEST_F(Dispatches, HostRoundingModeIsNeitherUsedNorChanged) {
  std::fesetround(FE_UPWARD);
  run(std::string("v_cvt_f32_u32 v1, 0x1000001") + storeV1);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(data[0], 0x4b800000U);
}

} // namespace
} // namespace sim::isa
