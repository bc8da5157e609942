//===-- asan_report_finding.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The one way by which a detector's finding becomes a report.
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

u8 ShadowOfBadByte(uptr bad_byte) {
  const u8 *shadow = reinterpret_cast<u8 *>(MemToShadow(bad_byte));
  // The last granule of an object holds a count, and the next one the reason.
  const u8 count = WithoutCopyPoison(*shadow);
  const bool is_partial = count && count < ASAN_SHADOW_GRANULARITY &&
                          AddrIsInMem(bad_byte + ASAN_SHADOW_GRANULARITY);
  return shadow[is_partial];
}

bool IsReportingFinding() { return ThisThread().is_reporting_finding; }

void OnErrorReport() {
  CountError();
  // The error callback may make another error, which is not this finding.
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
  Finding finding = detected;
  NameApplicationBlock(&finding);
  ThisThread().finding = &finding;
  ThisThread().is_reporting_finding = true;
  if (finding.detector == Finding::kHostAccess && finding.shadow &&
      !finding.place.internal_buffer_size) {
    // ASan's own printer feeds its debugging API.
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
