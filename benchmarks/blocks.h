// The running runtime, and a set of live VRAM blocks that benchmarks share.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "hsa_test.h"

#include <benchmark/benchmark.h>

#include <random>

inline const Hsa &hsa() {
  static const Hsa running;
  return running;
}

// Frees a random block of `count` and allocates its successor.
inline void replaceOne(char **blocks, size_t count, std::minstd_rand &random) {
  char *&block = blocks[random() % count];
  release(block);
  block = allocate(hsa().vram, Page);
}

// Exactly `count` blocks of one page. They are shuffled by enough frees to
// fill the quarantine several times over.
inline char **liveBlocks(size_t count) {
  static std::vector<char *> blocks;
  if (blocks.size() == count)
    return blocks.data();
  for (; blocks.size() > count; blocks.pop_back())
    release(blocks.back());
  while (blocks.size() < count)
    blocks.push_back(allocate(hsa().vram, Page));
  std::minstd_rand random(1);
  for (size_t step = 0; count && step < 200000; ++step)
    replaceOne(blocks.data(), count, random);
  return blocks.data();
}
