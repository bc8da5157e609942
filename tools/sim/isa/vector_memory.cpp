// Flat, global, scratch and buffer loads, stores and atomics.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "addresses.h"
#include "opcodes.h"
#include "transfer.h"
#include "vector_operands.h"

namespace sim::isa {
namespace {

using Part = Transfer::Part;

constexpr Modifiers accepted =
    modifier::offset | modifier::glc | modifier::streaming | modifier::offen;

/// Calls `move` with a zero of the type that the transfer is made of. Aligned
/// pairs of dwords move together, since programs rely on their being atomic.
template <typename Move> bool inUnits(Transfer transfer, Move move) {
  if (transfer.part != Part::Whole)
    return false;
  if (transfer.bytes == 1)
    return transfer.isSigned ? move(int8_t{}) : move(uint8_t{});
  if (transfer.bytes == 2)
    return transfer.isSigned ? move(I16{}) : move(U16{});
  return transfer.bytes % sizeof(U64) == 0 ? move(U64{}) : move(U32{});
}

/// The quick way for a whole wave. False if the lanes must go one by one.
template <Access Kind>
bool moveAtOnce(Wave &wave, const Addresses &addresses, const Operand &data,
                Transfer transfer) {
  constexpr bool isLoad = Kind == Access::Read;
  if (transfer.bytes == dwordBytes)
    if (Lanes<U32> *row = addresses.commonScratchRow(!isLoad)) {
      Lanes<U32> &values = wave.vector(data);
      copyLanes(wave.exec(), isLoad ? *row : values, isLoad ? values : *row);
      return true;
    }
  return inUnits(transfer, [&]<typename Unit>(Unit) {
    constexpr bool isPair = sizeof(Unit) == sizeof(U64);
    Lanes<std::byte *> host;
    if (!addresses.translateAll(transfer.bytes, sizeof(Unit), Kind, host))
      return false;
    for (unsigned at = 0; at < transfer.bytes; at += sizeof(Unit)) {
      Lanes<U32> &low = wave.vector(data, at / dwordBytes);
      Lanes<U32> &high = wave.vector(data, at / dwordBytes + (isPair ? 1 : 0));
      forEachLane(wave.exec(), [&low, &high, &host, at](unsigned lane) {
        if constexpr (isLoad) {
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): as sbyte must
          const auto value = static_cast<I64>(hostLoad<Unit>(host[lane] + at));
          low[lane] = value;
          if (isPair)
            high[lane] = highDword(value);
        } else {
          hostStore<Unit>(host[lane] + at, joinDwords(low[lane], high[lane]));
        }
      });
    }
    return true;
  });
}

template <Addressing A> void load(Wave &wave, const Instruction &inst) {
  const Transfer transfer = Transfer::of(inst);
  const Addresses addresses(wave, inst, A, 1, 2);
  if (moveAtOnce<Access::Read>(wave, addresses, inst.operands[0], transfer))
    return;
  const TransferRegisters to(wave, inst.operands[0], transfer);
  forEachLane(wave.exec(), [&](unsigned lane) {
    TransferRegisters::Data data{};
    addresses.load(lane, transfer.bytes, data.data());
    to.set(lane, data);
  });
}

template <Addressing A> void store(Wave &wave, const Instruction &inst) {
  // Only buffer instructions name their data before their address.
  constexpr unsigned dataPlace = A == Addressing::Buffer ? 0 : 1;
  const Transfer transfer = Transfer::of(inst);
  const Addresses addresses(wave, inst, A, 1 - dataPlace, 2);
  if (moveAtOnce<Access::Write>(wave, addresses, inst.operands[dataPlace],
                                transfer))
    return;
  const TransferRegisters from(wave, inst.operands[dataPlace], transfer);
  forEachLane(wave.exec(), [&](unsigned lane) {
    addresses.store(lane, transfer.bytes, from.get(lane).data());
  });
}

/// The variant is the Addressing. With glc the old value is returned: to an
/// extra first operand, or for a buffer in place of the data. F takes the old
/// value and one or two Ts of data.
template <typename T, auto F> void atomic(Wave &wave, const Instruction &inst) {
  const auto addressing = static_cast<Addressing>(inst.variant);
  const bool isBuffer = addressing == Addressing::Buffer;
  const bool returns = inst.has(modifier::glc);
  const unsigned first = isBuffer || returns ? 1 : 0;
  const Addresses addresses(wave, inst, addressing, first,
                            isBuffer ? 2 : first + 2);
  const Operand &data = inst.operands[isBuffer ? 0 : first + 1];
  forEachLane(wave.exec(), [&](unsigned lane) {
    const auto update = [&](T old) {
      const T value = laneValue<T>(wave, data, lane);
      if constexpr (std::is_invocable_v<decltype(F), T, T>)
        return F(old, value);
      else
        return F(old, value,
                 laneValue<T>(wave, data, lane, sizeof(T) / dwordBytes));
    };
    std::byte *target = addresses.atomicTarget(lane, sizeof(T));
    const T old = target != nullptr ? updateAtomically<T>(target, update) : T{};
    if (returns)
      setLaneValue(wave, inst.operands[0], lane, old);
  });
}

template <typename T> T swappedIfEqual(T old, T desired, T expected) {
  return old == expected ? desired : old;
}

U32 subtractedToZero(U32 old, U32 data) { return old - std::min(old, data); }

/// This one adder has no denormals.
float flushedSum(float a, float b) { return flushed(flushed(a) + flushed(b)); }

U32 sumOfHalves(U32 a, U32 b) {
  const auto add = [&](BitField part) {
    return toBits(sum(fromBits<Half>(part.of(a)), fromBits<Half>(part.of(b))));
  };
  return highWord.replaced(add(lowWord), add(highWord));
}

void addAtomic(OpcodeTable &table, const std::string &name, Handler run) {
  const auto opcode = [&](Addressing addressing) {
    return Opcode{run, accepted, static_cast<U32>(addressing)};
  };
  table.add({{"flat", opcode(Addressing::Flat)},
             {"global", opcode(Addressing::Global)},
             {"buffer", opcode(Addressing::Buffer)}},
            "_atomic_" + name);
}

template <typename U>
void addIntegerAtomics(OpcodeTable &table, const std::string &suffix) {
  using I = std::make_signed_t<U>;
  addAtomic(table, "swap" + suffix, atomic<U, exchanged<U>>);
  addAtomic(table, "cmpswap" + suffix, atomic<U, swappedIfEqual<U>>);
  addAtomic(table, "add" + suffix, atomic<U, sum<U>>);
  addAtomic(table, "sub" + suffix, atomic<U, subtracted<U>>);
  addAtomic(table, "smin" + suffix, atomic<I, minimum<I>>);
  addAtomic(table, "umin" + suffix, atomic<U, minimum<U>>);
  addAtomic(table, "smax" + suffix, atomic<I, maximum<I>>);
  addAtomic(table, "umax" + suffix, atomic<U, maximum<U>>);
  addAtomic(table, "and" + suffix, atomic<U, bitAnd<U>>);
  addAtomic(table, "or" + suffix, atomic<U, bitOr<U>>);
  addAtomic(table, "xor" + suffix, atomic<U, bitXor<U>>);
  addAtomic(table, "inc" + suffix, atomic<U, incremented<U>>);
  addAtomic(table, "dec" + suffix, atomic<U, decremented<U>>);
}

struct Shape {
  const char *name;
  Transfer transfer;
};

constexpr auto loads = std::to_array<Shape>({
    {"ubyte", {1}},
    {"sbyte", {1, true}},
    {"ushort", {2}},
    {"sshort", {2, true}},
    {"dword", {4}},
    {"dwordx2", {8}},
    {"dwordx3", {12}},
    {"dwordx4", {16}},
    {"ubyte_d16", {1, false, Part::LowWord}},
    {"sbyte_d16", {1, true, Part::LowWord}},
    {"short_d16", {2, false, Part::LowWord}},
    {"ubyte_d16_hi", {1, false, Part::HighWord}},
    {"sbyte_d16_hi", {1, true, Part::HighWord}},
    {"short_d16_hi", {2, false, Part::HighWord}},
});

constexpr auto stores = std::to_array<Shape>({
    {"byte", {1}},
    {"short", {2}},
    {"dword", {4}},
    {"dwordx2", {8}},
    {"dwordx3", {12}},
    {"dwordx4", {16}},
    {"byte_d16_hi", {1, false, Part::HighWord}},
    {"short_d16_hi", {2, false, Part::HighWord}},
});

template <Addressing A>
void addTransfers(OpcodeTable &table, const std::string &prefix) {
  for (const Shape &shape : loads)
    table.add(prefix + "_load_" + shape.name,
              {load<A>, accepted, shape.transfer.variant()});
  for (const Shape &shape : stores)
    table.add(prefix + "_store_" + shape.name,
              {store<A>, accepted, shape.transfer.variant()});
}

} // namespace

void addVectorMemory(OpcodeTable &table) {
  addTransfers<Addressing::Flat>(table, "flat");
  addTransfers<Addressing::Global>(table, "global");
  addTransfers<Addressing::Scratch>(table, "scratch");
  addTransfers<Addressing::Buffer>(table, "buffer");
  addIntegerAtomics<U32>(table, "");
  addIntegerAtomics<U64>(table, "_x2");
  addAtomic(table, "add_f32", atomic<float, flushedSum>);
  addAtomic(table, "pk_add_f16", atomic<U32, sumOfHalves>);
  addAtomic(table, "add_f64", atomic<double, sum<double>>);
  addAtomic(table, "min_f64", atomic<double, minimum<double>>);
  addAtomic(table, "max_f64", atomic<double, maximum<double>>);
  addAtomic(table, "fmin", atomic<float, minimum<float>>);
  addAtomic(table, "fmax", atomic<float, maximum<float>>);
  addAtomic(table, "fmin_x2", atomic<double, minimum<double>>);
  addAtomic(table, "fmax_x2", atomic<double, maximum<double>>);
  addAtomic(table, "csub", atomic<U32, subtractedToZero>);
}

} // namespace sim::isa
