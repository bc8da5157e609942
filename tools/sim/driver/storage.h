// The bytes of the buffers that the driver owns, and how processes share them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All of a process's buffers are ranges of one sparse file, so they cost no
// descriptor each and no memory until they are written. Offsets are never
// reused. To share a buffer is to share the file: each holder keeps a read lock
// on the buffer's range, and the last to let go gives the pages back.

#ifndef AMDGPU_SIM_DRIVER_STORAGE_H
#define AMDGPU_SIM_DRIVER_STORAGE_H

#include "driver/interval_map.h"
#include "driver/kfd_abi.h"
#include "driver/system.h"
#include "driver/topology.h"

#include <sys/types.h>

#include <array>
#include <map>
#include <memory>
#include <utility>
#include <variant>

namespace sim {

class StoragePool;

class Storage {
public:
  /// What an importer learns.
  struct Properties {
    uint64_t size;
    uint32_t flags; ///< KFD_IOC_ALLOC_MEM_FLAGS_*
    uint32_t gpu;
    uint32_t ipcFlags = 0; ///< The runtime's, passed on unread.

    bool isVram() const { return flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM; }
  };

  /// What any holder of a shared buffer may attach to it, for all to read.
  struct Metadata {
    uint64_t flags;
    uint64_t tiling;
    uint32_t size;
    std::array<std::byte, 256> bytes;
  };

  struct File;
  struct Window;

  Storage(StoragePool &pool, std::shared_ptr<Window> window, uint64_t offset,
          const Properties &properties);
  Storage(const Storage &) = delete;
  Storage &operator=(const Storage &) = delete;
  ~Storage();

  const Properties &properties() const { return properties_; }
  /// The GPU's way to the bytes, whatever the CPU has mapped.
  std::byte *bytes() const;
  /// Maps the buffer, from its start, for the program.
  void *mapForCpu(void *address, size_t size, int protection, int flags) const;

  /// These two are for a buffer that has been exported or imported.
  Metadata metadata() const;
  void setMetadata(const Metadata &metadata) const;

private:
  friend class StoragePool;

  File &file() const;
  void discard() const;

  StoragePool &pool_;
  std::shared_ptr<Window> window_;
  uint64_t offset_;
  Properties properties_;
  bool shared_ = false;
  bool chargedToVram_ = false;
};

/// Must outlive its storage. The caller serializes all calls.
class StoragePool {
public:
  explicit StoragePool(uint64_t vramPerGpu);

  /// Refuses with ENOMEM when the GPU's VRAM is used up.
  std::shared_ptr<Storage> allocate(const Storage::Properties &properties);
  uint64_t freeVram(unsigned gpu) const { return freeVram_.at(gpu); }

  /// The descriptor keeps the bytes alive, as a dmabuf does.
  Fd exportDmabuf(const std::shared_ptr<Storage> &storage);
  std::shared_ptr<Storage> importDmabuf(int fd);
  static bool isDmabuf(int fd);
  static Storage::Properties dmabufProperties(int fd);
  static Storage::Metadata dmabufMetadata(int fd);
  /// Where a dmabuf's first byte lies in the file behind its descriptor.
  static uint64_t dmabufOffset(int fd);

  /// The handle is good for as long as the exporter holds the buffer.
  kfd::ShareHandle exportHandle(const std::shared_ptr<Storage> &storage,
                                uint32_t ipcFlags);
  std::shared_ptr<Storage> importHandle(const kfd::ShareHandle &handle);

  /// Whether the range overlaps a mapping behind some Storage::bytes.
  bool hasMapped(uint64_t begin, uint64_t end) const {
    return windows_.overlaps(begin, end);
  }

  /// For a forked child, which must not keep its parent's memory alive.
  void closeFiles();

private:
  friend class Storage;

  std::shared_ptr<Storage::File> adopt(Fd fd);
  void share(const std::shared_ptr<Storage> &storage);
  std::shared_ptr<Storage> import(const std::shared_ptr<Storage::File> &file,
                                  uint64_t offset);

  std::array<uint64_t, MaxGpus> freeVram_{};
  IntervalMap<std::monostate> windows_;
  std::map<ino_t, std::weak_ptr<Storage::File>> files_;
  std::map<std::pair<ino_t, uint64_t>, std::weak_ptr<Storage>> shared_;
  std::shared_ptr<Storage::File> ownFile_;
  std::shared_ptr<Storage::Window> window_;
  uint64_t nextOffset_ = 0;
};

} // namespace sim

#endif
