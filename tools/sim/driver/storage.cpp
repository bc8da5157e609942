// The bytes of the buffers that the driver owns, and how processes share them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/storage.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <string>

namespace sim {
namespace {

/// The lower half of a file holds buffers. A shared one has its properties, and
/// then its metadata, at the same offset in the upper half.
constexpr uint64_t halfFileSize = uint64_t{1} << 60;
constexpr uint64_t fileSize = 2 * halfFileSize;
constexpr uint64_t metadataStart = halfFileSize + sizeof(Storage::Properties);
constexpr uint64_t windowSize = uint64_t{1} << 30;

constexpr unsigned pageNumberBits = 48;
constexpr unsigned inodeBits = 16;

struct LegacyHandle {
  uint32_t process;
  uint32_t fd;
  uint64_t page : pageNumberBits;
  /// Tells a stale handle from one of a later process with the same id.
  uint64_t inode : inodeBits;
};

std::string pathOfFd(const std::string &process, unsigned fd) {
  return "/proc/" + process + "/fd/" + std::to_string(fd);
}

/// Unlike dup, this gives the new descriptor locks and a position of its own.
Fd reopen(const std::string &path, int flags = O_RDWR) {
  return Fd(static_cast<int>(
      checked(syscall(SYS_openat, AT_FDCWD, path.c_str(), flags | O_CLOEXEC))));
}

ino_t inodeOf(int fd) {
  struct stat status = {};
  checked(syscall(SYS_fstat, fd, &status));
  return status.st_ino;
}

int lockRange(int fd, short type, uint64_t offset, uint64_t size) {
  struct flock range = {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(size);
  return fcntl(fd, F_OFD_SETLK, &range);
}

void punchHole(int fd, uint64_t offset, uint64_t size) {
  fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(offset), static_cast<off_t>(size));
}

/// Refuses if no shared buffer starts there, or none does any more.
Storage::Properties readProperties(int fd, uint64_t offset) {
  Storage::Properties properties = {};
  checked(syscall(SYS_pread64, fd, &properties, sizeof properties,
                  halfFileSize + offset));
  if (properties.size == 0)
    refuse(EINVAL);
  return properties;
}

Storage::Metadata readMetadata(int fd, uint64_t offset) {
  Storage::Metadata metadata = {};
  checked(syscall(SYS_pread64, fd, &metadata, sizeof metadata,
                  metadataStart + offset));
  return metadata;
}

} // namespace

struct Storage::File {
  Fd fd;
  ino_t inode;
};

/// One mapping of a file, through which the GPU reaches many buffers.
struct Storage::Window {
  Window(StoragePool &pool, std::shared_ptr<File> source, uint64_t offset,
         uint64_t size)
      : pool(pool), file(std::move(source)), offset(offset), size(size),
        bytes(static_cast<std::byte *>(
            mapDeviceMemory(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED,
                            file->fd.get(), offset))) {
    pool.windows_.assign(addressOf(bytes), addressOf(bytes + size), {});
  }
  Window(const Window &) = delete;
  Window &operator=(const Window &) = delete;
  ~Window() {
    pool.windows_.erase(addressOf(bytes), addressOf(bytes + size));
    systemMunmap(bytes, size);
  }

  StoragePool &pool;
  std::shared_ptr<File> file;
  uint64_t offset;
  uint64_t size;
  std::byte *bytes;
};

Storage::Storage(StoragePool &pool, std::shared_ptr<Window> window,
                 uint64_t offset, const Properties &properties)
    : pool_(pool), window_(std::move(window)), offset_(offset),
      properties_(properties) {}

Storage::~Storage() {
  if (chargedToVram_)
    pool_.freeVram_[properties_.gpu] += properties_.size;
  if (shared_)
    pool_.shared_.erase({file().inode, offset_});
  discard();
}

void Storage::discard() const {
  const int fd = file().fd.get();
  if (!shared_) {
    punchHole(fd, offset_, properties_.size);
    return;
  }
  // Unlocking first lets one of two holders that leave together be the last.
  lockRange(fd, F_UNLCK, offset_, properties_.size);
  if (lockRange(fd, F_WRLCK, offset_, properties_.size) != 0)
    return;
  punchHole(fd, halfFileSize + offset_, pageSize);
  punchHole(fd, offset_, properties_.size);
  lockRange(fd, F_UNLCK, offset_, properties_.size);
}

Storage::File &Storage::file() const { return *window_->file; }

std::byte *Storage::bytes() const {
  return window_->bytes + (offset_ - window_->offset);
}

void *Storage::mapForCpu(void *address, size_t size, int protection,
                         int flags) const {
  return mapDeviceMemory(address, size, protection, flags, file().fd.get(),
                         offset_);
}

Storage::Metadata Storage::metadata() const {
  return readMetadata(file().fd.get(), offset_);
}

void Storage::setMetadata(const Metadata &metadata) const {
  checked(syscall(SYS_pwrite64, file().fd.get(), &metadata, sizeof metadata,
                  metadataStart + offset_));
}

StoragePool::StoragePool(uint64_t vramPerGpu) {
  freeVram_.fill(vramPerGpu);
  ownFile_ = adopt(createMemoryFile("amdgpu-sim-memory", fileSize));
}

std::shared_ptr<Storage>
StoragePool::allocate(const Storage::Properties &properties) {
  const uint64_t size = properties.size;
  if ((properties.isVram() && size > freeVram(properties.gpu)) ||
      size > halfFileSize - nextOffset_)
    refuse(ENOMEM);
  if (!window_ || nextOffset_ + size > window_->offset + window_->size)
    window_ = std::make_shared<Storage::Window>(*this, ownFile_, nextOffset_,
                                                std::max(size, windowSize));
  auto storage =
      std::make_shared<Storage>(*this, window_, nextOffset_, properties);
  nextOffset_ += size;
  if (properties.isVram()) {
    freeVram_[properties.gpu] -= size;
    storage->chargedToVram_ = true;
  }
  return storage;
}

/// Keeps one descriptor for each file, however many buffers come from it.
std::shared_ptr<Storage::File> StoragePool::adopt(Fd fd) {
  std::erase_if(files_, [](const auto &file) { return file.second.expired(); });
  const ino_t inode = inodeOf(fd.get());
  std::shared_ptr<Storage::File> file = files_[inode].lock();
  if (!file) {
    file = std::make_shared<Storage::File>(std::move(fd), inode);
    files_[inode] = file;
  }
  return file;
}

void StoragePool::share(const std::shared_ptr<Storage> &storage) {
  const Storage::Properties &properties = storage->properties_;
  const int fd = storage->file().fd.get();
  checked(lockRange(fd, F_RDLCK, storage->offset_, properties.size));
  storage->shared_ = true;
  shared_[{storage->file().inode, storage->offset_}] = storage;
  checked(syscall(SYS_pwrite64, fd, &properties, sizeof properties,
                  halfFileSize + storage->offset_));
}

std::shared_ptr<Storage>
StoragePool::import(const std::shared_ptr<Storage::File> &file,
                    uint64_t offset) {
  if (const auto known = shared_.find({file->inode, offset});
      known != shared_.end())
    return known->second.lock();
  const int fd = file->fd.get();
  const Storage::Properties properties = readProperties(fd, offset);
  auto storage = std::make_shared<Storage>(
      *this,
      std::make_shared<Storage::Window>(*this, file, offset, properties.size),
      offset, properties);
  storage->shared_ = true;
  // The last holder may be discarding the buffer, or have just done so.
  if (lockRange(fd, F_RDLCK, offset, properties.size) != 0)
    refuse(EINVAL);
  readProperties(fd, offset);
  shared_[{file->inode, offset}] = storage;
  return storage;
}

Fd StoragePool::exportDmabuf(const std::shared_ptr<Storage> &storage) {
  share(storage);
  Fd dmabuf = reopen(pathOfFd("self", storage->file().fd.get()));
  checked(lockRange(dmabuf.get(), F_RDLCK, storage->offset_,
                    storage->properties_.size));
  checked(lseek(dmabuf.get(), static_cast<off_t>(storage->offset_), SEEK_SET));
  return dmabuf;
}

std::shared_ptr<Storage> StoragePool::importDmabuf(int fd) {
  const uint64_t offset = dmabufOffset(fd);
  return import(adopt(reopen(pathOfFd("self", fd))), offset);
}

bool StoragePool::isDmabuf(int fd) { return memoryFileSize(fd) == fileSize; }

uint64_t StoragePool::dmabufOffset(int fd) {
  if (!isDmabuf(fd))
    refuse(EINVAL);
  return checked(lseek(fd, 0, SEEK_CUR));
}

Storage::Properties StoragePool::dmabufProperties(int fd) {
  return readProperties(fd, dmabufOffset(fd));
}

Storage::Metadata StoragePool::dmabufMetadata(int fd) {
  return readMetadata(fd, dmabufOffset(fd));
}

kfd::ShareHandle
StoragePool::exportHandle(const std::shared_ptr<Storage> &storage,
                          uint32_t ipcFlags) {
  storage->properties_.ipcFlags = ipcFlags;
  share(storage);
  return std::bit_cast<kfd::ShareHandle>(
      LegacyHandle{static_cast<uint32_t>(getpid()),
                   static_cast<uint32_t>(storage->file().fd.get()),
                   storage->offset_ / pageSize, storage->file().inode});
}

std::shared_ptr<Storage>
StoragePool::importHandle(const kfd::ShareHandle &handle) {
  const auto legacy = std::bit_cast<LegacyHandle>(handle);
  // A bad handle may name any file: look at it before really opening it.
  const Fd named =
      reopen(pathOfFd(std::to_string(legacy.process), legacy.fd), O_PATH);
  if (!isDmabuf(named.get()) ||
      inodeOf(named.get()) % (1U << inodeBits) != legacy.inode)
    refuse(EINVAL);
  return import(adopt(reopen(pathOfFd("self", named.get()))),
                legacy.page * pageSize);
}

void StoragePool::closeFiles() {
  for (const auto &[inode, entry] : files_)
    if (const auto file = entry.lock())
      file->fd.close();
}

} // namespace sim
