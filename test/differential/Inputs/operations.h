// Sets, copies, kernels and host functions in streams.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "memory.h"

#pragma weak hipLaunchHostFunc

inline bool isReachable(const Block &block, const Stream &stream) {
  if (block.kind == Kind::Pageable || block.kind == Kind::Registered)
    return false;
  return block.isOnHost() || block.gpu == stream.gpu;
}

inline bool canSet(const char *begin, size_t size) {
  return !quirks.shortSetsOverflow || size >= -uintptr_t(begin) % 8;
}

inline bool canCopy(const Block &target, const Block &source,
                    const Stream &stream) {
  const auto isNear = [&](const Block &block) {
    return !block.isOnHost() && block.gpu == stream.gpu;
  };
  return &target != &source &&
         (!quirks.copiesNeedNearStream || isNear(target) || isNear(source) ||
          (target.isOnHost() && source.isOnHost()));
}

inline bool isValid(const Worker &w, const Operation &op,
                    const Stream &stream) {
  switch (op.type) {
  case Operation::Set:
    return isReachable(*op.target, stream) && canSet(op.to, op.size);
  case Operation::Copy:
    return canCopy(*op.target, *op.source, stream);
  case Operation::Kernel:
    return isReachable(*op.target, stream) && isReachable(*op.source, stream);
  case Operation::HostFunction:
    return w.role.hasHostFunctions && op.target->isOnHost() &&
           op.source->isOnHost();
  }
  return false;
}

// Most ranges touch an end of the window.
inline char *anyPlace(Worker &w, const Block &block, size_t size) {
  const size_t room = block.windowSize - size;
  const size_t offsets[] = {0, room, room, w.random.below(room + 1)};
  return block.window + w.random.among(offsets);
}

// Returns null if the blocks that it drew allow none of the types that it drew.
inline Operation *drawOperation(Worker &w, const Stream &stream) {
  Operation op{};
  op.target = &anyBlock(w);
  op.source = &anyBlock(w);
  const size_t most = std::min(op.target->windowSize, op.source->windowSize);
  op.size = w.random.oneIn(3) ? most : 1 + w.random.below(most);
  op.to = anyPlace(w, *op.target, op.size);
  op.from = op.source == op.target ? op.to : anyPlace(w, *op.source, op.size);
  op.value = static_cast<int>(w.random.below(256));
  for (int attempt = 0; attempt < 8; ++attempt) {
    op.type = static_cast<Operation::Type>(w.random.below(4));
    if (isValid(w, op, stream))
      return &w.operations.emplace_back(op);
  }
  return nullptr;
}

inline void mixOnHost(void *operation) {
  const Operation &op = *static_cast<Operation *>(operation);
  for (size_t i = 0; i < op.size; ++i)
    op.to[i] = mixed(op.to[i], op.from[i], op.value);
}

template <void (*Function)(void *)>
void queueHostFunction(Worker &w, const Stream &stream, void *argument) {
  // A capture cannot hold the other kind.
  if (!quirks.lacksLaunchHostFunc && (w.isCapturing || w.random.oneIn(2)))
    return MUST(w, hipLaunchHostFunc(stream.handle, Function, argument));
  const auto callback = [](hipStream_t, hipError_t status, void *argument) {
    EXPECT_OK(status);
    Function(argument);
  };
  const std::shared_lock noCapture(captureMutex);
  MUST(w, hipStreamAddCallback(stream.handle, callback, argument, 0));
}

// Uses only the calls that a capture can hold.
inline void queue(Worker &w, Operation &op, const Stream &stream) {
  switch (op.type) {
  case Operation::Set:
    return MUST(w, hipMemsetAsync(op.to, op.value, op.size, stream.handle));
  case Operation::Copy:
    return MUST(w, hipMemcpyAsync(op.to, op.from, op.size, hipMemcpyDefault,
                                  stream.handle));
  case Operation::Kernel:
    return MUST(w, launchKernel(kernels.mix, Lanes, stream.handle, op.to,
                                op.from, op.size, op.value));
  case Operation::HostFunction:
    return queueHostFunction<mixOnHost>(w, stream, &op);
  }
}

// The last row ends where the operation does.
struct Rows {
  explicit Rows(size_t size)
      : width(size - (size - 1) / Pitch * Pitch),
        height((size - 1) / Pitch + 1) {}

  static constexpr size_t Pitch = 64;
  size_t width, height;
};

inline void setInAnotherWay(Worker &w, const Operation &op,
                            const Stream &stream) {
  const Rows rows(op.size);
  if (!stream.handle) {
    const std::shared_lock noCapture(captureMutex);
    MUST(w, hipMemset(op.to, op.value, op.size));
  } else if (op.size % 2 == 0 && uintptr_t(op.to) % 2 == 0) {
    MUST(w, hipMemsetD16Async(op.to, op.value, op.size / 2, stream.handle));
  } else if (canSet(op.to, rows.width)) {
    MUST(w, hipMemset2DAsync(op.to, Rows::Pitch, op.value, rows.width,
                             rows.height, stream.handle));
  }
}

inline bool canCopyRows(const Operation &op) {
  if (op.target->isOnHost() && op.source->isOnHost() && quirks.rowsOnHostRace)
    return false;
  // ROCr complains of other addresses on standard error.
  return (uintptr_t(op.to) | uintptr_t(op.from)) % 4 == 0;
}

inline void copyInAnotherWay(Worker &w, const Operation &op,
                             const Stream &stream) {
  const Rows rows(op.size);
  if (!stream.handle) {
    const std::shared_lock noCapture(captureMutex);
    MUST(w, hipMemcpy(op.to, op.from, op.size, hipMemcpyDefault));
  } else if (!op.target->isOnHost() && !op.source->isOnHost() &&
             op.target->gpu != op.source->gpu) {
    MUST(w, hipMemcpyPeerAsync(op.to, op.target->gpu, op.from, op.source->gpu,
                               op.size, stream.handle));
  } else if (canCopyRows(op)) {
    MUST(w,
         hipMemcpy2DAsync(op.to, Rows::Pitch, op.from, Rows::Pitch, rows.width,
                          rows.height, hipMemcpyDefault, stream.handle));
  } else {
    MUST(w, hipMemcpyWithStream(op.to, op.from, op.size, hipMemcpyDefault,
                                stream.handle));
  }
}

inline void runAnyOperation(Worker &w) {
  Stream &stream = anyStream(w);
  Operation *op = drawOperation(w, stream);
  if (!op)
    return;
  w.transcript.note("operation %d on %zu bytes, to block %td from block %td",
                    op->type, op->size, op->target - w.blocks,
                    op->source - w.blocks);
  if (quirks.readsPageableTooEarly && op->type == Operation::Copy &&
      op->source->kind == Kind::Pageable && !op->target->isOnHost())
    awaitBlock(w, *op->source);
  handOver(w, *op->target, stream);
  handOver(w, *op->source, stream);
  if (op->type == Operation::Set && w.random.oneIn(2))
    setInAnotherWay(w, *op, stream);
  else if (op->type == Operation::Copy && w.random.oneIn(2))
    copyInAnotherWay(w, *op, stream);
  else
    queue(w, *op, stream);
}
