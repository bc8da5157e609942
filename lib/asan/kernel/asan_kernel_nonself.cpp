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
#include "asan/asan_mapping.h"
#include "asan/kernel/asan_kernel_report.h"
#include "asan/kernel/asan_kernel_symbolizer.h"
#include "asan/report/asan_finding.h"
#include "asan/report/asan_kernel_text.h"
#include "asan/report/asan_report_copy.h"
#include "asan/report/asan_report_finding.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"

namespace __asan {

static CodeObjectSource SourceOf(s64 load_bias, int fd, u64 size, u64 offset) {
  return {fd < 0 ? kInvalidFd : fd, offset, size, static_cast<uptr>(load_bias)};
}

// AMD's libraries pass only the access, so the bad byte and its shadow value
// are looked up here.
static void ReadShadow(uptr addr, Finding *finding) {
  finding->address = addr;
  if (!addr || !AddrIsInMem(addr))
    return;
  if (finding->size && AddrIsInMem(addr + finding->size - 1))
    if (const uptr poison = __asan_region_is_poisoned(addr, finding->size))
      finding->address = poison;
  finding->shadow = ShadowOfBadByte(finding->address);
}

namespace {

// The leaks of one site. Its frames are rendered at the first leak, while the
// code object is still loaded.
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
  const SymbolizedStackHolder frames(SymbolizeKernelStack(&pc, 1, &source));
  InternalScopedString text;
  RenderKernelFrames(frames.get(), &text);
  leak_sites.push_back({pc, device, size, 1, internal_strdup(text.data())});
}

static void PrintAndForgetLeaks() {
  if (leak_sites.empty())
    return;
  Sort(leak_sites.data(), leak_sites.size(),
       [](const LeakSite &a, const LeakSite &b) { return a.bytes > b.bytes; });
  CountError();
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
  const uptr frame_count = pcs ? Min(pc_count, kStackTraceMax) : 0;
  // AMD's device library reports every wave, so drop repeats of a site.
  if (!is_abort && frame_count && !IsFirstErrorAt(pcs[0]))
    return;
  WaveFacts wave = {};
  for (uptr axis = 0; axis < 3; axis++) wave.workgroup[axis] = id(1 + axis);
  wave.has_flat_work_items = true;
  if (addresses)
    wave.lane_count = Min<uptr>(address_count, WaveFacts::kLanes);
  for (uptr i = 0; i < wave.lane_count; i++)
    wave.lanes[i] = {addresses[i], {static_cast<u32>(id(4 + i)), 0, 0}};

  Finding finding = {};
  finding.operation = is_write ? Finding::kWrite : Finding::kRead;
  finding.is_fatal = is_abort;
  finding.size = access_size;
  finding.device = id(0);
  ReadShadow(wave.lanes[0].address, &finding);
  ReportKernelError(&finding, &wave, pcs, frame_count, &source);
}

// A call with device -1 prints the leaks that have been gathered, and forgets
// them.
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
