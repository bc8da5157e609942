// Runs assembly language on the interpreter, with no driver or runtime.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_BENCH_H
#define AMDGPU_SIM_ISA_BENCH_H

#include "isa/dispatch.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace sim::isa {

/// A machine with a kernel and some data. The kernel starts with its scratch
/// buffer in s[0:3], the data's address in s[4:5], its workgroup in s6 and its
/// work-item in v0, or on gfx1030 in v0 to v2.
class Bench : public testing::Test, public Machine {
protected:
  static constexpr uint64_t descriptorAddress = 0x10000;
  static constexpr uint64_t entryAddress = descriptorAddress + 256;
  static constexpr uint64_t dataAddress = 0x200000;
  static constexpr uint64_t ldsAperture = uint64_t{1} << 48;
  static constexpr uint64_t scratchAperture = uint64_t{2} << 48;
  static constexpr uint64_t now = 0x1122334455;
  static constexpr size_t pageSize = 4096;

  Bench();

  /// Lines may also end in '|', to keep short programs on one line.
  void assemble(std::string body);
  /// Runs the kernel to its end.
  void run();
  void run(const std::string &body);

  /// Spans end with the page, and the kernel is read-only.
  std::span<std::byte> translate(uint64_t address, Access access) override;
  Arch arch() const override { return target.arch; }
  void interrupt(uint32_t payload) override { interrupts.push_back(payload); }
  uint64_t clock() override { return now; }

  Target target{Arch::Gfx90a, 64};
  Launch launch{};
  CodeCache code;
  std::vector<std::byte> image;
  alignas(pageSize) std::array<uint32_t, pageSize / 2> data{};
  std::vector<uint32_t> interrupts;
};

} // namespace sim::isa

#endif
