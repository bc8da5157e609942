// Scalar loads, clocks, and cache control.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "opcodes.h"
#include "wave.h"

#include <atomic>

namespace sim::isa {
namespace {

/// The variant is the number of dwords.
void load(Wave &wave, const Instruction &inst) {
  const Operand &offset = inst.source(1);
  const uint64_t address =
      wave.scalar64(inst.source(0)) + inst.offset +
      (offset.kind == Operand::Kind::Sgpr ? wave.scalar32(offset)
                                          : offset.as64);
  const unsigned first = inst.operands[0].index;
  if (first + inst.variant > reg::sharedBase)
    throw Unsupported("there are no such registers");
  wave.kernel.memory.load(address - address % dwordBytes,
                          inst.variant * dwordBytes, &wave.sgpr[first]);
}

void readClock(Wave &wave, const Instruction &inst) {
  wave.setPair(inst.operands[0].index, wave.kernel.machine.clock());
}

/// There are no caches, but the host's own reordering has to stop here.
void fence(Wave & /*wave*/, const Instruction & /*inst*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

} // namespace

void addScalarMemory(OpcodeTable &table) {
  constexpr Modifiers accepted =
      modifier::offset | modifier::glc | modifier::streaming;
  table.add("s_load_dword", {load, accepted, 1});
  for (const unsigned dwords : {2, 4, 8, 16})
    table.add("s_load_dwordx" + std::to_string(dwords),
              {load, accepted, dwords});
  table.add({{"s_memtime", {readClock}}, {"s_memrealtime", {readClock}}});
  for (const char *name :
       {"s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol",
        "buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_wbl2", "buffer_invl2",
        "s_gl1_inv", "buffer_gl0_inv", "buffer_gl1_inv"})
    table.add(name, {fence});
}

} // namespace sim::isa
