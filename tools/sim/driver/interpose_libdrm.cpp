// The functions of libdrm that the runtimes call, for virtual memory and IPC.
// Replacing them spares us the graphics driver's own requests.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/device_file.h"
#include "driver/driver.h"
#include "driver/topology.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include <cstring>

using namespace sim;

/// As in libdrm, all users of a GPU share one handle and its descriptor.
struct amdgpu_device {
  unsigned gpu = 0;
  int fd = -1;
  unsigned users = 0;
};

struct amdgpu_bo {
  Memory::Handle handle;
  unsigned gpu;
  void *cpuMapping = nullptr;
};

namespace {

constexpr uint32_t drmMajorVersion = 3;
constexpr uint32_t drmMinorVersion = 57;

/// Guarded by the driver's lock.
constinit std::array<amdgpu_device, MaxGpus> devices;

/// libdrm returns a negated errno value.
template <typename Use> int withMemory(Use use) {
  return -errorOf([&] { Driver::open().withMemory(use); });
}

bool isRadeon() { return Driver::open().settings().Model == Arch::Gfx1030; }

} // namespace

extern "C" {

int drmOpenRender(int minor) {
  int fd = -1;
  const int error = errorOf([&] {
    const unsigned gpu = minor - firstRenderMinor;
    if (gpu >= Driver::open().settings().Gpus)
      refuse(ENOENT);
    fd = openRenderNode(gpu).release();
  });
  return error ? -error : fd;
}

int drmClose(int fd) { return close(fd); }

int drmCommandWriteRead(int fd, unsigned long command, void *data,
                        unsigned long size) {
  if (!gpuOfRenderNode(fd) || command != DRM_AMDGPU_GEM_MMAP ||
      size != sizeof(drm_amdgpu_gem_mmap))
    return -EINVAL;
  auto &args = *static_cast<drm_amdgpu_gem_mmap *>(data);
  args.out.addr_ptr = Memory::mmapOffset(args.in.handle);
  return 0;
}

int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
                             amdgpu_device_handle *result) {
  const std::optional<unsigned> gpu = gpuOfRenderNode(fd);
  if (!gpu)
    return -EBADF;
  amdgpu_device &device = devices[*gpu];
  device.gpu = *gpu;
  return withMemory([&](Memory &) {
    if (device.users == 0)
      device.fd = openRenderNode(device.gpu).release();
    ++device.users;
    *major = drmMajorVersion;
    *minor = drmMinorVersion;
    *result = &device;
  });
}

int amdgpu_device_deinitialize(amdgpu_device_handle device) {
  return withMemory([&](Memory &) {
    if (!device || device->users == 0)
      refuse(EINVAL);
    if (--device->users == 0)
      close(device->fd);
  });
}

int amdgpu_device_get_fd(amdgpu_device_handle device) { return device->fd; }

const char *amdgpu_get_marketing_name(amdgpu_device_handle /*device*/) {
  return isRadeon() ? "Simulated gfx1030" : "Simulated gfx90a";
}

int amdgpu_query_gpu_info(amdgpu_device_handle /*device*/,
                          amdgpu_gpu_info *info) {
  constexpr uint64_t kilohertz = 1000;
  *info = {};
  info->family_id = isRadeon() ? AMDGPU_FAMILY_NV : AMDGPU_FAMILY_AI;
  info->gpu_counter_freq = gpuClockHz / kilohertz;
  return 0;
}

int amdgpu_bo_import(amdgpu_device_handle device, amdgpu_bo_handle_type type,
                     uint32_t fd, amdgpu_bo_import_result *result) {
  if (type != amdgpu_bo_handle_type_dma_buf_fd)
    return -EINVAL;
  return withMemory([&](Memory &memory) {
    const Memory::Handle handle =
        memory.addStorage(memory.pool().importDmabuf(static_cast<int>(fd)), 0);
    *result = {new amdgpu_bo{handle, device->gpu}, memory.buffer(handle).size};
  });
}

int amdgpu_bo_export(amdgpu_bo_handle buffer, amdgpu_bo_handle_type type,
                     uint32_t *result) {
  if (type != amdgpu_bo_handle_type_kms)
    return -EINVAL;
  *result = buffer->handle;
  return 0;
}

int amdgpu_bo_query_info(amdgpu_bo_handle buffer, amdgpu_bo_info *info) {
  return withMemory([&](Memory &memory) {
    if (!buffer)
      refuse(EINVAL);
    const Storage &storage = *memory.storage(buffer->handle);
    const Storage::Metadata metadata = storage.metadata();
    *info = {};
    info->alloc_size = storage.properties().size;
    info->phys_alignment = pageSize;
    info->preferred_heap = storage.properties().isVram()
                               ? AMDGPU_GEM_DOMAIN_VRAM
                               : AMDGPU_GEM_DOMAIN_GTT;
    info->metadata = {metadata.flags, metadata.tiling, metadata.size, {}};
    static_assert(sizeof info->metadata.umd_metadata == sizeof metadata.bytes);
    std::memcpy(info->metadata.umd_metadata, metadata.bytes.data(),
                sizeof metadata.bytes);
  });
}

int amdgpu_bo_set_metadata(amdgpu_bo_handle buffer, amdgpu_bo_metadata *info) {
  return withMemory([&](Memory &memory) {
    if (!buffer || info->size_metadata > sizeof(Storage::Metadata::bytes))
      refuse(EINVAL);
    Storage::Metadata metadata = {
        info->flags, info->tiling_info, info->size_metadata, {}};
    std::memcpy(metadata.bytes.data(), info->umd_metadata, metadata.size);
    memory.storage(buffer->handle)->setMetadata(metadata);
  });
}

int amdgpu_bo_free(amdgpu_bo_handle buffer) {
  return withMemory([&](Memory &memory) {
    if (!buffer)
      refuse(EINVAL);
    if (buffer->cpuMapping)
      systemMunmap(buffer->cpuMapping, memory.buffer(buffer->handle).size);
    memory.free(buffer->handle);
    delete buffer;
  });
}

int amdgpu_bo_cpu_map(amdgpu_bo_handle buffer, void **result) {
  return withMemory([&](Memory &memory) {
    if (!buffer->cpuMapping)
      buffer->cpuMapping = memory.mapForCpu(
          nullptr, memory.buffer(buffer->handle).size, PROT_READ | PROT_WRITE,
          MAP_SHARED, Memory::mmapOffset(buffer->handle));
    *result = buffer->cpuMapping;
  });
}

/// libdrm ignores the flags, and grants every kind of access.
int amdgpu_bo_va_op(amdgpu_bo_handle buffer, uint64_t offset, uint64_t size,
                    uint64_t address, uint64_t /*flags*/, uint32_t operation) {
  return withMemory([&](Memory &memory) {
    if (operation == AMDGPU_VA_OP_MAP)
      memory.map(buffer->handle, buffer->gpu, address, offset, wholePages(size),
                 KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE |
                     KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE);
    else if (operation == AMDGPU_VA_OP_UNMAP)
      memory.unmap(buffer->handle, buffer->gpu, address);
    else
      refuse(EINVAL);
  });
}
}
