// Instructions and modifiers that the compiled tests seldom or never reach.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench.h"

#include <bit>
#include <sstream>

namespace sim::isa {
namespace {

/// The code finds its inputs in v2 to v4 and in s10 to s12. It leaves its
/// result in v1, which starts as `before`.
struct Case {
  std::string code;
  std::array<uint32_t, 3> inputs;
  uint32_t expected;
  unsigned lane = 0;
};

constexpr uint32_t before = 0xaaaabbbb;
constexpr uint32_t minusOne = 0xffffffff;
uint32_t f32(float x) { return std::bit_cast<uint32_t>(x); }
uint32_t f16(float low, float high = 0) {
  const auto bits = [](float x) -> uint32_t {
    return std::bit_cast<uint16_t>(static_cast<_Float16>(x));
  };
  return bits(high) << 16 | bits(low);
}

class Instructions : public Bench {
protected:
  void check(const std::vector<Case> &cases) {
    // Beyond what the cases themselves use.
    constexpr unsigned firstResult = 64;
    launch.packet.workgroup_size_x = launch.packet.grid_size_x =
        target.waveSize;
    std::ostringstream body;
    for (size_t i = 0; i < cases.size(); ++i) {
      body << "s_mov_b64 exec, -1|v_mov_b32 v1, " << before << '|';
      for (unsigned j = 0; j < 3; ++j)
        body << "s_mov_b32 s" << 10 + j << ", " << cases[i].inputs[j]
             << "|v_mov_b32 v" << 2 + j << ", s" << 10 + j << '|';
      body << cases[i].code << "|s_lshl_b64 exec, 1, " << cases[i].lane
           << "|v_mov_b32 v2, " << (firstResult + i) * sizeof(uint32_t)
           << "|global_store_dword v2, v1, s[4:5]|";
    }
    run(body.str());
    for (size_t i = 0; i < cases.size(); ++i)
      EXPECT_EQ(data[firstResult + i], cases[i].expected)
          << cases[i].code << ", lane " << cases[i].lane;
  }
};

std::string viaS8(const std::string &code) {
  return code + "|v_mov_b32 v1, s8";
}
std::string viaScc(const std::string &code) {
  return viaS8(code + "|s_cselect_b32 s8, 1, 0");
}

TEST_F(Instructions, Scalar) {
  check({
      {viaS8("s_bfm_b32 s8, 4, 8"), {}, 0xf00},
      {viaS8("s_bfe_i64 s[8:9], s[10:11], s12"), {0, 0x8, 0x8001c}, 0xffffff80},
      {viaS8("s_bfe_u32 s8, s10, 4"), {minusOne}, 0},
      {viaS8("s_absdiff_i32 s8, -2, 5"), {}, 7},
      {viaS8("s_lshl3_add_u32 s8, 2, 5"), {}, 21},
      {viaScc("s_lshl1_add_u32 s8, s10, 0"), {0x80000000}, 1},
      {viaScc("s_add_i32 s8, s10, 1"), {0x7fffffff}, 1},
      {viaScc("s_add_i32 s8, -1, 1"), {}, 0},
      {viaS8("s_pack_ll_b32_b16 s8, s10, s11"),
       {0x11112222, 0x33334444},
       0x44442222},
      {viaS8("s_pack_lh_b32_b16 s8, s10, s11"),
       {0x11112222, 0x33334444},
       0x33332222},
      {viaS8("s_pack_hh_b32_b16 s8, s10, s11"),
       {0x11112222, 0x33334444},
       0x33331111},
      {viaScc("s_cmpk_lt_i32 s10, 0xfffe"), {0}, 0},
      {viaScc("s_cmpk_lt_u32 s10, 0xfffe"), {0xffff}, 0},
      {viaS8("s_mov_b32 s8, 1|s_bitset1_b32 s8, 36"), {}, 0x11},
      {viaS8("s_mov_b32 s8, 1|s_cmp_eq_u32 0, 1|s_cmov_b32 s8, 2"), {}, 1},
      {viaS8("s_flbit_i32_i64 s8, s[10:11]"), {0xbfffffff, minusOne}, 33},
      {viaS8("s_sext_i32_i8 s8, s10"), {0x180}, 0xffffff80},
      {viaS8("s_mov_b64 s[8:9], 0x80000000|s_mov_b32 s8, s9"), {}, 0},
      {viaS8("s_mov_b32 m0, 2|s_movrels_b32 s8, s10"), {1, 2, 3}, 3},
      {viaS8("s_mov_b32 m0, 1|s_movreld_b32 s7, 9"), {}, 9},
      {viaS8("s_call_b64 s[14:15], f|s_branch g|f: s_mov_b32 s8, 6|s_setpc_b64 "
             "s[14:15]|g:"),
       {},
       6},
      {viaS8("s_getreg_b32 s8, hwreg(HW_REG_SH_MEM_BASES)"), {}, 0x10002},
      {viaS8("s_memrealtime s[8:9]"), {}, static_cast<uint32_t>(now)},
  });
}

TEST_F(Instructions, Integer) {
  check({
      {"v_mul_hi_i32_i24 v1, v2, v3", {0x800000, 0x400000}, 0xffffe000},
      {"v_mul_hi_u32_u24 v1, v2, v3", {0x1800000, 0x400000}, 0x2000},
      {"v_alignbyte_b32 v1, v2, v3, 5", {0x11223344, 0x55667788}, 0x44556677},
      {"v_perm_b32 v1, v2, v3, v4", {0x11, 0x8000, 0x0d0c0804}, 0xff00ff11},
      {"v_sad_u8 v1, v2, v3, 1", {0x0a01, 0x0205}, 13},
      {"v_min3_i32 v1, 1, -2, 3", {}, 0xfffffffe},
      {"v_subrev_u16 v1, 1, v2", {0x50000}, 0xffff},
      {"v_mad_u16 v1, v2, v3, 1 op_sel:[1,0,0,1]", {0x30002, 5}, 0x0010bbbb},
      {"v_mad_i16 v1, v2, v2, 0 clamp", {0x4000}, 0xaaaa7fff},
      {"v_mad_legacy_i16 v1, 2, 3, 1", {}, 7},
      {"v_mad_i32_i16 v1, v2, 2, 1 op_sel:[1,0,0,0]", {0xffff0000}, minusOne},
      {"v_dot4_i32_i8 v1, v2, v3, 20", {0xff02, 0x0304}, 25},
      {"v_dot8_u32_u4 v1, v2, v3, 1", {0xf2, 0x34}, 54},
      {"v_dot2c_i32_i16 v1, v2, v3", {0xffff0002, 0x30004}, before + 5},
      {"v_cvt_pk_i16_i32 v1, v2, v3", {0x12345, 0xffff0000}, 0x80007fff},
      {"v_swap_b32 v2, v1", {3}, 3},
      {"v_accvgpr_write_b32 a0, v2|v_accvgpr_mov_b32 a7, a0|v_mov_b32 v7, "
       "0|v_accvgpr_read_b32 v1, a7",
       {4},
       4},
      {"v_mov_b32 v1, 0|v_cmpx_gt_u32 vcc, 3, v0|v_mov_b32 v1, 1", {}, 0, 3},
      {"s_set_gpr_idx_on s10, gpr_idx(SRC0)|v_mov_b32 v1, v2|s_set_gpr_idx_off",
       {200},
       5,
       5},
      {"s_set_gpr_idx_on s10, gpr_idx(DST)|v_mov_b32 v1, v2|s_set_gpr_idx_off",
       {200},
       before},
  });
}

TEST_F(Instructions, Real) {
  constexpr uint32_t nan = 0x7fc00000;
  const std::string mode = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), ";
  check({
      {"v_subrev_f32 v1, 1.0, v2", {f32(5)}, f32(4)},
      {"v_madak_f32 v1, v2, v3, 0x40400000", {f32(2), f32(5)}, f32(13)},
      {"v_madmk_f32 v1, v2, 0x40400000, v3", {f32(2), f32(5)}, f32(11)},
      {"v_add_f32 v1, v2, v2 clamp", {f32(0.75)}, f32(1)},
      {"v_add_f32 v1, v2, v2 clamp", {nan}, 0},
      {"v_add_f32 v1, -abs(v2), neg(2.0)", {f32(-3)}, f32(-5)},
      {"v_max_f32 v1, v2, v3", {0x7f800001, f32(1)}, 0x7fc00001},
      {"v_min_f32 v1, 0, v2", {f32(-0.0F)}, f32(-0.0F)},
      {"v_med3_f32 v1, v2, 4.0, 2.0", {nan}, f32(2)},
      {"v_mul_legacy_f32 v1, 0, v2", {nan}, 0},
      {"v_sin_f32 v1, v2", {f32(2.75)}, f32(-1)},
      {"v_cos_f32 v1, 0.5", {}, f32(-1)},
      {"v_rsq_f32 v1, 4.0", {}, f32(0.5)},
      {"v_sqrt_f32 v1, 4", {}, 0},
      {"v_fract_f32 v1, v2", {f32(-1e-20F)}, 0x3f7fffff},
      {"v_cvt_i32_f32 v1, v2", {f32(-1e20F)}, 0x80000000},
      {"v_cvt_u32_f32 v1, v2", {nan}, 0},
      {"v_cvt_rpi_i32_f32 v1, v2", {f32(-2.5)}, 0xfffffffe},
      {"v_cvt_f32_ubyte2 v1, v2", {0x01020304}, f32(2)},
      {"v_cvt_pkrtz_f16_f32 v1, v2, v3", {f32(1e9), f32(-1.9999F)}, 0xbfff7bff},
      {"v_ldexp_f16 v1, v2, v3", {f16(3), 0xffff}, f16(1.5)},
      {"v_fma_f16 v1, v2, 2.0, v2 op_sel:[1,0,0,0]",
       {f16(1, 3)},
       0xaaaa0000 | f16(7)},
      {"v_pk_max_f16 v1, v2, v3 neg_hi:[0,1]",
       {f16(1, 2), f16(-3, -4)},
       f16(1, 4)},
      {"v_dot2_f32_f16 v1, v2, v3, 1.0", {f16(1, 2), f16(3, 4)}, f32(12)},
      {"v_mul_f32 v1, 1.0, v2", {1}, 1},
      {mode + "0|v_mul_f32 v1, 4.0, v2", {0x400000}, 0},
      {"v_mul_f32 v1, 0.5, v2|" + mode + "3", {0x800000}, 0},
  });
}

TEST_F(Instructions, SubDword) {
  const std::string move = "v_mov_b32_sdwa v1, ";
  check({
      {move + "sext(v2) src0_sel:BYTE_1", {0x8000}, 0xffffff80},
      {move + "v2 dst_sel:BYTE_2 dst_unused:UNUSED_PAD", {0x181}, 0x810000},
      {move + "v2 dst_sel:BYTE_2 dst_unused:UNUSED_SEXT", {0x181}, 0xff810000},
      {move + "v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE",
       {0x181},
       0xaa81bbbb},
  });
}

TEST_F(Instructions, DataParallel) {
  const std::string move = "v_mov_b32_dpp v1, v0 ";
  check({
      {move + "quad_perm:[2,0,3,1]", {}, 7, 6},
      {move + "row_shl:2", {}, 31, 29},
      {move + "row_shl:2", {}, before, 30},
      {move + "row_shl:2 bound_ctrl:1", {}, 0, 30},
      {move + "row_ror:3", {}, 30, 17},
      {move + "wave_shl:1", {}, 16, 15},
      {move + "wave_shr:1", {}, before, 0},
      {move + "wave_rol:1", {}, 0, 63},
      {move + "wave_ror:1", {}, 63, 0},
      {move + "row_mirror", {}, 29, 18},
      {move + "row_half_mirror", {}, 21, 18},
      {move + "row_bcast:15", {}, 47, 50},
      {move + "row_bcast:31", {}, 31, 50},
      {move + "row_newbcast:3", {}, 51, 50},
      {move + "row_mirror row_mask:0xd", {}, before, 18},
      {move + "row_mirror bank_mask:0xb", {}, before, 24},
      {"s_mov_b64 exec, -3|" + move + "row_shr:1", {}, before, 2},
      {"ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM,2,0,3,1)", {}, 7, 6},
      {"ds_swizzle_b32 v1, v0 offset:swizzle(BROADCAST,8,3)", {}, 51, 50},
  });
}

TEST_F(Instructions, Memory) {
  // One lane, with its first input at address v5 of every memory.
  const auto with = [](const std::string &code) {
    return "s_mov_b64 exec, 1|v_mov_b32 v5, 8|ds_write_b32 v5, "
           "v2|global_store_dword v5, v2, s[4:5]|scratch_store_dword v5, v2, "
           "off|" +
           code;
  };
  const std::string fromLds = "|ds_read_b32 v1, v5";
  const std::string fromGlobal = ", s[4:5]|global_load_dword v1, v5, s[4:5]";
  const std::string rawBuffer =
      "s_mov_b64 s[16:17], s[4:5]|s_mov_b32 s18, s11|s_mov_b32 s19, "
      "0|buffer_load_dword v1, v5, s[16:19], 0 offen";
  check({
      {with("ds_read_i8 v1, v5 offset:1"), {0x8000}, 0xffffff80},
      // Nothing has written this word.
      {with("ds_read_b32 v1, v5 offset:4"), {1}, 0xfffafffa},
      {with("ds_read_i8_d16_hi v1, v5"), {0x80}, 0xff80bbbb},
      {with("ds_write_b16_d16_hi v5, v3" + fromLds),
       {0x11112222, 0x33334444},
       0x11113333},
      {with("ds_write_b32 v5, v2 offset:2048|ds_read_b32 v1, v5 offset:2048"),
       {1},
       0},
      {with("ds_write2st64_b64 v5, v[2:3], v[4:5] offset0:1 "
            "offset1:2|ds_read_b32 v1, v5 offset:1024"),
       {1, 2, 3},
       3},
      {with("ds_inc_u32 v5, v3" + fromLds), {5, 5}, 0},
      {with("ds_dec_u32 v5, v3" + fromLds), {0, 5}, 5},
      {with("ds_mskor_b32 v5, v3, v4" + fromLds), {0xff, 0x0f, 0x102}, 0x1f2},
      {with("ds_max_f32 v5, v3" + fromLds), {f32(-2), f32(-1)}, f32(-1)},
      {with("ds_wrxchg_rtn_b32 v1, v5, v3"), {1, 2}, 1},
      {with("global_load_ubyte_d16 v1, v5, s[4:5]"), {0x180}, 0xaaaa0080},
      {with("global_atomic_smin v5, v3" + fromGlobal), {1, minusOne}, minusOne},
      {with("global_atomic_umin v5, v3" + fromGlobal), {1, minusOne}, 1},
      {with("global_atomic_inc v5, v3" + fromGlobal), {4, 5}, 5},
      {with("global_atomic_add_f32 v5, v3" + fromGlobal),
       {f32(1), f32(2)},
       f32(3)},
      {with("global_atomic_pk_add_f16 v5, v3" + fromGlobal),
       {f16(1, 2), f16(3, 4)},
       f16(4, 6)},
      {with("s_movk_i32 s8, 0x100|buffer_load_dword v1, off, s[0:3], s8 "
            "offset:4"),
       {7},
       7},
      {with("scratch_load_ushort v1, off, s11 offset:1"),
       {0x11223344, 8},
       0x2233},
      {with(rawBuffer), {7, 12}, 7},
      {with(rawBuffer), {7, 11}, 0},
  });
}

TEST_F(Instructions, RadeonMasksOf32LanesTakeOneRegister) {
  target = {Arch::Gfx1030, 32};
  const std::string viaBranch = "|s_mov_b32 s8, 1|s_cbranch_";
  check({
      {viaS8("v_cmp_gt_u32 s8, 40, v0"), {}, minusOne},
      {viaS8("s_mov_b32 s8, 5|v_cmp_gt_u32 s7, 3, v0"), {}, 5},
      {viaS8("s_mov_b32 s8, 5|v_add_co_u32 v1, s7, -1, v0"), {}, 5},
      {"v_add_co_ci_u32 v1, s8, 1, 2, s11", {0, 4}, 4, 2},
      {"v_subrev_co_ci_u32 v1, s8, 1, 7, s11", {0, 1}, 5},
      {viaS8("s_mov_b32 vcc_lo, 0|s_mov_b32 vcc_hi, 1" + viaBranch +
             "vccz a|s_mov_b32 s8, 2|a:"),
       {},
       1},
      {viaS8("s_mov_b32 exec_lo, 0" + viaBranch +
             "execz b|s_mov_b32 s8, 2|b: s_mov_b32 exec_lo, 1"),
       {},
       1},
      {viaS8("s_and_saveexec_b32 s9, 5|s_mov_b32 s8, exec_hi"), {}, minusOne},
      {viaS8("s_andn2_wrexec_b32 s8, 0|s_mov_b32 exec_lo, 1"), {}, 0},
      {viaS8("s_mov_b32 vcc_lo, 9|v_cmpx_gt_u32 3, v0|s_add_u32 s8, exec_lo, "
             "vcc_lo"),
       {},
       9 + 7},
      {viaS8("v_readlane_b32 s8, v0, 35"), {}, 3},
      {"v_mov_b32 v5, 8|scratch_store_dword v5, v2, off|s_movk_i32 s8, "
       "0x80|buffer_load_dword v1, off, s[0:3], s8 offset:4",
       {7},
       7},
  });
}

TEST_F(Instructions, RadeonArithmetic) {
  target = {Arch::Gfx1030, 32};
  constexpr uint32_t nan = 0x7fc00000;
  check({
      {"v_add_co_u32 v5, null, -1, v2|v_add_nc_u32 v1, null, 3", {1}, 3},
      {"v_xor3_b32 v1, v2, 0x12345678, 1", {0x10}, 0x12345669},
      {"v_add_nc_u16 v1, v2, 1", {0x1ffff}, 0xaaaa0000},
      {"v_sub_nc_u16 v1, v2, 1 op_sel:[1,0,1]", {0x50000}, 0x0004bbbb},
      {"v_add_f16 v1, v2, v2", {f16(1)}, 0xaaaa0000 | f16(2)},
      {"v_add_f16_sdwa v1, v2, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD",
       {f16(1)},
       f16(0, 2)},
      {"v_fmaak_f32 v1, v2, v3, 0x40400000", {f32(2), f32(5)}, f32(13)},
      {"v_fmamk_f16 v1, v2, 0x4200, v3",
       {f16(2), f16(5)},
       0xaaaa0000 | f16(11)},
      {"v_fma_legacy_f32 v1, 0, v2, 2.0", {nan}, f32(2)},
      {"v_pk_add_u16 v1, v2, 0x12340001", {0x10001}, 0x12350002},
      {"v_mov_b32 v1, v4|v_pk_fmac_f16 v1, v2, v3",
       {f16(1, 2), f16(3, 4), f16(5, 6)},
       f16(8, 14)},
      {"s_denorm_mode 12|v_mul_f32 v1, 1.0, v2|s_denorm_mode 15", {1}, 0},
      {"s_mov_b32 m0, 2|v_movrels_b32 v1, v2", {1, 2, 3}, 3},
      {"s_mov_b32 m0, 22|v_movrels_b32 v1, v2", {}, 5, 5},
      {"s_mov_b32 m0, 1|v_movreld_b32 v0, 9", {}, 9},
      {"s_mov_b32 m0, 1|v_movrelsd_b32 v0, v2", {1, 2}, 2},
      {"s_mov_b32 m0, 0x10000|v_movreld_b32 v1, 9", {}, before},
      {viaS8("s_mov_b32 s105, 6|s_mov_b32 m0, 5|s_movrels_b32 s8, s100"),
       {},
       6},
      {viaS8("s_getreg_b32 s8, hwreg(HW_REG_SHADER_CYCLES)"),
       {},
       now & 0xfffff},
  });
}

TEST_F(Instructions, RadeonAcrossLanes) {
  target = {Arch::Gfx1030, 64};
  const std::string move = "v_mov_b32_dpp v1, v0 ";
  const std::string without1 = "s_mov_b64 exec, -3|";
  const std::string permute = "v_permlane16_b32 v1, v0, 1, 0";
  check({
      {move + "row_share:3", {}, 51, 50},
      {move + "row_xmask:5", {}, 55, 50},
      {move + "dpp8:[7,6,1,4,3,2,5,0]", {}, 53, 54},
      {without1 + move + "dpp8:[1,1,1,1,1,1,1,1]", {}, 0, 2},
      {without1 + move + "dpp8:[1,1,1,1,1,1,1,1] fi:1", {}, 1, 2},
      {without1 + move + "row_shr:1 fi:1", {}, 1, 2},
      {"v_permlane16_b32 v1, v0, s10, s11", {0, 0x70}, 55, 57},
      {"v_permlanex16_b32 v1, v0, s10, s11", {0x300}, 35, 50},
      {without1 + permute, {}, before},
      {without1 + permute + " op_sel:[1,0]", {}, 1},
      {without1 + permute + " op_sel:[0,1]", {}, 0},
      {"ds_bpermute_b32 v1, v2, v0", {3 * 4}, 35, 50},
      {"ds_bpermute_b32 v1, v2, v0", {35 * 4}, 3, 7},
  });
}

TEST_F(Instructions, RadeonMemory) {
  target = {Arch::Gfx1030, 32};
  const auto updated = [](const std::string &code) {
    return "s_mov_b32 exec_lo, 1|v_mov_b32 v5, 8|global_store_dword v5, v2, "
           "s[4:5]|" +
           code + "|global_load_dword v1, v5, s[4:5] glc dlc";
  };
  check({
      {updated("global_atomic_fmin v5, v3, s[4:5]"),
       {f32(-1), f32(-2)},
       f32(-2)},
      {updated("global_atomic_fmax v5, v3, s[4:5]"),
       {f32(-2), f32(-1)},
       f32(-1)},
      {updated("global_atomic_csub v6, v5, v3, s[4:5] glc"), {5, 2}, 3},
      {updated("global_atomic_csub v6, v5, v3, s[4:5] glc"), {5, 7}, 0},
  });
}

} // namespace
} // namespace sim::isa
