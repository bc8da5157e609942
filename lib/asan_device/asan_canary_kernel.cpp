//===-- asan_canary_kernel.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel that fills and compares many canaries at once. It is built into
// the host's runtime, and uses neither scratch nor shared memory.
//
//===----------------------------------------------------------------------===//
#include "asan_canary_layout.h"

namespace __asan {

#define GLOBAL __attribute__((address_space(1)))

using Vector = unsigned __attribute__((vector_size(16)));
constexpr unsigned kVectorSize = sizeof(Vector);
// One step of this many lanes covers whole periods of the pattern, so each lane
// uses the same vector in every step.
constexpr unsigned kVectorLanes = 2 * kCanaryPeriod;
static_assert(kVectorLanes <= CanaryTask::kWorkItems);

// The bytes of a vector, for each phase at which it may start.
struct alignas(Vector) Vectors {
  unsigned char bytes[kCanaryPeriod][kVectorSize] = {};

  constexpr Vectors() {
    for (unsigned phase = 0; phase < kCanaryPeriod; phase++)
      for (unsigned i = 0; i < kVectorSize; i++)
        bytes[phase][i] = CanaryByte(phase + i);
  }
};
constexpr Vectors kVectors;

// DoEdges and DoVectors return whether they have found a changed byte. `head`
// bytes come before the first aligned vector, and the last aligned vector ends
// at offset `tail`.

static bool DoEdges(const CanaryTask &task, unsigned head, unsigned tail,
                    unsigned lane) {
  const unsigned offset = lane < head ? lane : tail + (lane - head);
  if (offset >= task.size)
    return false;
  auto *byte = reinterpret_cast<GLOBAL unsigned char *>(task.beg + offset);
  const unsigned char value = CanaryByte(task.phase + offset);
  if (!task.fills)
    return *byte != value;
  *byte = value;
  return false;
}

static bool DoVectors(const CanaryTask &task, unsigned head, unsigned tail,
                      unsigned lane) {
  if (lane >= kVectorLanes)
    return false;
  constexpr unsigned kStep = kVectorLanes * kVectorSize;
  unsigned offset = head + lane * kVectorSize;
  Vector value;
  __builtin_memcpy(&value,
                   kVectors.bytes[(task.phase + offset) % kCanaryPeriod],
                   kVectorSize);
  const auto here = [&] {
    return reinterpret_cast<GLOBAL Vector *>(task.beg + offset);
  };
  if (task.fills) {
    for (; offset < tail; offset += kStep) *here() = value;
    return false;
  }
  Vector changes = {};
  for (; offset < tail; offset += kStep) changes |= *here() ^ value;
  return __builtin_reduce_or(changes);
}

extern "C" __attribute__((amdgpu_kernel, visibility("protected"))) void
ASAN_CANARY_KERNEL(GLOBAL CanaryTask *tasks) {
  GLOBAL CanaryTask *own = tasks + __builtin_amdgcn_workgroup_id_x();
  const CanaryTask task = {own->beg, own->size, own->phase, own->fills, false};
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  const unsigned head = __builtin_elementwise_min(
      static_cast<unsigned>(-task.beg % kVectorSize), task.size);
  const unsigned tail = task.size - (task.size - head) % kVectorSize;
  const bool edges_differ = DoEdges(task, head, tail, lane);
  if (DoVectors(task, head, tail, lane) || edges_differ)
    own->differs = true;
}

}  // namespace __asan
