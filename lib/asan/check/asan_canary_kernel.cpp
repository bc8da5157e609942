//===-- asan_canary_kernel.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Loads and runs the kernel that fills and compares canaries. It has an HSA
// queue of its own, which is not a HIP stream, so its work neither disturbs a
// stream capture nor waits behind the program's kernels and copies.
//
//===----------------------------------------------------------------------===//
#include "asan/check/asan_canary_kernel.h"

#include "asan_device/asan_canary_layout.h"
#include "sanitizer_common/sanitizer_hsa_value_calls.h"

namespace __asan {

namespace {

struct EmbeddedCodeObject {
  const char *gpu;
  const u8 *bytes;
  uptr size;
};

}  // namespace

#include "asan_canary_code_objects.inc"

// Looks up the HSA functions that Upload and Run need, including those that
// ROCr calls through our interceptors. A lookup may take the dynamic loader's
// lock, which Upload and Run must not do.
static bool ResolveLaterFunctions() {
  return ResolveHsaFunction(HsaFunction::hsa_executable_freeze) &&
         ResolveHsaFunction(HsaFunction::hsa_executable_get_symbol_by_name) &&
         ResolveHsaFunction(HsaFunction::hsa_executable_symbol_get_info) &&
         real::hsa_queue_add_write_index_screlease.Get() &&
         real::hsa_signal_store_screlease.Get() &&
         real::hsa_signal_wait_scacquire.Get();
}

static const EmbeddedCodeObject *CodeObjectFor(HsaHandle agent) {
  char name[64] = {};
  if (real::hsa_agent_get_info(agent, kHsaAgentName, name))
    return nullptr;
  for (const EmbeddedCodeObject &object : kCodeObjects)
    if (!internal_strcmp(object.gpu, name))
      return &object;
  return nullptr;
}

bool CanaryKernel::LoadCode() {
  const EmbeddedCodeObject *object = CodeObjectFor(agent_);
  return object &&
         !real::hsa_code_object_reader_create_from_memory(
             object->bytes, object->size, &reader_) &&
         !real::hsa_executable_create_alt(kHsaProfileFull, kHsaRoundingDefault,
                                          nullptr, &executable_) &&
         !real::hsa_executable_load_agent_code_object(
             executable_, agent_, reader_, nullptr, nullptr);
}

bool CanaryKernel::CreateQueue() {
  u32 size;
  return !real::hsa_signal_create(0, 0, nullptr, &done_) &&
         !real::hsa_agent_get_info(agent_, kHsaAgentQueueMinSize, &size) &&
         !real::hsa_queue_create(agent_, size, kHsaQueueTypeMulti, nullptr,
                                 nullptr, /*private bytes*/ 0,
                                 /*group bytes*/ 0, &queue_);
}

bool CanaryKernel::Prepare(HsaHandle agent) {
  agent_ = agent;
  if (ResolveLaterFunctions() && LoadCode() && CreateQueue())
    return true;
  Destroy();
  return false;
}

bool CanaryKernel::Upload() {
  HsaHandle symbol;
  return !real::hsa_executable_freeze(executable_, nullptr) &&
         !real::hsa_executable_get_symbol_by_name(
             executable_, ASAN_CANARY_KERNEL_DESCRIPTOR, &agent_, &symbol) &&
         !real::hsa_executable_symbol_get_info(symbol, kHsaSymbolKernelObject,
                                               &descriptor_);
}

void CanaryKernel::Destroy() {
  if (queue_)
    real::hsa_queue_destroy(queue_);
  if (done_)
    real::hsa_signal_destroy(done_);
  if (executable_)
    real::hsa_executable_destroy(executable_);
  if (reader_)
    real::hsa_code_object_reader_destroy(reader_);
  *this = {};
}

void CanaryKernel::Run(const void *arguments, u32 task_count) {
  const auto store = real::hsa_signal_store_screlease.Get();
  const auto wait = real::hsa_signal_wait_scacquire.Get();
  // The queue is empty, so there is room.
  const u64 index = real::hsa_queue_add_write_index_screlease.Get()(queue_, 1);
  auto *packet = reinterpret_cast<HsaDispatchPacket *>(
      queue_->ring + index % queue_->packet_count * kHsaPacketSize);
  *packet = {packet->header,
             {CanaryTask::kWorkItems, 1, 1},
             0,
             {task_count * CanaryTask::kWorkItems, 1, 1},
             /*private_bytes=*/0,
             /*group_bytes=*/0,
             descriptor_,
             arguments,
             0,
             done_};
  store(done_, 1);
  __atomic_store_n(&packet->header, HsaDispatchPacket::kFencedHeader,
                   __ATOMIC_RELEASE);
  store(queue_->doorbell, index);
  // An HSA wait may return before its condition holds.
  while (wait(done_, kHsaConditionEqual, 0, ~u64{0}, kHsaWaitBlocked)) {
  }
}

}  // namespace __asan
