// Interleaves the waves of a workgroup.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "workgroup.h"

#include <algorithm>

namespace sim::isa {

using State = Wave::State;

Workgroup::Workgroup(Kernel &kernel)
    : kernel_(kernel), lds_(kernel.launch.packet.group_segment_size),
      waves_(kernel.wavesIn(kernel.groupSize), Wave(kernel, lds_)) {}

void Workgroup::start(const Dim3 &id) {
  // The grid's edge cuts the last workgroup of each dimension short.
  Dim3 size = kernel_.groupSize;
  for (unsigned axis = 0; axis < size.size(); ++axis)
    size[axis] =
        std::min(size[axis], kernel_.gridSize[axis] - id[axis] * size[axis]);
  for (unsigned index = 0; index < kernel_.wavesIn(size); ++index)
    waves_[index].start(id, size, index);
}

bool Workgroup::any(State state) const {
  return std::ranges::any_of(
      waves_, [&](const Wave &wave) { return wave.state == state; });
}

void Workgroup::wake(State state) {
  for (Wave &wave : waves_)
    if (wave.state == state)
      wave.state = State::Ready;
}

Dispatch::Status Workgroup::run(uint64_t budget, uint64_t &executed) {
  // Bounds the time that a wave spins on one that is yet to have its turn.
  constexpr uint64_t longestTurn = 1000;
  const uint64_t start = executed;
  wake(State::Sleeping);
  while (executed - start < budget) {
    for (Wave &wave : waves_)
      executed += wave.run(std::min(budget, longestTurn));
    if (any(State::Ready))
      continue;
    if (any(State::Sleeping))
      return Dispatch::Status::Waiting;
    if (!any(State::AtBarrier))
      return Dispatch::Status::Done;
    wake(State::AtBarrier);
  }
  return Dispatch::Status::Running;
}

} // namespace sim::isa
