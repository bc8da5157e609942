//===-- asan_canary_transfer.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the GPU jobs of canaries. Copies use hsa_memory_copy, the only copy that
// every version of ROCr runs on a queue of its own. The asynchronous copies
// share an engine with the program's, and would wait for the kernels that those
// wait for. Neither hsa_memory_copy nor the upload of a kernel takes a time
// limit, so a thread of ours makes the calls.
//
//===----------------------------------------------------------------------===//
#include "asan/check/asan_canary_transfer.h"

#include "asan/asan_flags.h"
#include "asan/check/asan_canary_wait.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"
#include "sanitizer_common/sanitizer_mutex.h"

namespace __asan {

enum : u32 { kIdle, kBusy };

static CanaryTask *TasksIn(u8 *buffer) {
  return reinterpret_cast<CanaryTask *>(buffer + VramWorker::kArgumentsSize);
}

bool VramWorker::IsBusy() const {
  return atomic_load(&state_, memory_order_acquire) == kBusy;
}

bool VramWorker::Perform(const Job &job) {
  // The thread that submitted the job is inside a ScopedHsaCall, but it may
  // time out and leave. So the job counts as a call of its own.
  const ScopedHsaCall call(HsaFunction::hsa_memory_copy);
  const auto copy = [&](void *to, const void *from) {
    return real::hsa_memory_copy.EvenIfShutDown(to, from, job.count) ==
           kHsaSuccess;
  };
  switch (job.kind) {
    case Job::kUploadKernel:
      if (!kernel_.Upload())
        return false;
      atomic_store(&kernel_state_, kUploaded, memory_order_release);
      return true;
    case Job::kCopyFromVram:
      return copy(job.buffer, reinterpret_cast<void *>(job.addr));
    case Job::kCopyToVram:
      return copy(reinterpret_cast<void *>(job.addr), job.buffer);
    case Job::kRunTasks:
      *reinterpret_cast<CanaryTask **>(job.buffer) = TasksIn(job.buffer);
      kernel_.Run(job.buffer, job.count);
      return true;
  }
  return false;
}

void *VramWorker::Serve(void *self) {
  VramWorker &worker = *static_cast<VramWorker *>(self);
  for (;;) {
    while (!worker.IsBusy()) FutexWait(&worker.state_, kIdle);
    worker.succeeded_ = worker.Perform(worker.job_);
    atomic_store(&worker.state_, kIdle, memory_order_release);
    FutexWake(&worker.state_, 1);
  }
}

bool VramWorker::Submit(const Job &job) {
  if (!job.buffer)
    return false;
  if (!has_thread_)
    has_thread_ = internal_start_thread(Serve, this);
  job_ = job;
  atomic_store(&state_, kBusy, memory_order_release);
  FutexWake(&state_, 1);
  if (WaitForChange(&state_, kBusy))
    return succeeded_;
  Report(
      "WARNING: AddressSanitizer: a copy of canaries has waited %d s "
      "(device_canary_timeout) for the GPU; until it is done, canaries in VRAM "
      "are neither planted nor verified\n",
      flags()->device_canary_timeout);
  return false;
}

void VramWorker::AcquireBuffer() {
  if (LIKELY(atomic_load(&buffer_, memory_order_acquire)))
    return;
  // Look the function up now. The worker's thread could not do so while this
  // thread runs a library's constructor, and so holds the dynamic loader's
  // lock.
  ResolveHsaFunction(HsaFunction::hsa_memory_copy);
  // Memory from an HSA region is mapped for every GPU, unlike that from a pool.
  void *buffer = nullptr;
  if (real::hsa_memory_allocate(GetAmdgpuTopology().host_pool(),
                                kStagingBufferSize, &buffer) != kHsaSuccess)
    return;
  uptr none = 0;
  if (!atomic_compare_exchange_strong(&buffer_, &none,
                                      reinterpret_cast<uptr>(buffer),
                                      memory_order_acq_rel))
    real::hsa_memory_free(buffer);
}

static void LogMissingKernel() {
  VReport(1, "%s: amdgpu: a GPU has no kernel for canaries, and uses copies\n",
          SanitizerToolName);
}

bool VramWorker::KernelIs(KernelState state) const {
  return atomic_load(&kernel_state_, memory_order_acquire) == state;
}

void VramWorker::Prepare(DeviceId device) {
  AcquireBuffer();
  // The state is kUnusable while one thread prepares the kernel, so other
  // threads use copies until then.
  u8 untried = kUntried;
  if (LIKELY(!KernelIs(kUntried)) ||
      !atomic_compare_exchange_strong(&kernel_state_, &untried, kUnusable,
                                      memory_order_acquire))
    return;
  if (device < GetAmdgpuTopology().gpu_count() &&
      kernel_.Prepare(GetAmdgpuTopology().AgentOf(device)))
    atomic_store(&kernel_state_, kPrepared, memory_order_release);
  else
    LogMissingKernel();
}

void VramWorker::Release() {
  const uptr buffer = atomic_exchange(&buffer_, 0, memory_order_acq_rel);
  if (IsBusy())
    return;
  atomic_store_relaxed(&kernel_state_, kUntried);
  kernel_.Destroy();
  if (buffer)
    real::hsa_memory_free(reinterpret_cast<void *>(buffer));
}

void VramWorker::Forget() {
  atomic_store_relaxed(&buffer_, 0);
  // A job that is stuck has kept the runtime loaded, and so the kernel too.
  if (IsBusy())
    return;
  atomic_store_relaxed(&kernel_state_, kUntried);
  kernel_ = {};
}

void VramWorker::UploadKernel() {
  if (LIKELY(!KernelIs(kPrepared)) || !Buffer())
    return;
  atomic_store_relaxed(&kernel_state_, kUnusable);
  if (!Submit({Job::kUploadKernel, Buffer(), 0, 0}))
    LogMissingKernel();
}

u8 *VramWorker::Buffer() const {
  if (IsBusy())
    return nullptr;
  return reinterpret_cast<u8 *>(atomic_load_relaxed(&buffer_));
}

bool VramWorker::CopyFromVram(uptr addr, uptr size) {
  return Submit({Job::kCopyFromVram, Buffer(), addr, size});
}

bool VramWorker::CopyToVram(uptr addr, uptr size) {
  return Submit({Job::kCopyToVram, Buffer(), addr, size});
}

CanaryTask *VramWorker::Tasks() const {
  u8 *buffer = Buffer();
  return buffer && KernelIs(kUploaded) ? TasksIn(buffer) : nullptr;
}

bool VramWorker::RunTasks(uptr count) {
  return Submit({Job::kRunTasks, Buffer(), 0, count});
}

bool VramWorker::IsPending(uptr beg, uptr end) const {
  if (LIKELY(!IsBusy()))
    return false;
  const auto is_inside = [&](uptr addr) { return addr >= beg && addr < end; };
  if (job_.kind != Job::kRunTasks)
    return is_inside(job_.addr);
  for (uptr i = 0; i < job_.count; i++)
    if (is_inside(TasksIn(job_.buffer)[i].beg))
      return true;
  return false;
}

}  // namespace __asan
