//===-- asan_report_finding.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns a finding into a report. Every detector reports through this file.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_report_finding.h"

#include "asan/asan_errors.h"
#include "asan/asan_mapping.h"
#include "asan/asan_report.h"
#include "asan/core/asan_copy_shadow.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_thread_context.h"
#include "asan/report/asan_finding_kind.h"
#include "asan/report/asan_finding_record.h"
#include "asan/report/asan_finding_text.h"
#include "asan/report/asan_nearest_block.h"
#include "asan/report/asan_report_copy.h"
#include "asan/report/asan_run_protocol.h"
#include "sanitizer_common/sanitizer_hash.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

namespace {
struct Site {
  uptr key;
};
}  // namespace

static RecordTable<Site> sites;

bool IsFirstErrorAt(uptr site) {
  if (!common_flags()->suppress_equal_pcs)
    return true;
  const TableLock lock(&sites);
  if (sites.Find(site))
    return false;
  sites.FindOrAdd(site);
  return true;
}

// A program often makes all its calls through one wrapper, so a site is
// identified by the whole stack, and in a graph also by the node. The top bit
// keeps these sites apart from those that are a pc.
bool IsRepeatedCall(const StackTrace &stack, uptr detail) {
  if (flags()->halt_on_error)
    return false;
  MurMur2Hash64Builder hash;
  hash.add(StackDepotPut(stack));
  hash.add(ThisThread().graph_node_origin.stack_id);
  hash.add(detail);
  return !IsFirstErrorAt(uptr{1} << 63 | hash.get() >> 2);
}

// The other detectors' stacks, if they have one, are not those of the mistake.
static bool IsRepeated(const Finding &finding) {
  const bool is_by_host = finding.detector == Finding::kHostAccess ||
                          finding.detector == Finding::kFreeCall ||
                          finding.detector == Finding::kPoolCall ||
                          finding.detector == Finding::kStreamRace;
  return is_by_host && !finding.is_fatal &&
         IsRepeatedCall(finding.stack,
                        reinterpret_cast<uptr>(KindOfBug(finding)) ^
                            uptr{finding.copy.caller.stack_id} << 32);
}

u8 ShadowOfBadByte(uptr bad_byte) {
  const u8 *shadow = reinterpret_cast<u8 *>(MemToShadow(bad_byte));
  // The shadow of an object's last, partial granule holds the number of valid
  // bytes. The reason for the poison is then in the next shadow byte.
  const u8 count = WithoutCopyPoison(*shadow);
  const bool is_partial = count && count < ASAN_SHADOW_GRANULARITY &&
                          AddrIsInMem(bad_byte + ASAN_SHADOW_GRANULARITY);
  return shadow[is_partial];
}

bool IsReportingFinding() { return ThisThread().is_reporting_finding; }

void OnErrorReport() {
  CountError();
  // Clear the thread's finding, so that an error in the program's error
  // callback is not recorded as this one.
  const Finding *finding = ThisThread().finding;
  ThisThread().finding = nullptr;
  if (!finding || !ReportsAreCopied())
    return;
  CopyMarkedLine(kKindMark, KindOfBug(*finding));
  InternalScopedString record;
  RenderFindingRecord(*finding, &record);
  CopyRecord(record.data());
}

void ReportFinding(const Finding &detected) {
  const ScopedSignalDeferral deferral;
  if (IsRepeated(detected))
    return;
  Finding finding = detected;
  NameApplicationBlock(&finding);
  ThisThread().finding = &finding;
  ThisThread().is_reporting_finding = true;
  if (finding.detector == Finding::kHostAccess && finding.shadow &&
      !finding.place.internal_buffer_size) {
    // Use ASan's own printer where it fits, because it also fills in the data
    // of the debugging API, such as __asan_get_report_address.
    ReportGenericError(finding.pc, finding.bp, finding.sp, finding.address,
                       finding.operation == Finding::kWrite, finding.size, 0,
                       finding.is_fatal);
  } else {
    const auto print = [&] { PrintFinding(finding); };
    ReportDeviceError(
        {GetCurrentTidOrInvalid(), KindOfBug(finding), finding.address, print},
        finding.is_fatal);
  }
  ThisThread().finding = nullptr;
  ThisThread().is_reporting_finding = false;
}

}  // namespace __asan
