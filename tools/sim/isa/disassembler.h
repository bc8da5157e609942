// Machine code to assembly language, by LLVM's MC disassembler.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_DISASSEMBLER_H
#define AMDGPU_SIM_ISA_DISASSEMBLER_H

#include "target.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace sim::isa {

class Disassembler {
public:
  struct Line {
    std::string text;
    unsigned size;
  };

  explicit Disassembler(Target target);
  Disassembler(const Disassembler &) = delete;
  Disassembler &operator=(const Disassembler &) = delete;
  ~Disassembler();

  /// The instruction that `code` starts with, if there is one.
  std::optional<Line> disassemble(std::span<uint32_t> code);

private:
  void *context_;
};

} // namespace sim::isa

#endif
