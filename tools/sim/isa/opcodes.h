// The table of opcodes, which each instruction family adds its rows to.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_OPCODES_H
#define AMDGPU_SIM_ISA_OPCODES_H

#include "instruction.h"
#include "target.h"

#include <initializer_list>
#include <string_view>
#include <unordered_map>

namespace sim::isa {

struct Opcode {
  /// An operand that the assembly language leaves out: a last source, or the
  /// result.
  enum class Implicit : uint8_t { None, Destination, Vcc, ExecAsResult };

  Handler run;
  Modifiers accepted = 0;
  uint32_t variant = 0;
  uint8_t destinations = 1;
  Implicit implicit = Implicit::None;
  /// Whether it may jump, or make the wave wait or end.
  bool endsBlock = false;
  bool keepsOtherHalf = false;

  Opcode reading(Implicit source) const {
    Opcode result = *this;
    result.implicit = source;
    return result;
  }
  Opcode accumulating() const { return reading(Implicit::Destination); }
  /// For VOP3 opcodes that can name either half of a register.
  Opcode withOpSel() const {
    Opcode result = *this;
    result.accepted |= modifier::opSel;
    result.keepsOtherHalf = true;
    return result;
  }
};

/// It has the opcodes of both models, since the disassembler gives only those
/// that a model has.
class OpcodeTable {
public:
  struct Row {
    std::string_view name;
    Opcode opcode;
  };

  explicit OpcodeTable(Arch arch);

  /// For a name that means one thing on each model.
  Arch arch() const { return arch_; }

  void add(const std::string &name, const Opcode &opcode);
  /// The suffix goes after each name, for rows that a template shares.
  void add(std::initializer_list<Row> rows, std::string_view suffix = "");
  const Opcode *find(std::string_view name) const;

private:
  void adaptToRadeon();

  Arch arch_;
  std::unordered_map<std::string, Opcode> opcodes_;
};

void addScalarAlu(OpcodeTable &table);
void addScalarControl(OpcodeTable &table);
void addScalarMemory(OpcodeTable &table);
void addVectorInteger(OpcodeTable &table);
void addVectorFloat(OpcodeTable &table);
void addVectorDivision(OpcodeTable &table);
void addVectorConvert(OpcodeTable &table);
void addVectorCompare(OpcodeTable &table);
void addVectorPacked(OpcodeTable &table);
void addVectorMemory(OpcodeTable &table);
void addCrossLane(OpcodeTable &table);
void addLds(OpcodeTable &table);

} // namespace sim::isa

#endif
