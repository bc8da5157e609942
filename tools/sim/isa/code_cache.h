// Decodes straight runs of instructions, once each.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_CODE_CACHE_H
#define AMDGPU_SIM_ISA_CODE_CACHE_H

#include "disassembler.h"
#include "dispatch.h"
#include "global_memory.h"
#include "opcodes.h"

#include <vector>

namespace sim::isa {

class CodeCache::Blocks {
public:
  /// Never empty. Only the last instruction may jump or wait.
  struct Block {
    std::vector<Instruction> instructions;
    uint64_t end;
  };

  const Block &at(uint64_t address, GlobalMemory &memory);
  void forget(uint64_t address, uint64_t size);
  void clear() { blocks_.clear(); }

private:
  struct Decoder {
    Disassembler disassembler;
    OpcodeTable opcodes;
  };

  Block decodeBlock(uint64_t address, GlobalMemory &memory);

  /// Made at first use, so that a process without kernels pays nothing.
  std::unique_ptr<Decoder> decoder_;
  std::unordered_map<uint64_t, Block> blocks_;
};

} // namespace sim::isa

#endif
