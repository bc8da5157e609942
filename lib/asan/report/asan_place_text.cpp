//===-- asan_place_text.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of a report's text that says what lies at the address. It keeps
// ASan's words and layout, for the sake of scripts that read them.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_place_text.h"

#include "asan/asan_descriptions.h"
#include "asan/asan_errors.h"
#include "asan/asan_report.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_thread_context.h"
#include "asan/report/asan_kernel_text.h"
#include "asan/report/asan_nearest_block.h"
#include "asan/report/asan_readable_names.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

struct KindWords {
  const char *made_by;
  const char *made;
  const char *ended;
};

static const KindWords &WordsFor(const DeviceBlock &block) {
  static const KindWords kWords[] = {
      {"hsa_amd_memory_pool_allocate", "allocated", "freed"},
      {"hsa_memory_allocate", "allocated", "freed"},
      {"hsa_amd_ipc_memory_attach", "attached", "detached"},
      {"hsa_amd_vmem_map", "mapped", "unmapped"},
      {"hsa_amd_vmem_address_reserve", "reserved", "freed"},
      {"hsa_amd_vmem_handle_create", "allocated", "freed"},
      {"hipMallocManaged", "allocated", "freed"},
      {"hipMallocAsync", "allocated", "freed"},
      {"__amdgpu_asan_pool_add", "added", "removed"},
      {"__amdgpu_asan_pool_alloc", "allocated", "freed"},
  };
  static const KindWords kHipWords[] = {
      {},
      {"hipMalloc", "allocated", "freed"},
      {"hipHostMalloc", "allocated", "freed"},
      {"hipMallocManaged", "allocated", "freed"},
      {"hipMallocAsync", "allocated", "freed"},
      {"hipIpcOpenMemHandle", "opened", "closed"},
      {"hipMemMap", "mapped", "unmapped"},
      {"a graph's allocation node", "allocated", "freed"},
  };
  return IsApplicationHipBlock(block) ? kHipWords[block.tool_origin]
                                      : kWords[block.tool_kind];
}

// If the thread is checking a node of a graph, prints where the program set
// that node up.
static void DescribeGraphNodeOrigin() {
  const ThreadAndStack origin = ThisThread().graph_node_origin;
  if (!origin.stack_id)
    return;
  Decorator d;
  Printf("%sThe graph's node was set up by thread %s here:%s\n", d.Allocation(),
         AsanThreadIdAndName(origin.tid).c_str(), d.Default());
  StackDepotGet(origin.stack_id).Print();
}

void PrintStream(const char *what, StreamId stream) {
  InternalScopedString name;
  AppendStreamName(stream, &name);
  Printf("%s %s.\n", what, name.data());
}

static void PrintStreams(const DeviceBlock &block) {
  if (StreamOfFree(block) == StreamId::kNone)
    return;
  PrintStream("The region was freed in", StreamOfFree(block));
  if (const StreamId use = StreamOfHipCall(); use != StreamId::kNone)
    PrintStream("It is used in", use);
}

static void PrintWhereMemoryIs(const DeviceBlock &block) {
  PrintStreams(block);
  if (KindOf(block) == DeviceBlockKind::kPiece)
    Printf("The region is a piece of one of the program's pools.\n");
  else if (KindOf(block) == DeviceBlockKind::kSlab)
    Printf("The region is a slab of one of the program's pools.\n");
  if (block.IsAdopted())
    Printf("The region comes from %s.\n\n", WordsFor(block).made_by);
  else if (block.IsHostMemory())
    Printf("The region is host memory from the HSA runtime.\n\n");
  else if (block.source.device == kUnknownDevice)
    Printf("The region is memory from the HSA runtime.\n\n");
  else
    Printf("The region is memory of amdgpu device %d.\n\n",
           block.source.device);
}

void DescribeDeviceChunk(uptr chunk_beg) {
  DeviceBlock block;
  if (GetDeviceAllocator().Find(chunk_beg, &block))
    PrintWhereMemoryIs(block);
  DescribeGraphNodeOrigin();
}

static void PrintHintOnRocmBuffer(uptr size) {
  Printf(
      "Hint: the region above is the application's nearest. The address is in "
      "or next to a %zu-byte buffer of the GPU runtime's own.\n\n",
      size);
}

bool DescribeAddressByOtherBlock(uptr addr) {
  DeviceBlock hit, meant;
  if (FindNearestPiece(addr, &meant)) {
    PrintDeviceBlockDescription(meant, addr);
    return true;
  }
  if (!GetDeviceAllocator().Find(addr, &hit) || !IsRocmBuffer(hit) ||
      hit.Contains(addr) || !FindNearestBlock(addr, &meant))
    return false;
  PrintDeviceBlockDescription(meant, addr);
  PrintHintOnRocmBuffer(hit.size);
  return true;
}

static void PrintEvent(const char *adverb, const char *verb,
                       ThreadAndStack event) {
  Decorator d;
  Printf("%s%s%s by thread %s here:%s\n", d.Allocation(), adverb, verb,
         AsanThreadIdAndName(event.tid).c_str(), d.Default());
  StackDepotGet(event.stack_id).Print();
}

static void PrintPlaceInRegion(uptr beg, uptr size, uptr addr) {
  const Distance distance(beg, size, addr);
  Decorator d;
  Printf("%s%p is located %zu bytes %s %zu-byte region [%p,%p)\n%s",
         d.Location(), reinterpret_cast<void *>(addr), distance.bytes,
         distance.relation, size, reinterpret_cast<void *>(beg),
         reinterpret_cast<void *>(beg + size), d.Default());
}

void PrintDeviceBlockDescription(const DeviceBlock &block, uptr addr) {
  if (KindOf(block) != DeviceBlockKind::kMemoryHandle)
    PrintPlaceInRegion(block.beg, block.size, addr);
  const ThreadAndStack start = GetDeviceChunkStart(block);
  const ThreadAndStack end = GetDeviceChunkEnd(block);
  const bool has_ended = HasEnded(block);
  if (has_ended)
    PrintEvent(
        "", block.IsFreed() ? WordsFor(block).ended : "HSA runtime shut down",
        end);
  PrintEvent(has_ended ? "previously " : "", WordsFor(block).made, start);
  PrintWhereMemoryIs(block);
  DescribeGraphNodeOrigin();
  if (has_ended)
    DescribeThread(GetThreadContextByTidLocked(end.tid));
  DescribeThread(GetThreadContextByTidLocked(start.tid));
}

const char *AllocatorOf(const Finding &finding) {
  static const char *const kHostNames[] = {"", "malloc", "operator new",
                                           "operator new []"};
  return finding.place.kind == Place::kDeviceBlock
             ? WordsFor(finding.place.block).made_by
             : kHostNames[FindHeapChunkByAddress(finding.address)
                              .GetAllocType()];
}

static void PrintKernelHeapBlock(const Place &place, uptr addr) {
  const auto &block = place.kernel_heap;
  PrintPlaceInRegion(block.beg, block.size, addr);
  Decorator d;
  if (block.free) {
    Printf("%sfreed by a kernel here:%s\n", d.Allocation(), d.Default());
    PrintKernelStack(block.free);
  }
  Printf("%s%sallocated by a kernel here:%s\n", d.Allocation(),
         block.free ? "previously " : "", d.Default());
  PrintKernelStack(block.allocation);
}

static void PrintLocalVariable(const DeviceGlobal &variable, sptr offset) {
  // Distance compares unsigned addresses. Adding this base keeps a negative
  // offset below the variable's start.
  constexpr uptr kBase = uptr{1} << 62;
  const Distance distance(kBase, variable.size, kBase + offset);
  const char *name = ReadableName(variable.name);
  InternalScopedString what;
  if (variable.storage == kInDynamicSharedMemory)
    what.AppendF(
        "dynamic shared variable '%s', for which the launch asked for "
        "%zu bytes",
        name, variable.size);
  else
    what.AppendF("%s variable '%s' of size %zu",
                 variable.storage == kOnStack ? "per-thread" : "shared", name,
                 variable.size);
  Decorator d;
  Printf("%sOffset %zd is located %zu bytes %s %s\n%s", d.Location(), offset,
         distance.bytes, distance.relation, what.data(), d.Default());
}

static void PrintGlobal(const DeviceGlobal &global, uptr addr) {
  if (!global.beg)
    return PrintLocalVariable(global, addr);
  const Distance distance(global.beg, global.size, addr);
  InternalScopedString source, device;
  if (global.source) {
    source.AppendF(
        " defined in '%s'",
        StripPathPrefix(global.source, common_flags()->strip_path_prefix));
    device.AppendF(" on amdgpu device %d", global.device);
  }
  Decorator d;
  Printf(
      "%s%p is located %zu bytes %s global variable '%s'%s (%p) of size "
      "%zu%s\n%s",
      d.Location(), reinterpret_cast<void *>(addr), distance.bytes,
      distance.relation, ReadableName(global.name), source.data(),
      reinterpret_cast<void *>(global.beg), global.size, device.data(),
      d.Default());
  if (!global.source)
    Printf("The variable is in device code.\n");
}

static bool IsIntact(uptr tid, u32 stack_id) {
  return tid < asanThreadRegistry().NumThreadsLocked() &&
         stack_id <= StackDepotGetStats().n_uniq_ids &&
         StackDepotGet(stack_id).trace;
}

// A host block's header lies in its redzone. A kernel that continues after an
// error has already made its bad write, which may have hit that header.
bool HasDamagedHeader(const AsanChunkView &chunk) {
  return !IsIntact(chunk.AllocTid(), chunk.GetAllocStackId()) ||
         (chunk.IsQuarantined() &&
          !IsIntact(chunk.FreeTid(), chunk.GetFreeStackId()));
}

static void PrintHostMemory(uptr addr, const char *kind) {
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  if (chunk.IsValid() && HasDamagedHeader(chunk))
    Printf(
        "%p is near the host heap block at %p, whose header has been "
        "overwritten.\n\n",
        reinterpret_cast<void *>(addr), reinterpret_cast<void *>(chunk.Beg()));
  else
    PrintAddressDescription(addr, 1, kind);
}

void PrintPlace(const Place &place, uptr addr, const char *kind) {
  switch (place.kind) {
    case Place::kDeviceBlock:
      PrintDeviceBlockDescription(place.block, addr);
      if (place.internal_buffer_size)
        PrintHintOnRocmBuffer(place.internal_buffer_size);
      return;
    case Place::kKernelHeapBlock:
      return PrintKernelHeapBlock(place, addr);
    case Place::kDeviceGlobal:
      for (uptr i = 0; i < place.global_count; i++)
        PrintGlobal(place.globals[i], addr);
      Printf("\n");
      return DescribeGraphNodeOrigin();
    case Place::kDeviceStack:
      return Printf(
          "The recursion has used up the work-item's stack of %zu bytes. Raise "
          "hipLimitStackSize with hipDeviceSetLimit, which takes code object "
          "version 5 or later, or remove the recursion."
          "\n\n",
          place.stack_size);
    case Place::kHostMemory:
      return PrintHostMemory(addr, kind);
    case Place::kNullPage:
      return Printf("Hint: address points to the zero page.\n\n");
    case Place::kShadowMemory:
      return Printf(
          "Hint: the address is in ASan's shadow memory. An instrumented "
          "kernel can read that only with XNACK: set HSA_XNACK=1, or build the "
          "kernel for a target without xnack+.\n\n");
    case Place::kElsewhere:
      return Printf("Address %p is a wild pointer.\n\n",
                    reinterpret_cast<void *>(addr));
  }
}

}  // namespace __asan
