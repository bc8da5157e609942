// A decoded instruction.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_INSTRUCTION_H
#define AMDGPU_SIM_ISA_INSTRUCTION_H

#include "lanes.h"

#include <stdexcept>
#include <string>

namespace sim::isa {

class Wave;
struct Instruction;
using Handler = void (*)(Wave &, const Instruction &);

/// Thrown for what the interpreter cannot do. The loop that runs the wave adds
/// the instruction's name and address.
struct Unsupported : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Scalar registers with a name. The last three follow the hardware's 128.
namespace reg {
constexpr unsigned flatScratch = 102;
constexpr unsigned vcc = 106;
constexpr unsigned m0 = 124;
constexpr unsigned exec = 126;
constexpr unsigned sharedBase = 128;
constexpr unsigned privateBase = 130;
/// Takes what is written to `null`.
constexpr unsigned discarded = 132;
constexpr unsigned count = 134;
} // namespace reg

struct Operand {
  enum class Kind : uint8_t { Off, Sgpr, Vgpr, Agpr, Constant };

  Kind kind = Kind::Off;
  bool negate = false;
  bool absolute = false;
  bool signExtend = false;
  /// A constant held in a dword of its own, not named by the operand's code.
  bool literal = false;
  /// The first register.
  uint16_t index = 0;
  /// A constant's bits depend on the type that it is read as.
  uint32_t asHalf = 0;
  uint32_t as32 = 0;
  uint64_t as64 = 0;

  bool isVector() const { return kind == Kind::Vgpr || kind == Kind::Agpr; }
};

/// Groups of modifiers. Each opcode lists those that it implements.
using Modifiers = uint32_t;
namespace modifier {
constexpr Modifiers clamp = 1U << 0;
constexpr Modifiers sdwa = 1U << 1;
constexpr Modifiers dpp = 1U << 2;
constexpr Modifiers opSel = 1U << 3;
constexpr Modifiers opSelHi = 1U << 4;
constexpr Modifiers negateHalves = 1U << 5;
constexpr Modifiers offset = 1U << 6;
constexpr Modifiers glc = 1U << 7;
constexpr Modifiers streaming = 1U << 8;
constexpr Modifiers offen = 1U << 9;
constexpr Modifiers gds = 1U << 10;
} // namespace modifier

/// Sub-dword addressing: which bits of each register take part.
struct Sdwa {
  enum class Unused : uint8_t { Pad, SignExtend, Preserve };
  std::array<BitField, 3> source{wholeDword, wholeDword, wholeDword};
  BitField destination = wholeDword;
  Unused unused = Unused::Pad;
};

/// Data-parallel primitives: each lane takes its first source from another.
struct Dpp {
  static constexpr uint8_t noLane = maxLanes;
  Lanes<uint8_t> from{};
  LaneMask enabled = allLanes;
  /// Whether a lane without a source reads zero, or else is left out.
  bool zeroFill = false;
  /// Whether a lane that EXEC leaves out can be a source.
  bool readsInactive = false;
};

struct Instruction {
  static constexpr unsigned maxOperands = 5;

  Handler run = nullptr;
  /// Lets opcodes share a handler, which gives it its meaning.
  uint32_t variant = 0;
  Modifiers modifiers = 0;
  /// The low half of the first dword, where many formats have an immediate.
  uint16_t immediate = 0;
  uint8_t size = 0;
  uint8_t destinations = 0;
  uint8_t operandCount = 0;
  /// One bit for each operand.
  uint8_t opSel = 0;
  uint8_t opSelHi = 0;
  uint8_t negateLow = 0;
  uint8_t negateHigh = 0;
  /// Whether a 16-bit result leaves the register's other half alone.
  bool keepsOtherHalf = false;
  int32_t offset = 0;
  /// In the order of the assembly language.
  std::array<Operand, maxOperands> operands;
  Sdwa sdwa;
  Dpp dpp;
  uint64_t address = 0;
  std::string text;

  bool has(Modifiers any) const { return (modifiers & any) != 0; }
  const Operand &source(unsigned index) const {
    return operands[destinations + index];
  }
};

} // namespace sim::isa

#endif
