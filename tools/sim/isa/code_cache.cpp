// Fetches, decodes and caches instructions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "code_cache.h"

#include "parser.h"

#include <sstream>

namespace sim::isa {
namespace {

/// What follows a short instruction need not be mapped.
std::vector<uint32_t> fetch(uint64_t address, GlobalMemory &memory) {
  constexpr size_t longestInstruction = 3;
  std::vector<uint32_t> code;
  do {
    code.push_back(memory.fetch(address));
    address += dwordBytes;
  } while (code.size() < longestInstruction && memory.isExecutable(address));
  return code;
}

/// Returns whether the instruction ends its block.
bool bind(Instruction &inst, const OpcodeTable &opcodes) {
  const Opcode *opcode = opcodes.find(opcodeName(inst.text));
  if (opcode == nullptr)
    throw UnknownInstruction(inst.text, inst.address);
  if (opcode->implicit == Opcode::Implicit::ExecAsResult)
    inst.operands.at(inst.operandCount++) = {.kind = Operand::Kind::Sgpr,
                                             .index = reg::exec};
  parseOperands(inst, opcode->accepted);
  inst.run = opcode->run;
  inst.variant = opcode->variant;
  inst.destinations = opcode->destinations;
  inst.keepsOtherHalf = opcode->keepsOtherHalf;
  if (opcode->implicit == Opcode::Implicit::Destination)
    inst.operands.at(inst.operandCount++) = inst.operands[0];
  else if (opcode->implicit == Opcode::Implicit::Vcc)
    inst.operands.at(inst.operandCount++) = {.kind = Operand::Kind::Sgpr,
                                             .index = reg::vcc};
  return opcode->endsBlock;
}

bool decode(Instruction &inst, std::span<uint32_t> code,
            Disassembler &disassembler, const OpcodeTable &opcodes) {
  auto line = disassembler.disassemble(code);
  if (!line) {
    std::ostringstream name;
    name << ".long 0x" << std::hex << code[0];
    throw UnknownInstruction(name.str(), inst.address);
  }
  inst.text = std::move(line->text);
  inst.size = line->size;
  inst.immediate = lowWord.of(code[0]);
  try {
    return bind(inst, opcodes);
  } catch (const Unsupported &reason) {
    throw UnknownInstruction(inst.text + " (" + reason.what() + ")",
                             inst.address);
  }
}

} // namespace

CodeCache::CodeCache() : targets_(std::make_unique<Targets>()) {}
CodeCache::~CodeCache() = default;

void CodeCache::forget(uint64_t address, uint64_t size) {
  for (auto &[target, code] : targets_->code)
    code.forget(address, size);
}

void CodeCache::clear() {
  for (auto &[target, code] : targets_->code)
    code.clear();
}

DecodedCode &CodeCache::of(Target target) {
  return targets_->code.try_emplace(target, target).first->second;
}

const DecodedCode::Block &DecodedCode::at(uint64_t address,
                                          GlobalMemory &memory) {
  auto found = blocks_.find(address);
  if (found == blocks_.end())
    found = blocks_.emplace(address, decodeBlock(address, memory)).first;
  return found->second;
}

void DecodedCode::forget(uint64_t address, uint64_t size) {
  std::erase_if(blocks_, [&](const auto &entry) {
    return entry.first < address ? entry.second.end > address
                                 : entry.first - address < size;
  });
}

DecodedCode::Block DecodedCode::decodeBlock(uint64_t address,
                                            GlobalMemory &memory) {
  Block block{{}, address};
  for (bool last = false; !last;) {
    Instruction inst;
    inst.address = block.end;
    try {
      std::vector<uint32_t> code = fetch(inst.address, memory);
      last = decode(inst, code, disassembler_, opcodes_);
    } catch (const std::runtime_error &) {
      // What comes before runs first, and then the error heads a block.
      if (block.instructions.empty())
        throw;
      break;
    }
    block.end += inst.size;
    block.instructions.push_back(std::move(inst));
  }
  return block;
}

} // namespace sim::isa
