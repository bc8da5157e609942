// A process's buffers, and what each GPU can reach.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_MEMORY_H
#define AMDGPU_SIM_DRIVER_MEMORY_H

#include "driver/interval_map.h"
#include "driver/storage.h"
#include "driver/svm.h"
#include "driver/topology.h"
#include "isa/dispatch.h"

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

namespace sim {

/// A memory fault, with the reason that the driver's event gives.
struct PageFault : isa::MemoryFault {
  enum class Reason : uint8_t { NotPresent, ReadOnly, NoExecute };

  PageFault(uint64_t address, isa::Access access, Reason reason)
      : MemoryFault(address, access), reason(reason) {}

  Reason reason;
};

struct Buffer {
  /// Null for a buffer of the program's own pages.
  std::shared_ptr<Storage> storage;
  uint64_t hostAddress = 0;
  /// Where KFD maps it for a GPU; zero for a buffer that has no address.
  uint64_t address = 0;
  uint64_t size = 0;
  uint32_t flags = 0; ///< KFD_IOC_ALLOC_MEM_FLAGS_*

  struct Placement {
    unsigned gpu;
    uint64_t begin, end;
  };
  std::vector<Placement> placements = {};
};

/// The caller serializes all calls. A bad request is refused.
class Memory {
public:
  using Handle = uint64_t;

  explicit Memory(const Settings &settings);

  const Settings &settings() const { return settings_; }
  StoragePool &pool() { return pool_; }
  isa::CodeCache &code(unsigned gpu) { return gpus_[gpu].code; }

  bool xnack() const { return xnack_; }
  void setXnack(bool on) { xnack_ = on; }

  Handle allocate(unsigned gpu, uint64_t address, uint64_t size,
                  uint32_t flags);
  Handle addHostPages(uint64_t hostAddress, uint64_t address, uint64_t size,
                      uint32_t flags);
  Handle addStorage(std::shared_ptr<Storage> storage, uint64_t address);
  void free(Handle handle);

  const Buffer &buffer(Handle handle) { return find(handle); }
  /// Refuses a buffer of the program's own pages, which cannot be shared.
  const std::shared_ptr<Storage> &storage(Handle handle);

  /// Puts `size` bytes from `offset` of the buffer at a GPU's `address`.
  void map(Handle handle, unsigned gpu, uint64_t address, uint64_t offset,
           uint64_t size, uint32_t flags);
  /// Undoes the buffer's mapping that holds the address, if there is one.
  void unmap(Handle handle, unsigned gpu, uint64_t address);

  /// The offset at which a device file maps the buffer. Its low bits are free.
  static uint64_t mmapOffset(Handle handle);
  void *mapForCpu(void *address, size_t size, int protection, int flags,
                  uint64_t mmapOffset);
  void *mapDmabufForCpu(void *address, size_t size, int protection, int flags,
                        int fd, uint64_t offset) const;

  void svm(kfd_ioctl_svm_args &args);
  /// The program has unmapped the range.
  void forgetHostRange(uint64_t address, uint64_t size);

  /// What isa::Machine::translate asks for; throws PageFault. The program's own
  /// pages come one at a time, and are known to be there only at this moment.
  std::span<std::byte> translate(unsigned gpu, uint64_t address,
                                 isa::Access access) const;

private:
  struct Mapping {
    Handle owner;
    uint64_t hostMinusGpuAddress;
    uint32_t flags;
    bool hostPages;
  };
  struct Gpu {
    IntervalMap<Mapping> pageTable;
    isa::CodeCache code;
  };

  Buffer &find(Handle handle);
  Handle add(Buffer buffer);
  void removePlacement(Handle handle, const Buffer::Placement &placement);
  bool belongsToSimulator(uint64_t address, uint64_t size) const;
  bool programHasMapped(uint64_t address, uint64_t size) const;
  std::span<std::byte> hostPage(uint64_t hostAddress, uint64_t address,
                                isa::Access access) const;
  bool hiddenFromCpu(const Storage::Properties &properties) const;

  const Settings &settings_;
  StoragePool pool_;
  std::vector<Gpu> gpus_;
  std::unordered_map<Handle, Buffer> buffers_;
  /// The addresses of buffers with storage, which XNACK does not open up.
  IntervalMap<Handle> deviceRanges_;
  SvmRanges svm_;
  Handle nextHandle_ = 1;
  bool xnack_ = false;
};

} // namespace sim

#endif
