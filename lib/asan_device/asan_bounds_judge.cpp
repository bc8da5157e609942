//===-- asan_bounds_judge.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The judge: the slow path of the bounds checks, which decides whether an
// access that failed its inline filter is really an error. The whole wave calls
// it if any lane failed, and it reads the table anew.
//
// A site identifies an access in the source. It is the address of a constant
// that holds the KernelErrorKind. Each entry point is a leaf function, since a
// call from here would cost the kernel scratch memory.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS
#include "asan_bounds_frames.h"
#include "asan_gpu_report.h"

using namespace __asan;

namespace {

struct Access {
  uptr site, pc;
  u32 frames;
  uptr addr, size;
};

// The variable or block that a pointer is confined to.
struct Object {
  uptr begin, size, description;

  bool Holds(uptr addr, uptr length) const {
    return addr - begin <= size && length <= size - (addr - begin);
  }
};

// Keeps a function's implicit arguments in the registers that they arrived in.
// Otherwise LLVM reuses those registers. The function then saves its return
// address in scratch memory, and every kernel starts by moving the other
// implicit arguments out of the way.
struct ScopedInputs {
  GPU_INLINE ScopedInputs() : pc(GET_CALLER_PC()) {}
  GPU_INLINE ~ScopedInputs() {
    __asm__ volatile(""
                     :
                     : "{s[30:31]}"(pc), "{s[4:5]}"(GetPacket()),
                       "{s[10:11]}"(GetPacketIndex()),
                       "{s12}"(__builtin_amdgcn_workgroup_id_x()),
                       "{s13}"(__builtin_amdgcn_workgroup_id_y()),
                       "{s14}"(__builtin_amdgcn_workgroup_id_z()));
  }

  const uptr pc;
};

struct Verdict {
  bool is_bad;
  bool may_fault;
  u8 reason;  // A shadow value that says why the byte is bad.
  uptr bad_byte;
  Object object;
};

}  // namespace

template <class T>
static GPU_INLINE T Fresh(const T &shared) {
  return __atomic_load_n(&shared, __ATOMIC_RELAXED);
}

static GPU_INLINE KernelErrorKind KindOf(const Access &access) {
  return *reinterpret_cast<const KernelErrorKind *>(access.site);
}

static GPU_INLINE Verdict Bad(u8 reason, uptr bad_byte) {
  return {true, false, reason, bad_byte, {}};
}

static GPU_INLINE Verdict Overflow(const Access &access, const Object &object) {
  u8 reason = kHeapRedzoneMagic;
  if (object.description) {
    const char storage = *reinterpret_cast<const char *>(object.description);
    reason = storage == kInGlobalMemory ? kGlobalRedzoneMagic
             : storage == kOnStack      ? kStackRedzoneMagic
                                        : kKernelSharedOverflowMagic;
  }
  const bool starts_inside = access.addr - object.begin < object.size;
  return {true, false, reason,
          starts_inside ? object.begin + object.size : access.addr, object};
}

// Checks an access against the variables in the list of frames. A root at a
// variable's start may reach only that variable, or one that ends there. Any
// other root may have been moved out of its own variable by pointer arithmetic,
// so it may reach any listed variable.
static GPU_INLINE Verdict JudgeByFrames(const Access &access, uptr root) {
  Object own = {};
  bool fits_own = false, fits_any = false;
  ForEachVariable(access.frames, [&](uptr begin, uptr size, uptr description) {
    const Object variable = {begin, size, description};
    const bool fits = variable.Holds(access.addr, access.size);
    fits_any |= fits;
    if (root - begin > size)
      return;
    fits_own |= fits;
    // In global memory, a root at this variable's end may be the start of an
    // object that is not listed.
    if (root - begin == size && !IsLocal(begin))
      return;
    if (!own.description || begin > own.begin)
      own = variable;
  });
  // Shared variables have no gaps, so the address of a scalar may as well be a
  // 1-based pointer to the array above it.
  constexpr uptr kLargestScalar = 16;
  const bool is_scalar =
      own.description && own.size <= kLargestScalar &&
      *reinterpret_cast<const char *>(own.description) == kInSharedMemory;
  const bool is_confined =
      own.begin == root && !is_scalar && Table().detect_far_jumps;
  if (!own.description || (is_confined ? fits_own : fits_any))
    return {};
  return Overflow(access, own);
}

static GPU_INLINE bool IsLive(u32 flags) {
  return (flags & (BoundsRecord::kKnown | BoundsRecord::kFreed |
                   BoundsRecord::kIsVacant)) == BoundsRecord::kKnown;
}

// Applies the rule of JudgeByFrames to blocks and pool pieces: a root at the
// start of one may not reach another. `hit` is the record of the accessed
// address.
static GPU_INLINE Verdict JudgeByRoot(const Access &access, uptr root,
                                      const BoundsRecord *hit) {
  const BoundsRecord *record = Table().RecordOf(root);
  const u32 flags = Fresh(record->flags);
  const Object block = {root, Fresh(record->end) - root, 0};
  if (!Table().detect_far_jumps || Fresh(record->begin) != root ||
      !IsLive(flags) || !(flags & BoundsRecord::kConfines) ||
      block.Holds(access.addr, access.size))
    return {};
  const u32 hit_flags = Fresh(hit->flags);
  const uptr begin = Fresh(hit->begin), end = Fresh(hit->end);
  // Two cases are allowed. The root may also be the end pointer of the block or
  // piece below it. Or, if the root's own piece has a single element, the root
  // may be a 1-based pointer to the piece above.
  const bool may_be_meant =
      (begin < root && root <= end) ||
      (begin == root + block.size && block.size <= access.size);
  const bool is_alike = !((flags ^ hit_flags) & BoundsRecord::kIsInPool);
  return may_be_meant && is_alike && IsLive(hit_flags)
             ? Verdict{}
             : Overflow(access, block);
}

static GPU_INLINE Verdict JudgeByAddress(const Access &access,
                                         const BoundsRecord *record) {
  constexpr unsigned kGpuAddressBits = 48;
  if (access.addr >> kGpuAddressBits)
    return Bad(kKernelWildPointerMagic, access.addr);
  Verdict verdict = {};
  // One access may span several mappings that lie end to end.
  const uptr end = EndOf(access.addr, access.size);
  for (uptr beg = access.addr, part_end; beg < end;
       beg = part_end, record = Table().RecordOfPage(beg)) {
    const u32 flags = HasHostShadow(beg)
                          ? Fresh(record->flags) & ~BoundsRecord::kIsSplitPage
                          : 0;
    bool has_poison = !Table().poison_map;
    part_end = end;
    if (flags) {
      if (beg < Fresh(record->begin) || beg >= Fresh(record->end))
        return Bad(flags & BoundsRecord::kHoldsGlobals ? kGlobalRedzoneMagic
                                                       : kHeapRedzoneMagic,
                   beg);
      if (flags & BoundsRecord::kFreed)
        return Bad(kHeapFreeMagic, beg);
      has_poison = Fresh(record->has_poison);
      part_end = Min(end, Fresh(record->end));
    }
    if (const uptr poison = has_poison ? FindPoison(beg, part_end - beg) : 0)
      return Bad(ReasonForPoison(poison), poison);
    // An access may fault if its memory is unknown. It may also fault if its
    // block has no poison, since the filter may then have failed because the
    // block belongs to another GPU.
    verdict.may_fault |= !flags || !has_poison;
  }
  return verdict;
}

// Checks that an access does not run past the end of its pool piece. Pieces
// have no redzones, and the next one may follow without a gap.
static GPU_INLINE Verdict JudgeByPool(const Access &access,
                                      const BoundsRecord *hit) {
  const u32 flags = Fresh(hit->flags);
  const uptr end =
      flags & BoundsRecord::kIsVacant ? access.addr : Fresh(hit->end);
  Verdict verdict = Bad(kHeapRedzoneMagic, end);
  verdict.is_bad = (flags & BoundsRecord::kIsInPool) &&
                   !(flags & BoundsRecord::kFreed) &&
                   EndOf(access.addr, access.size) > end;
  return verdict;
}

static GPU_INLINE Verdict JudgeByTable(const Access &access, uptr root) {
  const u32 epoch = __atomic_load_n(&Table().epoch, __ATOMIC_ACQUIRE);
  const BoundsRecord *hit = Table().RecordOf(access.addr);
  Verdict verdict = JudgeByRoot(access, root, hit);
  if (!verdict.is_bad)
    verdict = JudgeByPool(access, hit);
  if (!verdict.is_bad)
    verdict = JudgeByAddress(access, hit);
  // An access to a piece fails its filter merely because the piece shares a
  // page, so that is no sign of a coming fault.
  verdict.may_fault &= !(Fresh(hit->flags) & BoundsRecord::kIsInPool);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
  verdict.is_bad &= Fresh(Table().epoch) == epoch;
  return verdict;
}

// Records an access that may fault in the mailbox, so that the host can name
// its source line if it does.
static GPU_INLINE void Note(const Access &access) {
  const uptr page = access.addr / BoundsLeaf::kPageSize;
  NotedAccess *note = &GetMailbox()->notes[page % KernelMailbox::kNotes];
  const uptr key = page ^ access.site << 16 ^ GetPacketIndex() << 40;
  if (Fresh(note->key) == key ||
      __atomic_exchange_n(&note->key, key, __ATOMIC_RELAXED) == key)
    return;
  note->address = access.addr;
  note->size = access.size;
  note->kind = KindOf(access);
  note->work_item = GetWorkItem();
  DescribeDispatch(note);
  CopyStack(access.pc, access.frames, &note->stack);
  // Make the note visible first, since the access may fault and end the wave.
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
}

static GPU_INLINE void Conclude(const Access &access, const Verdict &verdict) {
  if (verdict.may_fault)
    Note(access);
  if (!verdict.is_bad)
    return;
  // Flat addresses of shared and per-thread memory mean nothing to the user, so
  // report offsets into the variable instead.
  const uptr base = IsLocal(verdict.object.begin) ? verdict.object.begin : 0;
  const KernelErrorKind kind = KindOf(access);
  ReportError(access.site, access.addr - base, access.size, kind,
              /*is_fatal=*/kind == kKernelCall,
              [&](KernelErrorRecord *record, BoundsDetails *details) {
                DescribeBadByte(record, verdict.bad_byte - base,
                                verdict.reason);
                details->site = access.site;
                details->description = verdict.object.description;
                details->begin = verdict.object.begin - base;
                details->size = verdict.object.size;
                CopyStack(access.pc, access.frames, &details->stack);
              });
}

// If `description` is not zero, `root` is the start of the described variable,
// which has `root_size` bytes. For a shared or per-thread variable, `root` may
// be 0, and `addr` is then an offset.
GPU_INTERFACE void __asan_bounds_judge(uptr site, u32 frames, uptr root,
                                       uptr addr, uptr size, uptr description,
                                       uptr root_size, int distance) {
  const ScopedInputs caller;
  if (!size)
    return;
  addr += distance;
  const Access access = {site, caller.pc, frames, addr, size};
  const Object variable = {root, root_size, description};
  Verdict verdict = {};
  if (!description)
    verdict = JudgeByFrames(access, root);
  else if (!variable.Holds(addr, size))
    verdict = Overflow(access, variable);
  const bool is_global = description ? root && !IsLocal(root) : !IsLocal(addr);
  if (is_global && !verdict.is_bad)
    verdict = JudgeByTable(access, description ? 0 : root);
  Conclude(access, verdict);
}

// Called at the start of a recursive function, to report a stack overflow
// before it happens. The stack that the last level of the recursion took
// predicts how much the next level needs.
GPU_INTERFACE void __asan_bounds_check_stack(uptr site, u32 frame) {
  constexpr uptr kOffsetInPacket = 24, kLongestCycle = 16, kReserve = 128;
  const uptr limit =
      *reinterpret_cast<const u32 *>(GetPacket() + kOffsetInPacket);
  u32 earlier = FrameAt(frame)->parent;
  for (uptr i = 0; i < kLongestCycle && earlier != BoundsFrame::kNone; i++) {
    if (FrameAt(earlier)->return_address != FrameAt(frame)->return_address) {
      earlier = FrameAt(earlier)->parent;
      continue;
    }
    if (frame + 2 * uptr{frame - earlier} + kReserve <= limit)
      return;
    return Conclude(
        {site, GET_CALLER_PC(), frame, frame, 0},
        {true, false, kKernelStackOverflowMagic, frame, {0, limit, 0}});
  }
}
