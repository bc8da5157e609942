// Assembles with llvm-mc.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "bench.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace sim::isa {
namespace {

constexpr const char *header = R"(
.amdhsa_kernel kernel
.amdhsa_user_sgpr_private_segment_buffer 1
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_float_denorm_mode_32 3
.amdhsa_next_free_vgpr 24
.amdhsa_next_free_sgpr 32
)";

constexpr const char *entry = R"(
.end_amdhsa_kernel
.p2align 8
kernel:
)";

std::vector<std::byte> outputOf(const std::string &command) {
  FILE *pipe = popen(command.c_str(), "r");
  if (pipe == nullptr)
    throw std::runtime_error("cannot start a shell");
  std::vector<std::byte> output;
  for (int c = 0; (c = fgetc(pipe)) != EOF;)
    output.push_back(static_cast<std::byte>(c));
  if (pclose(pipe) != 0 || output.empty())
    throw std::runtime_error("failed: " + command);
  return output;
}

} // namespace

Bench::Bench() {
  hsa_kernel_dispatch_packet_t &packet = launch.packet;
  packet.workgroup_size_x = packet.grid_size_x = 64;
  packet.workgroup_size_y = packet.grid_size_y = 1;
  packet.workgroup_size_z = packet.grid_size_z = 1;
  packet.private_segment_size = 64;
  packet.group_segment_size = 2048;
  packet.kernel_object = descriptorAddress;
  packet.kernarg_address = reinterpret_cast<void *>(dataAddress);
  launch.ldsAperture = ldsAperture;
  launch.scratchAperture = scratchAperture;
}

void Bench::assemble(std::string body) {
  std::ranges::replace(body, '|', '\n');
  const char *ofModel = target.isRadeon() ? ".amdhsa_system_vgpr_workitem_id 2"
                                          : ".amdhsa_accum_offset 16";
  image = outputOf("echo '" + (header + std::string(ofModel) + entry + body) +
                   "\ns_endpgm' | '" LLVM_TOOLS
                   "/llvm-mc' -triple=amdgcn-amd-amdhsa -mcpu=" +
                   nameOf(target.arch) + " -mattr=+wavefrontsize" +
                   std::to_string(target.waveSize) +
                   " "
                   "-filetype=obj | '" LLVM_TOOLS
                   "/llvm-objcopy' -O binary -j .text - -");
  // The one relocation that a linker would apply.
  constexpr size_t entryOffsetField = 16;
  constexpr uint64_t entryOffset = entryAddress - descriptorAddress;
  std::memcpy(&image.at(entryOffsetField), &entryOffset, sizeof(entryOffset));
}

void Bench::run() {
  constexpr uint64_t budget = 10000;
  constexpr int patience = 1000;
  Dispatch dispatch(*this, code, launch);
  for (int i = 0; i < patience; ++i)
    if (dispatch.step(budget) == Dispatch::Status::Done)
      return;
  FAIL() << "the kernel does not end";
}

void Bench::run(const std::string &body) {
  assemble(body);
  code.clear();
  run();
}

std::span<std::byte> Bench::translate(uint64_t address, Access access) {
  if (address - descriptorAddress < image.size() && access != Access::Write)
    return std::span(image).subspan(address - descriptorAddress);
  if (address - dataAddress >= sizeof(data) || access == Access::Execute)
    throw MemoryFault(address, access);
  return std::as_writable_bytes(std::span(data))
      .subspan(address - dataAddress, pageSize - address % pageSize);
}

} // namespace sim::isa
