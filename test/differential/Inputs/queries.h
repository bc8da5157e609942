// What HIP tells about a block, which must not show the redzones.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "memory.h"

inline void noteExtent(Worker &w, const Block &block, char *inside) {
  void *base = nullptr;
  size_t size = 0;
  if (TRY(w, hipMemGetAddressRange(&base, &size, inside)) == hipSuccess)
    w.transcript.note("%zu bytes, base %s", size,
                      base == block.begin ? "right"
                      : base              ? "wrong"
                                          : "null");
}

inline void noteAttributes(Worker &w, const char *inside) {
  hipPointerAttribute_t told{};
  if (TRY(w, hipPointerGetAttributes(&told, inside)) == hipSuccess)
    w.transcript.note("GPU %d, managed %d, flags %#x, pointers %d %d",
                      told.device, told.isManaged, told.allocationFlags,
                      told.devicePointer == inside, told.hostPointer == inside);
}

inline void queryAnyBlock(Worker &w) {
  Block &block = anyBlock(w);
  char *inside = block.begin + w.random.below(block.size);
  noteAttributes(w, inside);
  // HIP gives the size of whichever free block the pool happened to reuse.
  if (block.kind != Kind::Pool)
    noteExtent(w, block, inside);
  if (block.kind == Kind::Managed) {
    Stream &stream = anyStream(w);
    handOver(w, block, stream);
    MUST(w, hipMemAdvise(block.begin, block.size,
                         hipMemAdviseSetPreferredLocation, stream.gpu));
    MUST(w, hipMemPrefetchAsync(block.begin, block.size, stream.gpu,
                                stream.handle));
  }
}
