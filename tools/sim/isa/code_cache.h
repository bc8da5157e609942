// Decodes straight runs of instructions, once each.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_CODE_CACHE_H
#define AMDGPU_SIM_ISA_CODE_CACHE_H

#include "disassembler.h"
#include "dispatch.h"
#include "global_memory.h"
#include "opcodes.h"

#include <map>
#include <vector>

namespace sim::isa {

/// The code that has run as one target.
class DecodedCode {
public:
  /// Never empty. Only the last instruction may jump or wait.
  struct Block {
    std::vector<Instruction> instructions;
    uint64_t end;
  };

  explicit DecodedCode(Target target)
      : disassembler_(target), opcodes_(target.arch) {}

  const Block &at(uint64_t address, GlobalMemory &memory);
  void forget(uint64_t address, uint64_t size);
  void clear() { blocks_.clear(); }

private:
  Block decodeBlock(uint64_t address, GlobalMemory &memory);

  Disassembler disassembler_;
  OpcodeTable opcodes_;
  std::unordered_map<uint64_t, Block> blocks_;
};

/// Each is made at first use, so that a process without kernels pays nothing.
struct CodeCache::Targets {
  std::map<Target, DecodedCode> code;
};

} // namespace sim::isa

#endif
