//===-- asan_device_chunk.inc -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads and writes the chunk headers of device blocks. This is included in
// asan_allocator.cpp, because AsanChunk and the allocator's instance are
// private to that file.
//
//===----------------------------------------------------------------------===//

#if SANITIZER_AMDGPU

static_assert(sizeof(AsanChunk) <= sizeof(DeviceBlock::tool_header));

static AsanChunk *ChunkOf(DeviceBlock *block) {
  return reinterpret_cast<AsanChunk *>(block);
}

AsanDeviceAllocator &GetDeviceAllocator() { return get_allocator().device(); }

void InitDeviceChunk(DeviceBlock *block, ThreadAndStack allocation,
                     bool may_leak) {
  AsanChunk *chunk = ChunkOf(block);
  chunk->alloc_type = kDeviceAllocType;
  // The header has 48 bits for the size. The runtime refuses any larger
  // request, so a clamped size is never used.
  chunk->SetUsedSize(Min(block->size, (uptr{1} << 48) - 1));
  chunk->SetAllocContext(allocation.tid, allocation.stack_id);
  chunk->SetFreeContext(kInvalidTid, 0);
  chunk->lsan_tag = may_leak ? __lsan::kDirectlyLeaked : __lsan::kIgnored;
  atomic_store_relaxed(&chunk->chunk_state, CHUNK_ALLOCATED);
}

void EndDeviceChunk(DeviceBlock *block, ThreadAndStack end, bool is_freed) {
  ChunkOf(block)->SetFreeContext(end.tid, end.stack_id);
  atomic_store(&ChunkOf(block)->chunk_state,
               is_freed ? CHUNK_QUARANTINE : CHUNK_ALLOCATED,
               memory_order_release);
}

void ExemptDeviceChunkFromLeakCheck(DeviceBlock *block) {
  ChunkOf(block)->lsan_tag = __lsan::kIgnored;
}

ThreadAndStack GetDeviceChunkStart(const DeviceBlock &block) {
  ThreadAndStack start;
  reinterpret_cast<const AsanChunk &>(block).GetAllocContext(start.tid,
                                                             start.stack_id);
  return start;
}

ThreadAndStack GetDeviceChunkEnd(const DeviceBlock &block) {
  ThreadAndStack end;
  reinterpret_cast<const AsanChunk &>(block).GetFreeContext(end.tid,
                                                            end.stack_id);
  return end;
}

static AsanChunk *HostChunkOf(const void *ptr) {
  return reinterpret_cast<AsanChunk *>(reinterpret_cast<uptr>(ptr) -
                                       kChunkHeaderSize);
}

StackTrace AllocationStackOf(const void *ptr) {
  u32 tid, stack_id;
  HostChunkOf(ptr)->GetAllocContext(tid, stack_id);
  return StackDepotGet(stack_id);
}

void ExemptFromLeakCheck(const void *ptr) {
  HostChunkOf(ptr)->lsan_tag = __lsan::kIgnored;
}

// FindDeviceChunk(), FindDeviceChunkLocked() and RefuseDevicePointer() keep
// ASan from looking for a header in front of a device pointer.

static AsanChunk *FindDeviceChunk(uptr addr) {
  void *p = reinterpret_cast<void *>(addr);
  if (LIKELY(get_allocator().FromPrimary(p)))
    return nullptr;
  return static_cast<AsanChunk *>(GetDeviceAllocator().GetBlockBegin(p));
}

static AsanChunk *FindDeviceChunkLocked(uptr chunk_beg) {
  if (LIKELY(get_allocator().FromPrimary(reinterpret_cast<void *>(chunk_beg))))
    return nullptr;
  DeviceBlock *block = GetDeviceAllocator().LockedRegistry().Find(chunk_beg);
  return block && block->beg == chunk_beg ? ChunkOf(block) : nullptr;
}

// This runs at the start of a free, so that a report describes the block as
// still allocated.
static void CheckHostFree(uptr beg, const StackTrace &stack) {
  const auto *chunk = reinterpret_cast<AsanChunk *>(beg - kChunkHeaderSize);
  if (atomic_load_relaxed(&chunk->chunk_state) == CHUNK_ALLOCATED)
    CheckHostFreeAgainstCopies(beg, chunk->UsedSize(), stack);
}

static bool RefuseDevicePointer(void *ptr, BufferedStackTrace *stack,
                                AllocType dealloc_type) {
  if (LIKELY(!FindDeviceChunk(reinterpret_cast<uptr>(ptr)))) {
    if (DetectsStreamRaces())
      CheckHostFree(reinterpret_cast<uptr>(ptr), *stack);
    return false;
  }
  ReportHostFreeOfDeviceBlock(reinterpret_cast<uptr>(ptr), stack, dealloc_type);
  return true;
}

#else

static AsanChunk *FindDeviceChunk(uptr) { return nullptr; }
static AsanChunk *FindDeviceChunkLocked(uptr) { return nullptr; }
static bool RefuseDevicePointer(void *, BufferedStackTrace *, AllocType) {
  return false;
}

#endif  // SANITIZER_AMDGPU
