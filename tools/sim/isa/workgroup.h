// The waves that share an LDS and a barrier.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_WORKGROUP_H
#define AMDGPU_SIM_ISA_WORKGROUP_H

#include "wave.h"

namespace sim::isa {

/// A place for a workgroup to run, which later ones reuse.
class Workgroup {
public:
  explicit Workgroup(Kernel &kernel);
  Workgroup(const Workgroup &) = delete;
  Workgroup &operator=(const Workgroup &) = delete;
  ~Workgroup() = default;

  void start(const Dim3 &id);
  /// Gives the waves turns, for about `budget` instructions at most, and adds
  /// their number to `executed`.
  Dispatch::Status run(uint64_t budget, uint64_t &executed);

private:
  bool any(Wave::State state) const;
  void wake(Wave::State state);

  Kernel &kernel_;
  Lds lds_;
  std::vector<Wave> waves_;
};

} // namespace sim::isa

#endif
