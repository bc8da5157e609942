// A process's buffers, and what each GPU can reach.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/memory.h"

#include "driver/private_heap.h"
#include "driver/topology.h"

#include <sys/mman.h>

namespace sim {

// The linker puts these around the simulator's code and static data.
[[gnu::visibility("hidden")]] extern const char imageStart asm("__ehdr_start");
[[gnu::visibility("hidden")]] extern const char imageEnd asm("_end");

namespace {

using isa::Access;
using Reason = PageFault::Reason;

/// ROCm 5.2 takes the lower half of its first doorbell offset for the slot.
constexpr unsigned mmapOffsetShift = 32;

void requirePages(uint64_t address, uint64_t size) {
  if (size == 0 || (address | size) % pageSize != 0 || address + size < address)
    refuse(EINVAL);
}

template <typename Map, typename IsOwned>
void eraseOwned(Map &map, uint64_t begin, uint64_t end, IsOwned isOwned) {
  map.forEachPiece(begin, end,
                   [&](uint64_t from, uint64_t to, const auto *value) {
                     if (value && isOwned(*value))
                       map.erase(from, to);
                   });
}

/// Takes up the addresses, and has nothing behind them.
void *mapNothing(void *address, size_t size, int flags) {
  return mapDeviceMemory(
      address, size, PROT_NONE,
      (flags & ~MAP_TYPE) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void requirePermission(uint64_t address, Access access, bool writable,
                       bool executable) {
  if (access == Access::Write && !writable)
    throw PageFault(address, access, Reason::ReadOnly);
  if (access == Access::Execute && !executable)
    throw PageFault(address, access, Reason::NoExecute);
}

} // namespace

Memory::Memory(const Settings &settings)
    : settings_(settings), pool_(vramBytes(settings)), gpus_(settings.Gpus),
      svm_(settings) {}

Buffer &Memory::find(Handle handle) {
  const auto entry = buffers_.find(handle);
  if (entry == buffers_.end())
    refuse(EINVAL);
  return entry->second;
}

const std::shared_ptr<Storage> &Memory::storage(Handle handle) {
  const Buffer &found = find(handle);
  if (!found.storage)
    refuse(EPERM);
  return found.storage;
}

Memory::Handle Memory::add(Buffer buffer) {
  requirePages(buffer.address, buffer.size);
  const Handle handle = nextHandle_++;
  if (buffer.storage && buffer.address)
    deviceRanges_.assign(buffer.address, buffer.address + buffer.size, handle);
  buffers_.emplace(handle, std::move(buffer));
  return handle;
}

Memory::Handle Memory::allocate(unsigned gpu, uint64_t address, uint64_t size,
                                uint32_t flags) {
  const Storage::Properties properties{wholePages(size), flags, gpu};
  requirePages(address, properties.size);
  if (hiddenFromCpu(properties) && (flags & KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC))
    refuse(EINVAL);
  return addStorage(pool_.allocate(properties), address);
}

Memory::Handle Memory::addHostPages(uint64_t hostAddress, uint64_t address,
                                    uint64_t size, uint32_t flags) {
  size = wholePages(size);
  requirePages(hostAddress, size);
  if (!programHasMapped(hostAddress, size))
    refuse(EFAULT);
  return add({nullptr, hostAddress, address, size, flags});
}

Memory::Handle Memory::addStorage(std::shared_ptr<Storage> storage,
                                  uint64_t address) {
  const Storage::Properties properties = storage->properties();
  const uint64_t bytes = addressOf(storage->bytes());
  return add(
      {std::move(storage), bytes, address, properties.size, properties.flags});
}

void Memory::free(Handle handle) {
  const Buffer &found = find(handle);
  for (const Buffer::Placement &placement : found.placements)
    removePlacement(handle, placement);
  if (found.address)
    eraseOwned(deviceRanges_, found.address, found.address + found.size,
               [&](Handle owner) { return owner == handle; });
  buffers_.erase(handle);
}

void Memory::map(Handle handle, unsigned gpu, uint64_t address, uint64_t offset,
                 uint64_t size, uint32_t flags) {
  Buffer &found = find(handle);
  requirePages(address, size);
  requirePages(offset, size);
  if (address == 0 || offset + size > found.size)
    refuse(EINVAL);
  unmap(handle, gpu, address);
  found.placements.push_back({gpu, address, address + size});
  gpus_[gpu].pageTable.assign(
      address, address + size,
      {handle, found.hostAddress + offset - address, flags, !found.storage});
}

void Memory::unmap(Handle handle, unsigned gpu, uint64_t address) {
  auto &placements = find(handle).placements;
  const auto placement = std::ranges::find_if(placements, [&](const auto &at) {
    return at.gpu == gpu && at.begin <= address && address < at.end;
  });
  if (placement == placements.end())
    return;
  removePlacement(handle, *placement);
  placements.erase(placement);
}

void Memory::removePlacement(Handle handle,
                             const Buffer::Placement &placement) {
  Gpu &gpu = gpus_[placement.gpu];
  eraseOwned(gpu.pageTable, placement.begin, placement.end,
             [&](const Mapping &mapping) { return mapping.owner == handle; });
  gpu.code.forget(placement.begin, placement.end - placement.begin);
}

bool Memory::hiddenFromCpu(const Storage::Properties &properties) const {
  return settings_.SmallBar && properties.isVram();
}

uint64_t Memory::mmapOffset(Handle handle) { return handle << mmapOffsetShift; }

void *Memory::mapForCpu(void *address, size_t size, int protection, int flags,
                        uint64_t offset) {
  const Handle handle = offset >> mmapOffsetShift;
  const Storage &bytes = *storage(handle);
  if (offset != mmapOffset(handle) || size > bytes.properties().size)
    refuse(EINVAL);
  if (hiddenFromCpu(bytes.properties()))
    return mapNothing(address, size, flags);
  return bytes.mapForCpu(address, size, protection, flags);
}

void *Memory::mapDmabufForCpu(void *address, size_t size, int protection,
                              int flags, int fd, uint64_t offset) const {
  const Storage::Properties properties = StoragePool::dmabufProperties(fd);
  if (offset > properties.size || size > properties.size - offset)
    refuse(EINVAL);
  if (hiddenFromCpu(properties))
    refuse(EPERM);
  return mapDeviceMemory(address, size, protection, flags, fd,
                         StoragePool::dmabufOffset(fd) + offset);
}

void Memory::svm(kfd_ioctl_svm_args &args) {
  requirePages(args.start_addr, args.size);
  const uint64_t end = args.start_addr + args.size;
  if (!programHasMapped(args.start_addr, args.size) ||
      deviceRanges_.overlaps(args.start_addr, end))
    refuse(EFAULT);
  const SvmRanges::AttributeList list(&args.attrs[0], args.nattr);
  if (args.op == KFD_IOCTL_SVM_OP_SET_ATTR)
    svm_.set(args.start_addr, end, list, xnack_);
  else if (args.op == KFD_IOCTL_SVM_OP_GET_ATTR)
    svm_.get(args.start_addr, end, list, xnack_);
  else
    refuse(EINVAL);
}

void Memory::forgetHostRange(uint64_t address, uint64_t size) {
  svm_.forget(address, address + wholePages(size));
}

/// A real driver's memory is not in the process, so to a GPU these addresses
/// are unmapped. The heap holds the stack of the GPU's thread too.
bool Memory::belongsToSimulator(uint64_t address, uint64_t size) const {
  const uint64_t end = address + size;
  return pool_.hasMapped(address, end) || heap::overlaps(address, end) ||
         (address < addressOf(&imageEnd) && addressOf(&imageStart) < end);
}

bool Memory::programHasMapped(uint64_t address, uint64_t size) const {
  return cpuHasMapped(address, size) && !belongsToSimulator(address, size);
}

std::span<std::byte> Memory::hostPage(uint64_t hostAddress, uint64_t address,
                                      Access access) const {
  const uint64_t page = pageStart(hostAddress);
  if (belongsToSimulator(page, pageSize))
    throw PageFault(address, access, Reason::NotPresent);
  const bool write = access == Access::Write;
  if (!(write ? cpuCanWrite(page) : cpuCanRead(page)))
    throw PageFault(address, access,
                    write && cpuCanRead(page) ? Reason::ReadOnly
                                              : Reason::NotPresent);
  return {pointerAt<std::byte>(hostAddress), page + pageSize - hostAddress};
}

std::span<std::byte> Memory::translate(unsigned gpu, uint64_t address,
                                       Access access) const {
  if (const auto *entry = gpus_[gpu].pageTable.find(address)) {
    const Mapping &mapping = entry->value;
    requirePermission(address, access,
                      mapping.flags & KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE,
                      mapping.flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE);
    const uint64_t hostAddress = address + mapping.hostMinusGpuAddress;
    if (mapping.hostPages)
      return hostPage(hostAddress, address, access);
    return {pointerAt<std::byte>(hostAddress), entry->end - address};
  }
  if (deviceRanges_.find(address))
    throw PageFault(address, access, Reason::NotPresent);
  if (!xnack_) {
    const auto *attributes = svm_.mappedFor(gpu, address);
    if (!attributes)
      throw PageFault(address, access, Reason::NotPresent);
    requirePermission(address, access,
                      !(attributes->flags & KFD_IOCTL_SVM_FLAG_GPU_RO),
                      attributes->flags & KFD_IOCTL_SVM_FLAG_GPU_EXEC);
  }
  return hostPage(address, address, access);
}

} // namespace sim
