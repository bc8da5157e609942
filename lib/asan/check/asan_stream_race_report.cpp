//===-- asan_stream_race_report.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports races with pending copies.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_stream_race_report.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_thread_context.h"
#include "asan/kernel/asan_poisoned_place.h"
#include "asan/report/asan_report_finding.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

void ReportStreamRace(const StreamRace &race, Finding finding) {
  finding.detector = Finding::kStreamRace;
  finding.address = race.beg;
  finding.copy = race.copy;
  FindPlaceOfPoison(finding.address, &finding.place);
  const ThreadAndStack outer = ThisThread().graph_node_origin;
  ThisThread().graph_node_origin = race.copy.graph_node_origin;
  ReportFinding(finding);
  ThisThread().graph_node_origin = outer;
}

static void ReportChangedSource(const StreamRace &race) {
  const ScopedHipCall *call = ScopedHipCall::Current();
  BufferedStackTrace stack;
  stack.Unwind(call ? call->pc() : StackTrace::GetCurrentPc(),
               call ? call->bp() : GET_CURRENT_FRAME(), nullptr,
               common_flags()->fast_unwind_on_fatal);
  Finding finding = {};
  finding.operation = Finding::kWrite;
  finding.stack = {stack.trace, stack.size};
  StreamRace changed = race;
  changed.copy.changed_size = race.end - race.beg;
  ReportStreamRace(changed, finding);
}

static bool AreOfOneCopy(const CopyFacts &a, const CopyFacts &b) {
  return a.beg == b.beg && a.size == b.size &&
         a.caller.stack_id == b.caller.stack_id;
}

void ReportChangedSources(const Vector<StreamRace> &races) {
  for (uptr i = 0; i < races.Size();) {
    StreamRace race = races[i];
    for (i++; i < races.Size() && AreOfOneCopy(race.copy, races[i].copy); i++) {
      race.beg = Min(race.beg, races[i].beg);
      race.end = Max(race.end, races[i].end);
    }
    ReportChangedSource(race);
  }
}

}  // namespace __asan
