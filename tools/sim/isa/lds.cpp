// The DS instructions: loads, stores and atomics in the local data share, and
// the barrier of a whole grid.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "opcodes.h"
#include "transfer.h"

namespace sim::isa {
namespace {

using Part = Transfer::Part;

void readAt(Wave &wave, const Lanes<U32> &addresses, U32 offset,
            Transfer transfer, const TransferRegisters &to) {
  forEachLane(wave.exec(), [&](unsigned lane) {
    TransferRegisters::Data data{};
    wave.lds.load(addresses[lane] + offset, transfer.bytes, data.data());
    to.set(lane, data);
  });
}

void writeAt(Wave &wave, const Lanes<U32> &addresses, U32 offset,
             Transfer transfer, const TransferRegisters &from) {
  forEachLane(wave.exec(), [&](unsigned lane) {
    wave.lds.store(addresses[lane] + offset, transfer.bytes,
                   from.get(lane).data());
  });
}

void read(Wave &wave, const Instruction &inst) {
  const Transfer transfer = Transfer::of(inst);
  readAt(wave, wave.vector(inst.operands[1]), inst.offset, transfer,
         {wave, inst.operands[0], transfer});
}

void write(Wave &wave, const Instruction &inst) {
  const Transfer transfer = Transfer::of(inst);
  writeAt(wave, wave.vector(inst.operands[0]), inst.offset, transfer,
          {wave, inst.operands[1], transfer});
}

/// The immediate has two offsets of a byte each, counted in strides.
U32 pairOffset(const Instruction &inst, unsigned which, unsigned stride) {
  return extractField<U32>(inst.immediate, which * CHAR_BIT, CHAR_BIT) *
         stride * Transfer::of(inst).bytes;
}

template <unsigned Stride> void readTwo(Wave &wave, const Instruction &inst) {
  const Transfer transfer = Transfer::of(inst);
  // A copy, since the first result may replace the addresses.
  const Lanes<U32> addresses = wave.vector(inst.operands[1]);
  for (const unsigned which : {0, 1})
    readAt(wave, addresses, pairOffset(inst, which, Stride), transfer,
           {wave, inst.operands[0], transfer, which * transfer.dwords()});
}

template <unsigned Stride> void writeTwo(Wave &wave, const Instruction &inst) {
  const Transfer transfer = Transfer::of(inst);
  for (const unsigned which : {0, 1})
    writeAt(wave, wave.vector(inst.operands[0]),
            pairOffset(inst, which, Stride), transfer,
            {wave, inst.operands[1 + which], transfer});
}

/// F takes the old value and one or two data operands.
template <typename T, auto F> void atomic(Wave &wave, const Instruction &inst) {
  forEachLane(wave.exec(), [&](unsigned lane) {
    const U32 offset = wave.vector(inst.source(0))[lane] + inst.offset;
    if (offset % sizeof(T) != 0)
      throw MemoryFault(wave.kernel.launch.ldsAperture + offset, Access::Write);
    const auto update = [&](T old) {
      const T data = laneValue<T>(wave, inst.source(1), lane);
      if constexpr (std::is_invocable_v<decltype(F), T, T>)
        return F(old, data);
      else
        return F(old, data, laneValue<T>(wave, inst.source(2), lane));
    };
    const T old = wave.lds.holds(offset, sizeof(T))
                      ? updateAtomically<T>(wave.lds.at(offset), update)
                      : T{};
    if (inst.destinations != 0)
      setLaneValue(wave, inst.operands[0], lane, old);
  });
}

template <typename T> T stored(T old, T expected, T desired) {
  return old == expected ? desired : old;
}
template <typename T> T maskedOr(T old, T mask, T bits) {
  return (old & ~mask) | bits;
}

/// Adds an atomic with and without a result.
template <typename T, auto F>
void addAtomic(OpcodeTable &table, const std::string &name, char typeLetter) {
  const std::string type =
      std::string{'_', typeLetter} + std::to_string(bitsOf<T>);
  table.add(name + "_rtn" + type, {atomic<T, F>, modifier::offset});
  table.add(
      name + type,
      {.run = atomic<T, F>, .accepted = modifier::offset, .destinations = 0});
}

template <typename U, typename Real> void addAtomics(OpcodeTable &table) {
  using I = std::make_signed_t<U>;
  addAtomic<U, sum<U>>(table, "ds_add", 'u');
  addAtomic<U, subtracted<U>>(table, "ds_sub", 'u');
  addAtomic<U, incremented<U>>(table, "ds_inc", 'u');
  addAtomic<U, decremented<U>>(table, "ds_dec", 'u');
  addAtomic<U, minimum<U>>(table, "ds_min", 'u');
  addAtomic<U, maximum<U>>(table, "ds_max", 'u');
  addAtomic<I, minimum<I>>(table, "ds_min", 'i');
  addAtomic<I, maximum<I>>(table, "ds_max", 'i');
  addAtomic<U, bitAnd<U>>(table, "ds_and", 'b');
  addAtomic<U, bitOr<U>>(table, "ds_or", 'b');
  addAtomic<U, bitXor<U>>(table, "ds_xor", 'b');
  addAtomic<U, maskedOr<U>>(table, "ds_mskor", 'b');
  addAtomic<U, stored<U>>(table, "ds_cmpst", 'b');
  addAtomic<Real, sum<Real>>(table, "ds_add", 'f');
  addAtomic<Real, minimum<Real>>(table, "ds_min", 'f');
  addAtomic<Real, maximum<Real>>(table, "ds_max", 'f');
  table.add("ds_wrxchg_rtn_b" + std::to_string(bitsOf<U>),
            {atomic<U, exchanged<U>>, modifier::offset});
}

/// The operand counts the other waves that take part.
void gridBarrier(Wave &wave, const Instruction &inst) {
  Kernel &kernel = wave.kernel;
  if (!wave.gridBarrierRound) {
    wave.gridBarrierRound = kernel.gridBarrierRound;
    const unsigned lane = std::countr_zero(wave.exec()) % maxLanes;
    if (kernel.wavesAtGridBarrier++ >= wave.vector(inst.operands[0])[lane]) {
      kernel.wavesAtGridBarrier = 0;
      ++kernel.gridBarrierRound;
    }
  }
  if (wave.gridBarrierRound != kernel.gridBarrierRound) {
    wave.gridBarrierRound.reset();
    return;
  }
  wave.pc = inst.address;
  wave.state = Wave::State::Sleeping;
}

void addGridBarrier(OpcodeTable &table) {
  // The count that it sets comes again with each ds_gws_barrier.
  table.add("ds_gws_init", {.run = [](Wave &, const Instruction &) {},
                            .accepted = modifier::gds,
                            .destinations = 0});
  table.add("ds_gws_barrier", {.run = gridBarrier,
                               .accepted = modifier::gds,
                               .destinations = 0,
                               .endsBlock = true});
}

Opcode moving(Handler run, Transfer transfer) {
  return {run, modifier::offset, transfer.variant()};
}

} // namespace

void addLds(OpcodeTable &table) {
  constexpr unsigned longStride = 64;
  addGridBarrier(table);
  addAtomics<U32, float>(table);
  addAtomics<U64, double>(table);
  table.add({
      {"ds_read_u8", moving(read, {1})},
      {"ds_read_i8", moving(read, {1, true})},
      {"ds_read_u16", moving(read, {2})},
      {"ds_read_i16", moving(read, {2, true})},
      {"ds_read_u8_d16", moving(read, {1, false, Part::LowWord})},
      {"ds_read_i8_d16", moving(read, {1, true, Part::LowWord})},
      {"ds_read_u16_d16", moving(read, {2, false, Part::LowWord})},
      {"ds_read_u8_d16_hi", moving(read, {1, false, Part::HighWord})},
      {"ds_read_i8_d16_hi", moving(read, {1, true, Part::HighWord})},
      {"ds_read_u16_d16_hi", moving(read, {2, false, Part::HighWord})},
      {"ds_write_b8", moving(write, {1})},
      {"ds_write_b16", moving(write, {2})},
      {"ds_write_b8_d16_hi", moving(write, {1, false, Part::HighWord})},
      {"ds_write_b16_d16_hi", moving(write, {2, false, Part::HighWord})},
  });
  for (unsigned dwords = 1; dwords <= Transfer::maxDwords; ++dwords) {
    const Transfer whole{static_cast<uint16_t>(dwords * dwordBytes)};
    const std::string suffix = "_b" + std::to_string(dwords * bitsOf<U32>);
    table.add(
        {{"ds_read", moving(read, whole)}, {"ds_write", moving(write, whole)}},
        suffix);
    if (dwords <= 2)
      table.add({{"ds_read2", moving(readTwo<1>, whole)},
                 {"ds_write2", moving(writeTwo<1>, whole)},
                 {"ds_read2st64", moving(readTwo<longStride>, whole)},
                 {"ds_write2st64", moving(writeTwo<longStride>, whole)}},
                suffix);
  }
}

} // namespace sim::isa
