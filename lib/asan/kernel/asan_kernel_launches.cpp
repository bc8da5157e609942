//===-- asan_kernel_launches.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the launch log. A launch costs a hash lookup and a walk of the frame
// pointers; only a kernel's first launch asks HIP about it.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_launches.h"

#include "asan/check/asan_canary.h"
#include "asan/check/asan_canary_launch.h"
#include "asan/asan_descriptions.h"
#include "asan/asan_device_rtl.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/asan_mapping.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_dense_map.h"
#include "sanitizer_common/sanitizer_placement_new.h"

namespace __asan {
namespace {

// Shared by the handle cache and the log, which outlives unloaded kernels.
struct Kernel {
  uptr references;
  bool checked;

  char *name() { return reinterpret_cast<char *>(this + 1); }
};

struct LogEntry {
  KernelLaunch launch;
  Kernel *kernel;  // Null for a graph, and for what HIP does not know.
  bool failed;
  u32 tid;
  // The packets that the launch wrote, in the last queue that it wrote to.
  uptr ring_beg, ring_end;
  u64 first_packet, end_packet;
  u32 frame_count;
  uptr frames[30];

  bool Ran() const { return !failed && !launch.captured; }
};

using KernelCache = DenseMap<uptr, Kernel *>;

}  // namespace

// All guarded by device_tables_mutex.
static LogEntry entries[kKernelLaunchLogSize];
static atomic_uint64_t last_sequence;
static KernelCache *cache;

static THREADLOCAL u64 launch_in_progress;

static OwnHipFunction<const char *(const void *function)> hipKernelNameRef = {
    {"hipKernelNameRef", {}}};
static OwnHipFunction<const char *(const void *stub, HipStream)>
    hipKernelNameRefByPtr = {{"hipKernelNameRefByPtr", {}}};

static void Release(Kernel *kernel) {
  if (kernel && !--kernel->references)
    InternalFree(kernel);
}

static LogEntry *FindEntry(u64 sequence) {
  LogEntry &entry = entries[sequence % kKernelLaunchLogSize];
  return entry.launch.sequence == sequence ? &entry : nullptr;
}

// From HIP 7 on, the calls that take a host stub take a hipFunction_t too. That
// is an object on the heap, which no stub is.
static bool IsFunctionHandle(const void *handle) {
  const uptr addr = reinterpret_cast<uptr>(handle);
  if (!HipIsAtLeast(7) || !AddrIsInMem(addr))
    return false;
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  return chunk.IsValid() && chunk.IsAllocated();
}

static Kernel *AskHipAbout(Launchable what) {
  if (IsFunctionHandle(what.handle))
    what.kind = Launchable::kModuleFunction;
  const char *name = nullptr;
  if (what.kind == Launchable::kModuleFunction) {
    name = hipKernelNameRef(what.handle);
  } else {
    // HIP loads code objects lazily. This does it a moment before the launch.
    HipFunctionAttributes attributes;
    if (real_hip::hipFuncGetAttributes(&attributes, what.handle) == kHipSuccess)
      name = hipKernelNameRefByPtr(what.handle, nullptr);
  }
  if (!name)
    return nullptr;
  const uptr size = internal_strlen(name) + 1;
  auto *kernel = new (InternalAlloc(sizeof(Kernel) + size)) Kernel{
      1, NoteApplicationKernel(name, what.kind == Launchable::kModuleFunction)};
  internal_memcpy(kernel->name(), name, size);
  return kernel;
}

// The caller gets a reference.
static Kernel *FindKernel(Launchable what, int device) {
  if (what.kind == Launchable::kGraph || !what.handle)
    return nullptr;
  // Each device has its own code object. Addresses leave the top bits unused.
  const uptr key =
      reinterpret_cast<uptr>(what.handle) ^ (static_cast<uptr>(device) << 56);
  {
    SpinMutexLock lock(&device_tables_mutex);
    if (auto *found = cache ? cache->find(key) : nullptr) {
      found->second->references++;
      return found->second;
    }
  }
  Kernel *kernel = AskHipAbout(what);
  if (!kernel)
    return nullptr;
  SpinMutexLock lock(&device_tables_mutex);
  if (!cache)
    cache = new (InternalAlloc(sizeof(KernelCache))) KernelCache;
  if (cache->try_emplace(key, kernel).second)
    kernel->references++;
  return kernel;
}

// A call into HIP costs a tenth of a launch.
static int CurrentDevice() {
  int device = 0;
  if (GetAmdgpuTopology().gpu_count() != 1)
    real_hip::hipGetDevice(&device);
  return device;
}

void NoteGraphKernel(const void *host_stub) {
  Kernel *kernel =
      FindKernel({Launchable::kHostStub, host_stub}, CurrentDevice());
  SpinMutexLock lock(&device_tables_mutex);
  Release(kernel);
}

void ForgetKernelHandles() {
  SpinMutexLock lock(&device_tables_mutex);
  if (!cache)
    return;
  cache->forEach([](auto &item) {
    Release(item.second);
    return true;
  });
  cache->clear();
}

KernelLaunch BeginKernelLaunch(const ScopedHipCall &call, Launchable what,
                               HipStream stream) {
  KernelLaunch launch = {};
  launch.stream = stream;
  launch.device = CurrentDevice();
  launch.captured = StreamCapture(stream).active();
  Kernel *kernel = FindKernel(what, launch.device);
  launch.checked = kernel ? kernel->checked : KernelsAreChecked();
  if (!launch.checked)
    PlantCanariesForUncheckedKernel();

  UNINITIALIZED BufferedStackTrace stack;
  stack.Unwind(call.pc(), call.bp(), nullptr,
               common_flags()->fast_unwind_on_malloc,
               Min<u32>(Max<u32>(GetMallocContextSize(), 2),
                        ARRAY_SIZE(entries[0].frames)));
  const u32 tid = GetCurrentTidOrInvalid();

  SpinMutexLock lock(&device_tables_mutex);
  launch.sequence = atomic_load_relaxed(&last_sequence) + 1;
  LogEntry &entry = entries[launch.sequence % kKernelLaunchLogSize];
  Release(entry.kernel);
  entry.launch = launch;
  entry.kernel = kernel;
  entry.failed = false;
  entry.tid = tid;
  entry.ring_beg = entry.ring_end = 0;
  entry.frame_count = stack.size;
  for (u32 i = 0; i < stack.size; i++) entry.frames[i] = stack.trace[i];
  atomic_store_relaxed(&last_sequence, launch.sequence);
  // The ring is larger than the nearer caches.
  __builtin_prefetch(&entries[(launch.sequence + 1) % kKernelLaunchLogSize],
                     /*rw=*/1);
  // Only instrumented kernels name their packets.
  launch_in_progress = HasInstrumentedKernels() ? launch.sequence : 0;
  return launch;
}

// Runs after each launch that HIP has accepted for execution, with no lock
// held.
static void AfterKernelLaunch(const KernelLaunch &launch) {
  AwaitKernelsAtExit(launch.device);
}

void EndKernelLaunch(const KernelLaunch &launch, HipError error) {
  launch_in_progress = 0;
  const bool runs = error == kHipSuccess && !launch.captured;
  if (UNLIKELY(error != kHipSuccess)) {
    SpinMutexLock lock(&device_tables_mutex);
    if (LogEntry *entry = FindEntry(launch.sequence))
      entry->failed = true;
  }
  if (runs)
    AfterKernelLaunch(launch);
  VerifyCanariesAfterLaunch(launch, runs);
}

void NoteQueuePacket(uptr ring_beg, uptr ring_end, u64 index, u64 count) {
  if (!launch_in_progress)
    return;
  SpinMutexLock lock(&device_tables_mutex);
  LogEntry *entry = FindEntry(launch_in_progress);
  if (!entry)
    return;
  if (entry->ring_beg != ring_beg)
    entry->first_packet = index;
  entry->ring_beg = ring_beg;
  entry->ring_end = ring_end;
  entry->end_packet = index + count;
}

u64 LastKernelLaunch() { return atomic_load_relaxed(&last_sequence); }

// Copies the newest entry in (after, before) that `wanted` accepts.
template <class Predicate>
static bool CopyNewestEntry(u64 after, u64 before, Predicate wanted,
                            LogEntry *copy, InternalScopedString *name) {
  SpinMutexLock lock(&device_tables_mutex);
  for (u64 sequence = before - 1; sequence > after; sequence--) {
    const LogEntry *entry = FindEntry(sequence);
    if (!entry)
      break;
    if (!wanted(*entry))
      continue;
    *copy = *entry;
    name->Append(entry->kernel ? entry->kernel->name() : "");
    return true;
  }
  return false;
}

static void PrintStackOf(const LogEntry &entry, const char *what) {
  Decorator d;
  Printf("%s%s by thread %s here:%s\n", d.Allocation(), what,
         AsanThreadIdAndName(entry.tid).c_str(), d.Default());
  StackTrace(entry.frames, entry.frame_count).Print();
}

uptr PrintKernelLaunchesSince(u64 sequence, uptr limit) {
  u64 before = LastKernelLaunch() + 1;
  uptr printed = 0;
  for (; printed < limit; printed++) {
    LogEntry entry;
    InternalScopedString name;
    if (!CopyNewestEntry(
            sequence, before, [](const LogEntry &e) { return e.Ran(); }, &entry,
            &name))
      break;
    before = entry.launch.sequence;
    InternalScopedString what;
    if (entry.kernel)
      what.AppendF("Kernel '%s'", DemangleKernelName(name.data()));
    else
      what.Append("A graph");
    what.AppendF(" (launch %llu, HIP device %d) was launched", before,
                 entry.launch.device);
    PrintStackOf(entry, what.data());
  }
  if (before > sequence + 1)
    Printf("%llu earlier launch(es) are not shown.\n\n", before - sequence - 1);
  return printed;
}

LaunchedKernels::LaunchedKernels(u64 sequence) {
  SpinMutexLock lock(&device_tables_mutex);
  for (u64 next = LastKernelLaunch(); next > sequence; next--) {
    const LogEntry *entry = FindEntry(next);
    if (!entry) {
      complete = false;
      return;
    }
    if (!entry->Ran())
      continue;
    complete &= entry->kernel != nullptr;
    bool is_new = entry->kernel;
    for (const char *name : names)
      is_new = is_new && internal_strcmp(name, entry->kernel->name());
    if (is_new)
      names.push_back(internal_strdup(entry->kernel->name()));
  }
}

LaunchedKernels::~LaunchedKernels() {
  for (char *name : names) InternalFree(name);
}

u32 PrintLaunchOfDispatch(const char *kernel, uptr packet, u64 packet_index) {
  const auto is_of_kernel = [&](const LogEntry &e) {
    return !e.failed && e.kernel && !internal_strcmp(e.kernel->name(), kernel);
  };
  const auto made_packet = [&](const LogEntry &e) {
    return e.ring_beg <= packet && packet < e.ring_end &&
           e.first_packet <= packet_index && packet_index < e.end_packet &&
           (!e.kernel || is_of_kernel(e));
  };
  const u64 end = LastKernelLaunch() + 1;
  LogEntry entry;
  InternalScopedString name;
  if (CopyNewestEntry(0, end, made_packet, &entry, &name))
    PrintStackOf(entry, entry.kernel ? "The kernel was launched"
                                     : "The kernel's graph was launched");
  else if (CopyNewestEntry(0, end, is_of_kernel, &entry, &name))
    PrintStackOf(entry, entry.launch.captured
                            ? "A kernel of this name was last captured"
                            : "A kernel of this name was last launched");
  else
    return kInvalidTid;
  return entry.tid;
}

}  // namespace __asan
