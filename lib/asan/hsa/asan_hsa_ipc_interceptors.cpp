//===-- asan_hsa_ipc_interceptors.cpp -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HSA calls that share memory between processes. The other
// process may run without the sanitizer, so ROCr alone must resolve a handle to
// the block's first byte, past the left redzone.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_written_map.h"

using namespace __asan;

// One word of a handle can mark the memory as a fragment of a driver
// allocation, and give its offset in pages. In the legacy IPC mode the same
// word holds that allocation's size in pages, which leaves the offset's bits
// free only if the size is a multiple of ROCr's block size.
static constexpr uptr kFragmentWord = 6;
static constexpr u32 kFragmentBit = 1U << 31;
static constexpr u32 kFragmentOffsetMask = 0x1FF;
static constexpr uptr kFragmentPageSize = 4096;

static bool SkipLeftRedzone(const DeviceBlock &block, HsaIpcHandle *handle) {
  if (!block.MemoryOffset())
    return true;
  u32 &word = handle->words[kFragmentWord];
  const u32 offset = word & kFragmentOffsetMask;
  const uptr skipped = block.MemoryOffset() / kFragmentPageSize;
  const bool is_carved = AmdgpuMemFuncs::IsInterchangeable(block.source);
  // ROCr cannot detach shared host memory that was attached at an offset.
  if (block.IsHostMemory() || (offset && !is_carved) ||
      offset + skipped > kFragmentOffsetMask)
    return false;
  word = (word | kFragmentBit) + skipped;
  return true;
}

// From ROCm 7.2, an export in the dmabuf mode stamps the driver allocation with
// a number, which importers compare with the one in the handle. Only handles of
// that mode start with the exporter's address.
static bool IsStamped(const DeviceBlock &block, const HsaIpcHandle &handle) {
  constexpr uptr kStampWord = 7;
  const u64 address = u64{handle.words[1]} << 32 | handle.words[0];
  return address == block.MemoryBeg() && handle.words[kStampWord];
}

// ROCr erases a driver allocation's stamp when it gets an exported block in it
// back. So quarantined neighbours that were exported are released before the
// new export: releasing them later would invalidate the new handle.
static void ReleaseStampedNeighbours(const DeviceBlock &block) {
  GetDeviceAllocator().Drain(RoundDownTo(block.MemoryBeg(), kHsaVramBlockSize),
                             RoundUpTo(block.MemoryEnd(), kHsaVramBlockSize),
                             DeviceBlock::kStamped);
}

// Depending on its version, ROCr accepts the exact size, the size rounded up to
// pages, or both. This turns the program's length into a padded one that ROCr
// accepts or refuses alike.
static uptr PaddedLength(const DeviceBlock &block, uptr length) {
  return length == RoundUpTo(block.size + block.slack, GetPageSizeCached())
             ? block.MemorySize()
             : length + block.MemoryPadding() - block.slack;
}

HSA_INTERCEPTOR(hsa_amd_ipc_memory_create, void *ptr, uptr size,
                HsaIpcHandle *handle) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_ipc_memory_create);
  DeviceBlock block;
  if (!FindAllocationAt(ptr, &block))
    return real::hsa_amd_ipc_memory_create(HideFromRuntime(ptr), size, handle);
  ReleaseStampedNeighbours(block);
  const HsaStatus status = real::hsa_amd_ipc_memory_create(
      reinterpret_cast<void *>(block.MemoryBeg()), PaddedLength(block, size),
      handle);
  if (status != kHsaSuccess)
    return status;
  GetDeviceAllocator().AddFlags(block.beg, DeviceBlock::kExported);
  StopTrackingBlock(block.beg);
  PlantDueCanaries();
  if (IsStamped(block, *handle))
    GetDeviceAllocator().AddFlags(block.beg, DeviceBlock::kStamped);
  if (SkipLeftRedzone(block, handle))
    return kHsaSuccess;
  *handle = {};
  Report(
      "WARNING: AddressSanitizer: hsa_amd_ipc_memory_create fails for the "
      "%zu-byte block at %p: this kind of IPC handle cannot skip the block's "
      "left redzone. Set ASAN_OPTIONS=device_left_redzone=0 to share it.\n",
      block.size, ptr);
  return kHsaInvalidArgument;
}

// Each attachment is a mapping of its own. The mapping of a fragment extends to
// the borders of ROCr's blocks, which leaves room for redzones.
static void AddImportRedzones(const HsaIpcHandle &handle, DeviceBlock *import) {
  const u32 word = handle.words[kFragmentWord];
  if (!(word & kFragmentBit))
    return;
  const uptr page = GetPageSizeCached();
  const uptr redzone = RedzoneSize();
  const uptr offset = (word & kFragmentOffsetMask) * kFragmentPageSize;
  const uptr end = offset + RoundUpTo(import->size, page);
  import->left_redzone = Min(redzone, offset);
  import->right_redzone = Min(redzone, RoundUpTo(end, kHsaVramBlockSize) - end);
}

// ROCr does not verify the size that is passed to attach, and poison must not
// land outside the mapping.
static bool IsMappedTo(uptr last_byte, uptr mapping_beg) {
  const auto base_of = [](uptr addr) -> uptr {
    HsaPointerInfo info = {};
    info.size = sizeof(info);
    const HsaStatus status = real::hsa_amd_pointer_info(
        reinterpret_cast<void *>(addr), &info, nullptr, nullptr, nullptr);
    return status == kHsaSuccess ? info.agent_base : 0;
  };
  const uptr base = base_of(last_byte);
  return base && base <= mapping_beg;
}

HSA_INTERCEPTOR(hsa_amd_ipc_memory_attach, const HsaIpcHandle *handle,
                uptr size, u32 agent_count, const HsaHandle *agents,
                void **ptr) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_ipc_memory_attach);
  const HsaStatus status =
      real::hsa_amd_ipc_memory_attach(handle, size, agent_count, agents, ptr);
  if (status != kHsaSuccess || !DeviceChecksAreOn())
    return status;
  GET_STACK_TRACE_DEVICE;
  DeviceBlock import = DescribeMapping(
      DeviceBlockKind::kIpcImport, reinterpret_cast<uptr>(*ptr), size, stack);
  import.flags |= DeviceBlock::kExported;
  AddImportRedzones(*handle, &import);
  if (!IsMappedTo(import.RealEnd() - 1, import.beg))
    import.right_redzone = 0;
  if (IsMappedTo(import.End() - 1, import.beg))
    AdoptMapping(import);
  return status;
}

HSA_INTERCEPTOR(hsa_amd_ipc_memory_detach, void *ptr) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_ipc_memory_detach);
  GET_STACK_TRACE_DEVICE;
  DeviceBlock block;
  // A block of our own is not an import. ROCr refuses to detach it if it gets
  // the allocation's base, but would unmap it if it got the program's pointer.
  if (FindAllocationAt(ptr, &block))
    return real::hsa_amd_ipc_memory_detach(
        reinterpret_cast<void *>(block.MemoryBeg()));
  ForgetMapping(DeviceBlockKind::kIpcImport, reinterpret_cast<uptr>(ptr),
                RecordStack(stack));
  return real::hsa_amd_ipc_memory_detach(HideFromRuntime(ptr));
}

// The offset that ROCr returns includes the left redzone, so it needs no
// correction. But ROCr would accept a range that reaches into the right
// redzone, so a bad range is replaced by an address that ROCr refuses.
static const void *PrepareDmabufExport(const void *ptr, uptr size) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(addr, &block) || block.IsAdopted())
    return ptr;
  if (HideFromRuntime(ptr) != ptr ||
      size > block.beg + RoundUpTo(block.size, GetPageSizeCached()) - addr)
    return AddressUnknownToRuntime();
  GetDeviceAllocator().AddFlags(addr, DeviceBlock::kExported);
  StopTrackingBlock(addr);
  PlantDueCanaries();
  return ptr;
}

HSA_INTERCEPTOR(hsa_amd_portable_export_dmabuf, const void *ptr, uptr size,
                int *dmabuf, u64 *offset) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_portable_export_dmabuf);
  return real::hsa_amd_portable_export_dmabuf(PrepareDmabufExport(ptr, size),
                                              size, dmabuf, offset);
}

HSA_INTERCEPTOR(hsa_amd_portable_export_dmabuf_v2, const void *ptr, uptr size,
                int *dmabuf, u64 *offset, u64 flags) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_portable_export_dmabuf_v2);
  return real::hsa_amd_portable_export_dmabuf_v2(PrepareDmabufExport(ptr, size),
                                                 size, dmabuf, offset, flags);
}
