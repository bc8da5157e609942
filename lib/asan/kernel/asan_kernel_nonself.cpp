//===-- asan_kernel_nonself.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points through which AMD's ASan-built HIP and device library report
// the errors and leaks of kernels.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_descriptions.h"
#include "asan/kernel/asan_kernel_report.h"
#include "asan/asan_mapping.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"

namespace __asan {

static CodeObjectSource SourceOf(s64 load_bias, int fd, u64 size, u64 offset) {
  return {fd < 0 ? kInvalidFd : fd, offset, size, static_cast<uptr>(load_bias)};
}

// Their reports leave the shadow to us.
static void ReadShadow(KernelError *error) {
  const uptr addr = error->bad_byte = error->lanes[0].address;
  if (!addr || !AddrIsInMem(addr))
    return;
  if (error->size && AddrIsInMem(addr + error->size - 1))
    if (const uptr poison = __asan_region_is_poisoned(addr, error->size))
      error->bad_byte = poison;
  const u8 *shadow = reinterpret_cast<u8 *>(MemToShadow(error->bad_byte));
  const bool is_partial =
      *shadow && *shadow < ASAN_SHADOW_GRANULARITY &&
      AddrIsInMem(error->bad_byte + ASAN_SHADOW_GRANULARITY);
  error->shadow = shadow[is_partial];
}

// Their library reports every wave. Past the table's size, so do we.
static bool IsFirstErrorAt(uptr pc) {
  static atomic_uintptr_t sites[KernelMailbox::kRecords];
  if (!common_flags()->suppress_equal_pcs)
    return true;
  for (atomic_uintptr_t &site : sites) {
    uptr owner = 0;
    if (atomic_compare_exchange_strong(&site, &owner, pc, memory_order_relaxed))
      return true;
    if (owner == pc)
      return false;
  }
  return true;
}

namespace {

// The leaks of one site. Its frames are rendered at once, while the code object
// is still there.
struct LeakSite {
  uptr pc;
  int device;
  u64 bytes;
  u64 count;
  char *frames;
};

}  // namespace

// Guarded by the report lock.
static InternalMmapVectorNoCtor<LeakSite> leak_sites;

static void AddLeak(uptr pc, u64 size, int device,
                    const CodeObjectSource &source) {
  for (LeakSite &site : leak_sites) {
    if (site.pc == pc && site.device == device) {
      site.bytes += size;
      site.count++;
      return;
    }
  }
  const SymbolizedStackHolder frames(
      SymbolizeKernelPc(CallBefore(pc), &source));
  InternalScopedString text;
  uptr number = 0;
  RenderKernelFrames(frames.get(), &number, &text);
  leak_sites.push_back({pc, device, size, 1, internal_strdup(text.data())});
}

static void PrintAndForgetLeaks() {
  if (leak_sites.empty())
    return;
  Sort(leak_sites.data(), leak_sites.size(),
       [](const LeakSite &a, const LeakSite &b) { return a.bytes > b.bytes; });
  Decorator d;
  Printf(
      "=================================================================\n%s",
      d.Error());
  Report("ERROR: AddressSanitizer: detected memory leaks of kernels\n");
  Printf("%s\n", d.Default());
  u64 bytes = 0, count = 0;
  for (const LeakSite &site : leak_sites) {
    Printf(
        "%sLeak of %llu byte(s) in %llu object(s) on amdgpu device %d "
        "allocated from:%s\n%s\n",
        d.Allocation(), site.bytes, site.count, site.device, d.Default(),
        site.frames);
    bytes += site.bytes;
    count += site.count;
    InternalFree(site.frames);
  }
  leak_sites.clear();
  InternalScopedString summary;
  summary.AppendF("%llu byte(s) leaked in %llu allocation(s).", bytes, count);
  ReportErrorSummary(summary.data());
}

}  // namespace __asan

using namespace __asan;

// `ids` holds the device, the workgroup's x, y and z, then a work-item for each
// address.
extern "C" SANITIZER_INTERFACE_ATTRIBUTE void __asan_report_nonself_error(
    uptr *pcs, u32 pc_count, uptr *addresses, u32 address_count, u64 *ids,
    u32 id_count, bool is_write, u32 access_size, bool is_abort,
    const char * /*name*/, s64 load_bias, int fd, u64 code_object_size,
    u64 code_object_offset) {
  AsanInitFromRtl();
  const auto id = [&](uptr i) { return ids && i < id_count ? ids[i] : 0; };
  const CodeObjectSource source =
      SourceOf(load_bias, fd, code_object_size, code_object_offset);
  KernelError error = {};
  error.kind = is_write ? kKernelWrite : kKernelRead;
  error.is_fatal = is_abort;
  error.device = id(0);
  for (uptr axis = 0; axis < 3; axis++) error.workgroup[axis] = id(1 + axis);
  error.return_addresses = pcs;
  error.frame_count = pcs ? Min(pc_count, kStackTraceMax) : 0;
  error.source = &source;
  error.size = access_size;
  error.has_flat_work_items = true;
  if (addresses)
    error.lane_count = Min<uptr>(address_count, ARRAY_SIZE(error.lanes));
  for (uptr i = 0; i < error.lane_count; i++)
    error.lanes[i] = {addresses[i], {static_cast<u32>(id(4 + i)), 0, 0}};
  if (!is_abort && error.frame_count && !IsFirstErrorAt(pcs[0]))
    return;
  ReadShadow(&error);
  ReportKernelError(error);
}

// Device -1 prints what has been gathered, and starts afresh.
extern "C" SANITIZER_INTERFACE_ATTRIBUTE void __asan_report_nonself_leak(
    u64 pc, u64 size, int device, const char * /*name*/, s64 load_bias, int fd,
    u64 code_object_size, u64 code_object_offset) {
  AsanInitFromRtl();
  if (!common_flags()->detect_leaks)
    return;
  const ScopedErrorReportLock lock;
  if (device == -1)
    PrintAndForgetLeaks();
  else
    AddLeak(pc, size, device,
            SourceOf(load_bias, fd, code_object_size, code_object_offset));
}
