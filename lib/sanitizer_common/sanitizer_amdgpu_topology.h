//===-- sanitizer_amdgpu_topology.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the allocator needs to know about the machine's agents and pools.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_AMDGPU_TOPOLOGY_H
#define SANITIZER_AMDGPU_TOPOLOGY_H

#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __sanitizer {

// Discover() queries the runtime once, at the start of each lifetime. After
// that the topology is read without a lock. GPUs are numbered in HSA's order.
// Usable when zero-initialized.
class AmdgpuTopology {
 public:
  void Discover();

  // A region has the same handle as its pool. A handle that the runtime did not
  // list gives kUnknownDevice, whose memory is treated as if it were VRAM.
  DeviceId DeviceOfPool(HsaHandle pool) const { return pools_.Find(pool); }
  DeviceId DeviceOfAgent(HsaHandle agent) const { return agents_.Find(agent); }
  HsaHandle AgentOf(DeviceId device) const { return agents_.FirstOf(device); }
  // ROCr lists the host's fine-grained pool first. 0 if it has listed none.
  HsaHandle host_pool() const { return pools_.FirstOf(kHostDevice); }
  uptr gpu_count() const { return gpu_count_; }
  // Returns 0 for a device that is not a GPU.
  uptr VramSize(DeviceId device) const { return vram_sizes_[device]; }

  // Whether ROCr packs small VRAM allocations into larger blocks of its own.
  bool carves_vram_blocks() const { return carves_vram_blocks_; }
  // Whether a request can opt out of that packing; see
  // DeviceSource::is_unpacked.
  bool can_unpack() const { return can_unpack_; }
  // Whether ROCr is itself built with ASan. It then takes over the CPU's view
  // of each GPU block's first page.
  bool runtime_is_instrumented() const { return runtime_is_instrumented_; }

 private:
  class Owners {
   public:
    void Add(HsaHandle handle, DeviceId device);
    DeviceId Find(HsaHandle handle) const;
    HsaHandle FirstOf(DeviceId device) const;
    void Clear() { count_ = 0; }

   private:
    uptr count_;
    struct {
      HsaHandle handle;
      DeviceId device;
    } entries_[8 * kDeviceIdCount];
  };

  void AddAgent(HsaHandle agent);
  void AddPool(HsaHandle pool, DeviceId device);

  Owners agents_;
  Owners pools_;
  uptr gpu_count_;
  uptr vram_sizes_[kDeviceIdCount];
  bool carves_vram_blocks_;
  bool can_unpack_;
  bool runtime_is_instrumented_;
};

AmdgpuTopology &GetAmdgpuTopology();

}  // namespace __sanitizer

#endif  // SANITIZER_AMDGPU_TOPOLOGY_H
