// Allocates, reads and frees blocks of every kind.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "pools.h"

inline void *allocateBytes(Worker &w, Kind kind, size_t size, Stream &stream) {
  void *begin = nullptr;
  switch (kind) {
  case Kind::Device:
    if (w.random.oneIn(4))
      MUST(w, hipExtMallocWithFlags(&begin, size, hipDeviceMallocDefault));
    else
      MUST(w, hipMalloc(&begin, size));
    break;
  case Kind::Pool:
    if (const auto turn = takePoolTurn(); w.random.oneIn(2)) {
      hipMemPool_t pool = ownPool(w, stream.gpu);
      MUST(w, hipMallocFromPoolAsync(&begin, size, pool, stream.handle));
    } else {
      MUST(w, hipMallocAsync(&begin, size, stream.handle));
    }
    break;
  case Kind::Pinned:
    MUST(w, hipHostMalloc(&begin, size, hipHostMallocPortable));
    break;
  case Kind::Managed:
    MUST(w, hipMallocManaged(&begin, size, hipMemAttachGlobal));
    break;
  case Kind::Registered:
    // Registered blocks must not share a page.
    EXPECT_OK(posix_memalign(&begin, Page, size));
    MUST(w, hipHostRegister(begin, size, hipHostRegisterPortable));
    break;
  case Kind::Pageable:
    EXPECT_OK(posix_memalign(&begin, 256, size));
    break;
  }
  return begin;
}

inline void allocate(Worker &w, Block &block, Kind kind, Stream &stream) {
  constexpr size_t Near[] = {3, 100, 100, 256, 1000, Page, 3 * Page};
  const size_t near = w.random.oneIn(100) ? 2 * MiB : w.random.among(Near);
  if (kind == Kind::Pool && !canUsePools(w, stream))
    kind = Kind::Device;
  const size_t size = near + w.random.below(5) - 2;
  selectGpu(w, stream.gpu);
  char *begin = static_cast<char *>(allocateBytes(w, kind, size, stream));
  w.transcript.note("%zu bytes of kind %d, misaligned by %zu", size,
                    static_cast<int>(kind), uintptr_t(begin) % 256);

  const size_t used = std::min<size_t>(size, 300);
  char *window = w.random.oneIn(3) ? begin : begin + size - used;
  block = {begin, size, kind, stream.gpu, window, used};
  block.allocator = &stream;
  const int value = static_cast<int>(w.random.below(256));
  if (block.isOnHost()) {
    std::memset(window, value, used);
  } else {
    block.user = &stream;
    MUST(w, hipMemsetAsync(window, value, used, stream.handle));
  }
}

inline Kind anyKind(Worker &w) {
  constexpr Kind Kinds[] = {Kind::Device,  Kind::Device,     Kind::Pool,
                            Kind::Pool,    Kind::Pool,       Kind::Pinned,
                            Kind::Managed, Kind::Registered, Kind::Managed,
                            Kind::Pageable};
  return w.random.among(Kinds);
}

inline Block &anyBlock(Worker &w) {
  Block &block = w.random.among(w.blocks);
  if (!block.begin) {
    const Kind kind = anyKind(w);
    allocate(w, block, kind, anyStream(w));
  }
  return block;
}

// A stream on the block's GPU. The one that allocated it is such a stream.
inline Stream &streamNear(Worker &w, const Block &block) {
  for (;;)
    if (Stream &stream = w.random.among(w.streams); stream.gpu == block.gpu)
      return stream;
}

inline void noteBytes(Worker &w, Block &block) {
  std::vector<char> bytes(block.windowSize);
  if (block.isOnHost()) {
    awaitBlock(w, block);
    std::memcpy(bytes.data(), block.window, bytes.size());
  } else {
    Stream &stream = streamNear(w, block);
    handOver(w, block, stream);
    MUST(w, hipMemcpyAsync(bytes.data(), block.window, bytes.size(),
                           hipMemcpyDeviceToHost, stream.handle));
    finish(w, stream);
  }
  uint64_t hash = 0;
  for (const char byte : bytes)
    hash = hash * 31 + byte;
  w.transcript.note("block %td holds %#lx", &block - w.blocks, hash);
}

inline void destroyGraph(Worker &w) {
  if (!w.graph.handle)
    return;
  finish(w, *w.graph.stream);
  MUST(w, hipGraphExecDestroy(w.graph.exec));
  MUST(w, hipGraphDestroy(w.graph.handle));
  w.graph = {};
  for (Block &block : w.blocks)
    block.isInGraph = false;
}

inline void releaseInStream(Worker &w, Block &block, Stream &stream) {
  // HIP would reuse the block in the stream that allocated it, without waiting.
  if (&stream != block.allocator)
    awaitBlock(w, block);
  handOver(w, block, stream);
  MUST(w, hipFreeAsync(block.begin, stream.handle));
  block = {};
}

inline void release(Worker &w, Block &block) {
  if (block.isInGraph)
    destroyGraph(w);
  if (block.kind == Kind::Pool && !w.random.oneIn(5))
    if (Stream &stream = streamNear(w, block); canUsePools(w, stream))
      return releaseInStream(w, block, stream);

  // hipFree waits for the block's GPU, whichever is the current one.
  const bool freeWaits =
      (block.kind == Kind::Device || block.kind == Kind::Managed) &&
      block.user && block.user->gpu == block.gpu;
  if (!freeWaits)
    awaitBlock(w, block);
  selectGpu(w, w.random.among(w.role.gpus));
  if (block.kind == Kind::Registered)
    MUST(w, hipHostUnregister(block.begin));
  if (block.kind == Kind::Registered || block.kind == Kind::Pageable)
    std::free(block.begin);
  else if (block.kind == Kind::Pinned)
    MUST(w, hipHostFree(block.begin));
  else
    MUST(w, hipFree(block.begin));
  block = {};
}

inline void readAnyBlock(Worker &w) { noteBytes(w, anyBlock(w)); }

inline void releaseAnyBlock(Worker &w) { release(w, anyBlock(w)); }

// Lets a pool hand out a block again before its stream has passed the free.
inline void churnPool(Worker &w) {
  Block &block = w.random.among(w.blocks);
  Stream &stream = anyStream(w);
  for (size_t round = 1 + w.random.below(3); round > 0; --round) {
    if (block.begin)
      release(w, block);
    allocate(w, block, Kind::Pool, stream);
  }
}
