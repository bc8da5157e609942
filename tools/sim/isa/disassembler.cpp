// The interpreter's only use of LLVM.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "disassembler.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <array>
#include <mutex>
#include <stdexcept>

namespace sim::isa {

Disassembler::Disassembler(Target target) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
  });
  const std::string name = nameOf(target.arch);
  const std::string features =
      "+wavefrontsize" + std::to_string(target.waveSize);
  context_ = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", name.c_str(),
                                         features.c_str(), nullptr, 0, nullptr,
                                         nullptr);
  if (context_ == nullptr)
    throw std::runtime_error("LLVM has no disassembler for " + name);
}

Disassembler::~Disassembler() { LLVMDisasmDispose(context_); }

std::optional<Disassembler::Line>
Disassembler::disassemble(std::span<uint32_t> code) {
  constexpr size_t longestLine = 256;
  std::array<char, longestLine> buffer{};
  const size_t size =
      LLVMDisasmInstruction(context_, reinterpret_cast<uint8_t *>(code.data()),
                            code.size_bytes(), 0, buffer.data(), buffer.size());
  if (size == 0)
    return std::nullopt;
  std::string text = buffer.data();
  text.erase(0, text.find_first_not_of(" \t"));
  text.erase(text.find_last_not_of(' ') + 1);
  return Line{text, static_cast<unsigned>(size)};
}

} // namespace sim::isa
