// Reads the disassembler's text into an Instruction.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_PARSER_H
#define AMDGPU_SIM_ISA_PARSER_H

#include "instruction.h"

#include <string_view>

namespace sim::isa {

/// The mnemonic, without the suffix that names its encoding.
std::string_view opcodeName(std::string_view text);

/// Fills in the operands and modifiers from the instruction's text. Throws
/// Unsupported for any word that is not understood, or not among `accepted`.
///
/// The text is LLVM's stable account of an instruction: the layout of an
/// MCInst's operands is in no installed header.
void parseOperands(Instruction &inst, Modifiers accepted);

} // namespace sim::isa

#endif
