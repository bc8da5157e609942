// Moves data between vector registers and any kind of memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_TRANSFER_H
#define AMDGPU_SIM_ISA_TRANSFER_H

#include "numbers.h"
#include "wave.h"

#include <atomic>

namespace sim::isa {

/// The shape of a load or a store, as an opcode's variant.
struct Transfer {
  enum class Part : uint8_t { Whole, LowWord, HighWord };
  static constexpr unsigned maxDwords = 4;

  uint16_t bytes;
  bool isSigned = false;
  /// The d16 forms use half of the register, and leave the other half alone.
  Part part = Part::Whole;

  static Transfer of(const Instruction &inst) {
    return std::bit_cast<Transfer>(inst.variant);
  }
  uint32_t variant() const { return std::bit_cast<uint32_t>(*this); }
  unsigned dwords() const { return (bytes + dwordBytes - 1) / dwordBytes; }
  BitField bits() const {
    if (part == Part::Whole)
      return wholeDword;
    return part == Part::LowWord ? lowWord : highWord;
  }
};

/// The registers of a transfer, one lane at a time.
class TransferRegisters {
public:
  using Data = std::array<U32, Transfer::maxDwords>;

  TransferRegisters(Wave &wave, const Operand &operand, Transfer transfer,
                    unsigned firstDword = 0)
      : transfer_(transfer) {
    for (unsigned i = 0; i < transfer.dwords(); ++i)
      registers_[i] = &wave.vector(operand, firstDword + i);
  }

  Data get(unsigned lane) const {
    const auto dword = [&](unsigned i) {
      return registers_[i] != nullptr ? (*registers_[i])[lane] : 0;
    };
    return {dword(0) >> transfer_.bits().shift, dword(1), dword(2), dword(3)};
  }

  void set(unsigned lane, const Data &data) const {
    if (transfer_.bytes >= dwordBytes) {
      for (unsigned i = 0; i < transfer_.dwords(); ++i)
        (*registers_[i])[lane] = data[i];
      return;
    }
    const BitField loaded{0, static_cast<uint8_t>(transfer_.bytes * CHAR_BIT)};
    U32 &to = (*registers_[0])[lane];
    to = transfer_.bits().replaced(
        to, transfer_.isSigned ? loaded.signedOf(data[0]) : data[0]);
  }

private:
  Transfer transfer_;
  std::array<Lanes<U32> *, Transfer::maxDwords> registers_{};
};

/// A T in one register or two.
template <typename T>
T laneValue(Wave &wave, const Operand &operand, unsigned lane,
            unsigned firstDword = 0) {
  const U32 low = wave.vector(operand, firstDword)[lane];
  if (sizeof(T) == sizeof(U32))
    return fromBits<T>(low);
  return fromBits<T>(
      joinDwords(low, wave.vector(operand, firstDword + 1)[lane]));
}

template <typename T>
void setLaneValue(Wave &wave, const Operand &operand, unsigned lane, T value) {
  wave.vector(operand)[lane] = toBits(value);
  if (sizeof(T) == sizeof(U64))
    wave.vector(operand, 1)[lane] = highDword(toBits(value));
}

/// Replaces the T at `host` with update(T) atomically, and returns the old one.
template <typename T, typename Update>
T updateAtomically(std::byte *host, Update update) {
  const std::atomic_ref target(*reinterpret_cast<Bits<T> *>(host));
  Bits<T> old = target.load();
  while (
      !target.compare_exchange_weak(old, toBits<T>(update(fromBits<T>(old))))) {
  }
  return fromBits<T>(old);
}

// What the atomics of LDS and of memory have in common.
template <typename T> T exchanged(T /*old*/, T data) { return data; }
template <typename T> T subtracted(T old, T data) { return old - data; }
template <typename T> T incremented(T old, T limit) {
  return old >= limit ? 0 : old + 1;
}
template <typename T> T decremented(T old, T limit) {
  return old == 0 || old > limit ? limit : old - 1;
}

} // namespace sim::isa

#endif
