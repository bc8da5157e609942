// One thread of a program. It shares no stream or block with another thread,
// except for the null streams, so what it sees depends on its seed alone.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "transcript.h"

#include <deque>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <vector>

constexpr int GpuCount = 2;

class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  uint64_t next() { return engine(); }
  size_t below(size_t limit) { return next() % limit; }
  bool oneIn(size_t count) { return below(count) == 0; }

  template <typename List> auto &among(List &list) {
    return list[below(std::size(list))];
  }

private:
  std::mt19937_64 engine;
};

struct Stream {
  hipStream_t handle = nullptr;
  int gpu = 0;
  bool isNonBlocking = false;
};

enum class Kind { Device, Pool, Pinned, Managed, Registered, Pageable };

struct Block {
  bool isOnHost() const { return kind != Kind::Device && kind != Kind::Pool; }

  char *begin = nullptr;
  size_t size = 0;
  Kind kind = Kind::Device;
  int gpu = 0;
  // Simulated work is slow, so only these bytes are used. They lie next to one
  // redzone, or both.
  char *window = nullptr;
  size_t windowSize = 0;
  // The stream that may still have work on the block.
  Stream *user = nullptr;
  const Stream *allocator = nullptr;
  bool isInGraph = false;
};

// A set, a copy, a kernel or a host function, for a stream or for a graph.
struct Operation {
  enum Type { Set, Copy, Kernel, HostFunction } type;
  Block *target, *source;
  char *to, *from;
  size_t size;
  int value;
};

struct Node {
  hipGraphNode_t handle;
  Operation *op;
};

// What the threads of a program agree on.
struct Role {
  int thread;
  bool isOnlyThread;
  std::vector<int> gpus;
  bool ownsGpus, resetsGpus;
  bool hasHostFunctions, ownsHostFunctions;
};

struct Worker {
  Worker(const Role &role, uint64_t seed)
      : role(role), random(seed), transcript(role.thread) {}

  const Role role;
  Random random;
  Transcript transcript;
  int currentGpu = 0;
  bool isCapturing = false;
  Stream streams[3];
  Block blocks[4];
  hipMemPool_t ownPools[GpuCount] = {};
  // Host functions and graphs point into this.
  std::deque<Operation> operations;
  struct {
    hipGraph_t handle = nullptr;
    hipGraphExec_t exec = nullptr;
    Stream *stream = nullptr;
    bool canRunAgain = false;
    std::vector<Node> nodes; // Empty if the graph cannot be updated.
  } graph;
};

// A capture makes some calls fail in every thread. They hold this shared, and a
// capture holds it alone.
inline std::shared_mutex captureMutex;
