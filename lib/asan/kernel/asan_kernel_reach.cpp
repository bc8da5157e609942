//===-- asan_kernel_reach.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records kernels' signatures and kinds of checks for detect_stream_races.
// Signatures are kept by name for the life of the process, since a launch does
// not tell which code object its kernel is from.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_reach.h"

#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/core/asan_stream_race_hooks.h"
#include "asan/core/asan_table.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan_device/asan_bounds_layout.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"

namespace __asan {

namespace {
struct Signature {
  uptr key;  // The hash of the name.
  bool is_usable;
  uptr count, packed_size;
  u32 *sizes;
};
}  // namespace

static RecordTable<Signature> signatures;
static atomic_uint8_t has_shadow_checks;

static void RecordSignature(ByteRange name, const KernelSignature &signature,
                            void *) {
  const uptr key = HashName(name.data, name.size);
  const uptr bytes = signature.count * sizeof(u32);
  const TableLock lock(&signatures);
  if (Signature *known = signatures.Find(key)) {
    known->is_usable = known->is_usable && known->count == signature.count &&
                       known->packed_size == signature.packed_size &&
                       !internal_memcmp(known->sizes, signature.sizes, bytes);
    return;
  }
  Signature *record = signatures.FindOrAdd(key);
  if (signature.count > KernelSignature::kCapacity)
    return;
  *record = {key, /*is_usable=*/true, signature.count, signature.packed_size,
             static_cast<u32 *>(InternalAlloc(bytes))};
  internal_memcpy(record->sizes, signature.sizes, bytes);
}

void LearnReachOfKernels(const CodeObject &object, ByteRange image) {
  if (object.has_shadow_checks) {
    atomic_store_relaxed(&has_shadow_checks, 1);
    ForbidLatePoison();
  }
  // A library's code object may have very many kernels, so its metadata is read
  // only if something will ask for it.
  if (object.bounds_control || DetectsStreamRaces())
    ForEachKernelSignature(CodeObjectFile(image), RecordSignature);
}

bool FindKernelSignature(const char *name, KernelSignature *signature) {
  const uptr key = HashName(name, internal_strlen(name));
  const TableLock lock(&signatures);
  const Signature *record = signatures.Find(key);
  if (!record || !record->is_usable)
    return false;
  signature->count = record->count;
  signature->packed_size = record->packed_size;
  internal_memcpy(signature->sizes, record->sizes, record->count * sizeof(u32));
  return true;
}

bool KernelsMayMeetPoisonAt(uptr addr, bool is_known_to_kernels) {
  if (is_known_to_kernels && atomic_load_relaxed(&has_shadow_checks))
    return true;
  bool is_in_table = false, is_shadow_read = false;
  GetDeviceAllocator().WithLock([&](const auto &) {
    const BoundsTable *table = GetBoundsTable();
    if (!table)
      return;
    // With XNACK, the bounds checks read the shadow wherever the table cannot
    // decide an access.
    const BoundsRecord *record = table->RecordOf(addr);
    is_in_table = record->flags;
    is_shadow_read = !table->poison_map && (!is_in_table || record->has_poison);
  });
  if (is_shadow_read && is_known_to_kernels)
    return true;
  // If a block that the program has poisoned enters the table later, the table
  // takes over the poison that is in its shadow.
  DeviceBlock block;
  return !is_in_table && HasInstrumentedKernels() &&
         GetDeviceAllocator().Find(addr, &block) &&
         (block.flags & DeviceBlock::kUserPoisoned);
}

}  // namespace __asan
