// The requests on /dev/kfd.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/driver.h"
#include "driver/topology.h"

#include <fcntl.h>

#include <cstring>
#include <utility>

namespace sim {
namespace {

/// Becomes a reference to whichever structure a handler takes.
struct Argument {
  void *pointer;
  template <typename Args> operator Args &() const {
    return *static_cast<Args *>(pointer);
  }
};

void getVersion(kfd_ioctl_get_version_args &args) {
  args = {kfd::majorVersion, kfd::minorVersion};
}

void getClocks(kfd_ioctl_get_clock_counters_args &args) {
  args.gpu_clock_counter = gpuClock();
  args.cpu_clock_counter = args.system_clock_counter = nanoseconds();
  args.system_clock_freq = nanosecondsPerSecond;
}

void getTileConfig(kfd_ioctl_get_tile_config_args &args) {
  args.num_tile_configs = args.num_macro_tile_configs = 0;
  args.gb_addr_config = args.num_banks = args.num_ranks = 0;
}

void getDmabufInfo(kfd_ioctl_get_dmabuf_info_args &args) {
  const int fd = static_cast<int>(args.dmabuf_fd);
  const Storage::Properties properties = StoragePool::dmabufProperties(fd);
  const Storage::Metadata metadata = StoragePool::dmabufMetadata(fd);
  // The caller learns the size even if it has too little room.
  const uint32_t room = std::exchange(args.metadata_size, metadata.size);
  if (args.metadata_ptr) {
    if (room < metadata.size)
      refuse(EINVAL);
    std::memcpy(pointerAt(args.metadata_ptr), metadata.bytes.data(),
                metadata.size);
  }
  args.size = properties.size;
  args.gpu_id = gpuId(properties.gpu);
  args.flags = properties.flags &
               (KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_GTT |
                KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC);
}

template <typename Args> std::span<const uint32_t> gpuIds(const Args &args) {
  return {pointerAt<const uint32_t>(args.device_ids_array_ptr), args.n_devices};
}

} // namespace

void Driver::ioctl(unsigned number, void *pointer) {
  if (!pointer)
    refuse(EFAULT);
  const Argument argument{pointer};
  // These need not wait for a GPU to finish its slice of work.
  switch (number) {
  case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
    return getClocks(argument);
  case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
    return waitForEvents(argument);
  case _IOC_NR(AMDKFD_IOC_SET_EVENT):
    return events_.set(
        static_cast<kfd_ioctl_set_event_args *>(pointer)->event_id);
  case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
    return events_.reset(
        static_cast<kfd_ioctl_reset_event_args *>(pointer)->event_id);
  case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
    return events_.destroy(
        static_cast<kfd_ioctl_destroy_event_args *>(pointer)->event_id);
  default:
    const std::scoped_lock lock(mutex_);
    serveLocked(number, pointer);
  }
}

void Driver::serveLocked(unsigned number, void *pointer) {
  const Argument argument{pointer};
  switch (number) {
  case _IOC_NR(AMDKFD_IOC_GET_VERSION):
    return getVersion(argument);
  case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
    return getApertures(argument);
  case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
    return getTileConfig(argument);
  case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
    return setXnackMode(argument);
  case kfd::runtimeEnable:
    return enableRuntime(argument);
  case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
    return createEvent(argument);

  case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
    return allocate(argument);
  case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
    return memory_.free(
        static_cast<kfd_ioctl_free_memory_of_gpu_args *>(pointer)->handle);
  case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
    return map(argument);
  case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
    return unmap(argument);
  case _IOC_NR(AMDKFD_IOC_SVM):
    return memory_.svm(argument);
  case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY): {
    kfd_ioctl_get_available_memory_args &args = argument;
    args.available = memory_.pool().freeVram(gpu(args.gpu_id));
    return;
  }

  case _IOC_NR(AMDKFD_IOC_GET_DMABUF_INFO):
    return getDmabufInfo(argument);
  case _IOC_NR(AMDKFD_IOC_IMPORT_DMABUF):
    return importDmabuf(argument);
  case kfd::exportDmabuf:
    return exportDmabuf(argument);
  case kfd::ipcImport:
    return importIpc(argument);
  case kfd::ipcExport:
    return exportIpc(argument);

  case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE): {
    kfd_ioctl_create_queue_args &args = argument;
    return scheduler_.createQueue(gpu(args.gpu_id), args, runtimeEnabled_);
  }
  case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
    return scheduler_.updateQueue(
        *static_cast<kfd_ioctl_update_queue_args *>(pointer));
  case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
    return scheduler_.destroyQueue(
        static_cast<kfd_ioctl_destroy_queue_args *>(pointer)->queue_id);

  // These tune what is not modelled: caches, compute units, the trap handler.
  case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
  case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
  case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
  case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
  case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
  case _IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS):
    return;
  default:
    refuse(ENOTTY);
  }
}

unsigned Driver::gpu(uint32_t id) const { return gpuWithId(settings_, id); }

void Driver::getApertures(
    kfd_ioctl_get_process_apertures_new_args &args) const {
  // With the CPU's whole range the runtime takes addresses from plain mmap.
  constexpr uint64_t lowestAddress = 0x10000;
  constexpr uint64_t highestAddress = (uint64_t{1} << 47) - 1;
  const std::span list(pointerAt<kfd_process_device_apertures>(
                           args.kfd_process_device_apertures_ptr),
                       std::min(args.num_of_nodes, settings_.Gpus));
  for (unsigned index = 0; index < list.size(); ++index)
    list[index] = {.lds_base = ldsAperture,
                   .lds_limit = ldsAperture + apertureSize - 1,
                   .scratch_base = scratchAperture,
                   .scratch_limit = scratchAperture + apertureSize - 1,
                   .gpuvm_base = lowestAddress,
                   .gpuvm_limit = highestAddress,
                   .gpu_id = gpuId(index),
                   .pad = 0};
  args.num_of_nodes = list.empty() ? settings_.Gpus : list.size();
}

void Driver::setXnackMode(kfd_ioctl_set_xnack_mode_args &args) {
  if (args.xnack_enabled < 0) {
    args.xnack_enabled = memory_.xnack();
    return;
  }
  if (scheduler_.hasQueues())
    refuse(EBUSY);
  if (args.xnack_enabled && !settings_.Xnack)
    refuse(EPERM);
  memory_.setXnack(args.xnack_enabled);
}

void Driver::enableRuntime(kfd::RuntimeEnableArgs &args) {
  const bool enable = args.mode & kfd::RuntimeEnableArgs::enable;
  if (enable && runtimeEnabled_)
    refuse(EBUSY);
  if (enable && scheduler_.hasQueues())
    refuse(EEXIST);
  runtimeEnabled_ = enable;
  args.capabilities = 0;
}

void Driver::allocate(kfd_ioctl_alloc_memory_of_gpu_args &args) {
  const unsigned owner = gpu(args.gpu_id);
  if (args.flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
    args.handle = memory_.addHostPages(args.mmap_offset, args.va_addr,
                                       args.size, args.flags);
  else if (args.flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL)
    args.handle = memory_.addStorage(
        memory_.storage(scheduler_.doorbellPage(owner)), args.va_addr);
  else
    args.handle = memory_.allocate(owner, args.va_addr, args.size, args.flags);
  args.mmap_offset = Memory::mmapOffset(args.handle);
}

void Driver::map(kfd_ioctl_map_memory_to_gpu_args &args) {
  const Buffer &buffer = memory_.buffer(args.handle);
  for (const auto ids = gpuIds(args); args.n_success < ids.size();
       ++args.n_success)
    memory_.map(args.handle, gpu(ids[args.n_success]), buffer.address, 0,
                buffer.size, buffer.flags);
}

void Driver::unmap(kfd_ioctl_unmap_memory_from_gpu_args &args) {
  const Buffer &buffer = memory_.buffer(args.handle);
  for (const auto ids = gpuIds(args); args.n_success < ids.size();
       ++args.n_success)
    memory_.unmap(args.handle, gpu(ids[args.n_success]), buffer.address);
}

void Driver::importDmabuf(kfd_ioctl_import_dmabuf_args &args) {
  args.handle = memory_.addStorage(
      memory_.pool().importDmabuf(static_cast<int>(args.dmabuf_fd)),
      args.va_addr);
}

void Driver::exportDmabuf(kfd::ExportDmabufArgs &args) {
  Fd dmabuf = memory_.pool().exportDmabuf(memory_.storage(args.handle));
  if (!(args.flags & O_CLOEXEC))
    checked(fcntl(dmabuf.get(), F_SETFD, 0));
  args.fd = dmabuf.release();
}

void Driver::importIpc(kfd::IpcImportArgs &args) {
  auto storage = memory_.pool().importHandle(args.share);
  args.flags = storage->properties().ipcFlags;
  args.handle = memory_.addStorage(std::move(storage), args.address);
  args.mmapOffset = Memory::mmapOffset(args.handle);
}

void Driver::exportIpc(kfd::IpcExportArgs &args) {
  args.share =
      memory_.pool().exportHandle(memory_.storage(args.handle), args.flags);
}

void Driver::createEvent(kfd_ioctl_create_event_args &args) {
  // The first request of a runtime brings the handle of its event page.
  if (args.event_page_offset) {
    const auto page = memory_.storage(args.event_page_offset);
    if (page->properties().size < KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t))
      refuse(EINVAL);
    events_.setPage(
        {reinterpret_cast<uint64_t *>(page->bytes()), KFD_SIGNAL_EVENT_LIMIT});
    eventPage_ = page;
  }
  args.event_id = events_.create(args.event_type, args.auto_reset);
  args.event_trigger_data = args.event_slot_index = args.event_id;
  // The runtime has the page mapped, and only tests this for zero.
  args.event_page_offset = Events::hasMailbox(args.event_type);
}

void Driver::waitForEvents(kfd_ioctl_wait_events_args &args) {
  // The caller has probably just rung a doorbell.
  scheduler_.wake();
  args.wait_result = KFD_IOC_WAIT_RESULT_FAIL;
  const bool complete = events_.wait(
      {pointerAt<kfd::EventData>(args.events_ptr), args.num_events},
      args.wait_for_all, args.timeout);
  args.wait_result =
      complete ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
}

} // namespace sim
