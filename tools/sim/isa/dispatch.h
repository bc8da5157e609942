// The instruction interpreter, as the rest of the simulator sees it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nothing here locks: a CodeCache and the dispatches that use it belong to one
// thread at a time.

#ifndef AMDGPU_SIM_ISA_DISPATCH_H
#define AMDGPU_SIM_ISA_DISPATCH_H

#include "target.h"

#include <hsa/hsa.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace sim::isa {

class DecodedCode;

enum class Access { Read, Write, Execute };

/// An access to an address that the GPU may not use in that way.
class MemoryFault : public std::runtime_error {
public:
  MemoryFault(uint64_t address, Access access);
  uint64_t address;
  Access access;
};

/// A wave ran s_trap, as abort() and a failed assert() do.
class Trap : public std::runtime_error {
public:
  Trap(unsigned id, uint64_t pc);
  unsigned id;
  uint64_t pc;
};

/// An instruction, or a form of one, that the interpreter cannot run. what()
/// is a whole message, with the name and the address.
class UnknownInstruction : public std::runtime_error {
public:
  UnknownInstruction(const std::string &name, uint64_t pc);
  std::string name;
  uint64_t pc;
};

/// What a wave can reach outside its workgroup. The driver implements it.
class Machine {
public:
  virtual ~Machine() = default;

  virtual Arch arch() const = 0;

  /// The host bytes behind a GPU virtual address, from there to the end of the
  /// mapping (or less, but never empty). Throws MemoryFault if there are none.
  /// Atomics ask for Write. A span is used until Dispatch::step returns, and
  /// has to stay valid that long.
  virtual std::span<std::byte> translate(uint64_t address, Access access) = 0;

  /// Delivers the interrupt of s_sendmsg. The payload is M0, in which device
  /// code puts the low bits of a signal's event id.
  virtual void interrupt(uint32_t payload) = 0;

  /// The GPU's clock counter, for s_memtime and s_memrealtime.
  virtual uint64_t clock() = 0;
};

/// Decoded instructions, by GPU virtual address. It is cheap to construct, and
/// may be told to forget between any two steps of the dispatches that use it.
class CodeCache {
public:
  CodeCache();
  ~CodeCache();

  /// For memory that is unmapped, since other code may come to live there.
  void forget(uint64_t address, uint64_t size);
  /// For a packet that invalidates the instruction cache.
  void clear();

  /// Lives as long as the cache.
  DecodedCode &of(Target target);

private:
  struct Targets;
  std::unique_ptr<Targets> targets_;
};

/// What the command processor knows when it starts a kernel.
///
/// Scratch memory belongs to the interpreter, which sizes it from the packet.
/// It never reads the queue's scratch fields, so a queue need not ask the
/// runtime for scratch.
struct Launch {
  hsa_kernel_dispatch_packet_t packet;
  /// The packet's slot in the ring. Kernels read it while they run.
  uint64_t packetAddress;
  /// The amd_queue_t.
  uint64_t queueAddress;
  /// The packet's index in its queue.
  uint64_t dispatchId;
  /// Bases of the two 4 GiB windows of flat addresses, as the driver reported
  /// them to the runtime.
  uint64_t ldsAperture;
  uint64_t scratchAperture;
};

/// One running kernel. The constructor touches no GPU memory.
class Dispatch {
public:
  enum class Status {
    Running, ///< The budget is spent.
    Waiting, ///< Every wave is in s_sleep or at a barrier: the caller may nap.
    Done,
  };

  Dispatch(Machine &machine, CodeCache &code, const Launch &launch);
  ~Dispatch();

  /// Runs about `budget` wave instructions (100,000 take some milliseconds),
  /// and never blocks. Throws MemoryFault, Trap, UnknownInstruction, or
  /// std::invalid_argument for a packet that hardware would refuse; after any
  /// of them the dispatch can only be destroyed.
  Status step(uint64_t budget);

  /// Wave instructions run so far.
  uint64_t instructionsExecuted() const;

private:
  class Scheduler;
  std::unique_ptr<Scheduler> scheduler_;
};

} // namespace sim::isa

#endif
