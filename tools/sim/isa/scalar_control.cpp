// Branches, calls, waits, messages and hardware registers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "opcodes.h"
#include "wave.h"

namespace sim::isa {
namespace {

/// The handler sees the address of the next instruction in Wave::pc.
Opcode control(Handler run) { return {.run = run, .endsBlock = true}; }

void branch(Wave &wave, const Instruction &inst) {
  wave.pc += lowWord.signedOf(inst.immediate) * dwordBytes;
}

template <auto Condition> Opcode branchIf() {
  return control([](Wave &wave, const Instruction &inst) {
    if (Condition(wave))
      branch(wave, inst);
  });
}

template <Wave::State State> Opcode enter() {
  return control([](Wave &wave, const Instruction &) { wave.state = State; });
}

void getPc(Wave &wave, const Instruction &inst) {
  wave.setPair(inst.operands[0].index, inst.address + inst.size);
}

void setPc(Wave &wave, const Instruction &inst) {
  wave.pc = wave.scalar64(inst.operands[0]);
}

void swapPc(Wave &wave, const Instruction &inst) {
  wave.pc = wave.scalar64(inst.source(0));
  getPc(wave, inst);
}

void call(Wave &wave, const Instruction &inst) {
  getPc(wave, inst);
  branch(wave, inst);
}

void trap(Wave & /*wave*/, const Instruction &inst) {
  // Without a debugger, the trap handler returns from llvm.debugtrap.
  constexpr unsigned debugTrap = 3;
  if (inst.immediate != debugTrap)
    throw Trap(inst.immediate, inst.address);
}

void sendMessage(Wave &wave, const Instruction &inst) {
  constexpr unsigned interrupt = 1;
  if (inst.immediate != interrupt)
    throw Unsupported("only MSG_INTERRUPT is implemented");
  wave.kernel.machine.interrupt(wave.sgpr[reg::m0]);
}

/// The immediate of s_getreg and s_setreg.
struct HardwareField {
  static constexpr unsigned modeId = 1;
  static constexpr unsigned hardwareId = 4;
  static constexpr unsigned memoryBasesId = 15;
  // Only gfx1030 has these.
  static constexpr unsigned flatScratchLowId = 20;
  static constexpr unsigned flatScratchHighId = 21;
  static constexpr unsigned placeId = 23;
  static constexpr unsigned cyclesId = 29;

  explicit HardwareField(const Instruction &inst) {
    constexpr BitField idField{0, 6};
    constexpr BitField shift{6, 5};
    constexpr BitField widthLessOne{11, 5};
    id = idField.of(inst.immediate);
    bits.shift = shift.of(inst.immediate);
    bits.width = widthLessOne.of(inst.immediate) + 1;
  }

  unsigned id;
  BitField bits{};
};

uint32_t hardwareRegister(const Wave &wave, unsigned id) {
  constexpr BitField aperture{48, 16};
  constexpr BitField cycles{0, 20};
  const Launch &launch = wave.kernel.launch;
  const bool isRadeon = wave.kernel.target.isRadeon();
  if (isRadeon && id == HardwareField::cyclesId)
    return cycles.of(wave.kernel.machine.clock());
  if (isRadeon && id == HardwareField::placeId)
    id = HardwareField::hardwareId;
  switch (id) {
  case HardwareField::modeId:
    return wave.mode();
  case HardwareField::hardwareId:
    return 0; // Every wave runs on the first compute unit.
  case HardwareField::memoryBasesId:
    return highWord.replaced(aperture.of(launch.scratchAperture),
                             aperture.of(launch.ldsAperture));
  default:
    throw Unsupported("this hardware register is not implemented");
  }
}

void getRegister(Wave &wave, const Instruction &inst) {
  const HardwareField field(inst);
  wave.sgpr[inst.operands[0].index] =
      field.bits.of(hardwareRegister(wave, field.id));
}

void setRegister(Wave &wave, const Instruction &inst) {
  const HardwareField field(inst);
  const uint32_t value = wave.scalar32(inst.operands[inst.operandCount - 1]);
  const bool isFlatScratch = wave.kernel.target.isRadeon() &&
                             (field.id == HardwareField::flatScratchLowId ||
                              field.id == HardwareField::flatScratchHighId);
  if (field.id == HardwareField::modeId)
    wave.setMode(field.bits.replaced(wave.mode(), value));
  else if (!isFlatScratch)
    throw Unsupported("this hardware register cannot be written");
  // Each wave's base is 0. LLVM 19 adds an unset offset if there is no scratch.
  else if (value != 0 && wave.kernel.launch.packet.private_segment_size != 0)
    throw Unsupported("a wave's scratch cannot be moved");
}

template <BitField Field>
void setModeField(Wave &wave, const Instruction &inst) {
  wave.setMode(Field.replaced(wave.mode(), inst.immediate));
}

void setIndex(Wave &wave, const Instruction &inst) {
  uint32_t &m0 = wave.sgpr[reg::m0];
  m0 = indexing::index.replaced(m0, wave.scalar32(inst.operands[0]));
}

void startIndexing(Wave &wave, const Instruction &inst) {
  constexpr BitField operands{8, 4};
  setIndex(wave, inst);
  uint32_t &m0 = wave.sgpr[reg::m0];
  m0 = indexing::operands.replaced(m0, operands.of(inst.immediate));
  wave.setMode(mode::indexing.replaced(wave.mode(), 1));
}

void stopIndexing(Wave &wave, const Instruction & /*inst*/) {
  wave.setMode(mode::indexing.replaced(wave.mode(), 0));
}

/// gfx1030 has plain SGPRs where gfx90a has flat_scratch and xnack_mask.
unsigned plainSgprs(const Wave &wave) {
  return wave.kernel.target.isRadeon() ? reg::vcc : reg::flatScratch;
}

/// Reads the SGPRs that lie M0 above the source.
template <unsigned Dwords>
void moveFromRelative(Wave &wave, const Instruction &inst) {
  const uint64_t from = uint64_t{inst.source(0).index} + wave.sgpr[reg::m0];
  for (unsigned i = 0; i < Dwords; ++i)
    wave.sgpr[inst.operands[0].index + i] =
        wave.sgpr[from + i < plainSgprs(wave) ? from + i : 0];
}

template <unsigned Dwords>
void moveToRelative(Wave &wave, const Instruction &inst) {
  const uint64_t to = uint64_t{inst.operands[0].index} + wave.sgpr[reg::m0];
  if (to + Dwords > plainSgprs(wave))
    return;
  if (Dwords == 1)
    wave.sgpr[to] = wave.scalar32(inst.source(0));
  else
    wave.setPair(to, wave.scalar64(inst.source(0)));
}

} // namespace

void addScalarControl(OpcodeTable &table) {
  // An instruction here is complete before the next one starts.
  const Opcode timingOnly{[](Wave &, const Instruction &) {}};
  table.add({
      {"s_nop", timingOnly},
      {"s_waitcnt", timingOnly},
      {"s_waitcnt_vscnt", timingOnly},
      {"s_waitcnt_vmcnt", timingOnly},
      {"s_waitcnt_lgkmcnt", timingOnly},
      {"s_waitcnt_expcnt", timingOnly},
      {"s_waitcnt_depctr", timingOnly},
      {"s_clause", timingOnly},
      {"s_inst_prefetch", timingOnly},
      {"s_setprio", timingOnly},
      {"s_wakeup", timingOnly},
      {"s_endpgm", enter<Wave::State::Ended>()},
      {"s_barrier", enter<Wave::State::AtBarrier>()},
      {"s_sleep", enter<Wave::State::Sleeping>()},
      {"s_branch", control(branch)},
      {"s_cbranch_scc0", branchIf<[](Wave &w) { return !w.scc; }>()},
      {"s_cbranch_scc1", branchIf<[](Wave &w) { return w.scc; }>()},
      {"s_cbranch_vccz",
       branchIf<[](Wave &w) { return w.mask(reg::vcc) == 0; }>()},
      {"s_cbranch_vccnz",
       branchIf<[](Wave &w) { return w.mask(reg::vcc) != 0; }>()},
      {"s_cbranch_execz", branchIf<[](Wave &w) { return w.exec() == 0; }>()},
      {"s_cbranch_execnz", branchIf<[](Wave &w) { return w.exec() != 0; }>()},
      {"s_getpc_b64", {getPc}},
      {"s_setpc_b64", control(setPc)},
      {"s_swappc_b64", control(swapPc)},
      {"s_call_b64", control(call)},
      {"s_trap", control(trap)},
      {"s_sendmsg", {sendMessage}},
      {"s_getreg_b32", {getRegister}},
      {"s_setreg_b32", {setRegister}},
      {"s_setreg_imm32_b32", {setRegister}},
      {"s_round_mode", {setModeField<mode::rounding>}},
      {"s_denorm_mode", {setModeField<mode::denormals>}},
      {"s_set_gpr_idx_on", {startIndexing}},
      {"s_set_gpr_idx_idx", {setIndex}},
      {"s_set_gpr_idx_off", {stopIndexing}},
      {"s_movrels_b32", {moveFromRelative<1>}},
      {"s_movrels_b64", {moveFromRelative<2>}},
      {"s_movreld_b32", {moveToRelative<1>}},
      {"s_movreld_b64", {moveToRelative<2>}},
  });
}

} // namespace sim::isa
