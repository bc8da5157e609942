//===-- sanitizer_device_stats.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts of device blocks and their bytes, for each device.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_DEVICE_STATS_H
#define SANITIZER_DEVICE_STATS_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __sanitizer {

// Live bytes are the program's sizes; quarantined bytes include redzones, as
// the quarantine's limit does. Usable when zero-initialized. Not thread-safe.
class DeviceStats {
 public:
  struct Count {
    uptr blocks;
    uptr bytes;
  };
  struct Counts {
    Count live;
    Count peak;
    Count quarantined;
    uptr padded_live_bytes;
  };

  // Called when a block has entered its state, and before it leaves it.
  void Add(const DeviceBlock &block) { Change(block, 1); }
  void Subtract(const DeviceBlock &block) { Change(block, -1); }

  const Counts &Get(DeviceId device) const { return devices_[device]; }

  static void Print(DeviceId device, const Counts &counts) {
    if (device == kHostDevice)
      Printf("Stats: device runtime's host memory:");
    else if (device == kUnknownDevice)
      Printf("Stats: unidentified devices:");
    else
      Printf("Stats: device %d:", device);
    Printf(
        " live %zu blocks, %zu bytes; peak %zu blocks, %zu bytes; quarantined "
        "%zu blocks, %zu bytes\n",
        counts.live.blocks, counts.live.bytes, counts.peak.blocks,
        counts.peak.bytes, counts.quarantined.blocks, counts.quarantined.bytes);
  }

 private:
  void Change(const DeviceBlock &block, sptr sign) {
    if (block.IsAdopted() || block.state == DeviceBlock::kOrphaned)
      return;
    Counts &counts = devices_[block.source.device];
    Count &count = block.IsUsable() ? counts.live : counts.quarantined;
    count.blocks += sign;
    count.bytes += sign * (block.IsUsable() ? block.size : block.RealSize());
    counts.padded_live_bytes += block.IsUsable() ? sign * block.RealSize() : 0;
    counts.peak.blocks = Max(counts.peak.blocks, counts.live.blocks);
    counts.peak.bytes = Max(counts.peak.bytes, counts.live.bytes);
  }

  Counts devices_[kDeviceIdCount];
};

}  // namespace __sanitizer

#endif  // SANITIZER_DEVICE_STATS_H
