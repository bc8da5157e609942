// The attributes of ordinary host memory under shared virtual memory, which is
// how the runtimes register host ranges and implement managed memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_SVM_H
#define AMDGPU_SIM_DRIVER_SVM_H

#include "driver/interval_map.h"
#include "driver/kfd_abi.h"
#include "driver/topology.h"

#include <bitset>
#include <span>

namespace sim {

using GpuSet = std::bitset<MaxGpus>;

/// Nothing migrates: locations are only remembered.
class SvmRanges {
public:
  using AttributeList = std::span<kfd_ioctl_svm_attribute>;

  struct Attributes {
    static constexpr uint32_t defaultGranularity = 9;

    uint32_t preferred = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
    uint32_t prefetched = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
    uint32_t flags =
        KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT;
    uint32_t granularity = defaultGranularity;
    GpuSet access;
    GpuSet accessInPlace;
  };

  explicit SvmRanges(const Settings &settings) : settings_(settings) {}

  /// With XNACK, a range that was never described is open to every GPU.
  void set(uint64_t begin, uint64_t end, AttributeList list, bool xnack);
  /// Answers with what all pages of the range have in common.
  void get(uint64_t begin, uint64_t end, AttributeList list, bool xnack) const;
  void forget(uint64_t begin, uint64_t end) { ranges_.erase(begin, end); }

  /// Null unless the address was made accessible to the GPU.
  const Attributes *mappedFor(unsigned gpu, uint64_t address) const;

private:
  void apply(Attributes &attributes, AttributeList list) const;

  const Settings &settings_;
  IntervalMap<Attributes> ranges_;
};

} // namespace sim

#endif
