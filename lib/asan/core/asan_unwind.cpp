//===-- asan_unwind.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A fast unwinder for code without frame pointers. The full unwinder reads the
// unwind tables again for every frame. This one reads them once for each return
// address, and caches the rule that leads to the caller's frame.
//
//===----------------------------------------------------------------------===//
#include "asan/core/asan_unwind.h"

#include "asan/asan_mapping.h"
#include "asan/core/asan_device_hooks.h"
#include "sanitizer_common/sanitizer_frame_rule.h"

namespace __asan {

namespace {

// A rule and its return address fit in one word, so the cache needs no lock.
// The address's low bits are implied by the index in the cache.
struct CachedRule {
  static constexpr uptr kIndexBits = 13, kTagBits = 47 - kIndexBits;

  u64 tag : kTagBits;
  u64 kind : 3;
  u64 rbp_words : 5;
  u64 cfa_words : 64 - kTagBits - 3 - 5;

  static CachedRule Of(uptr pc, const FrameRule &rule) {
    return {pc >> kIndexBits, rule.kind, rule.rbp_offset / sizeof(uptr),
            rule.cfa_offset / sizeof(uptr)};
  }
  FrameRule Rule() const {
    return {static_cast<FrameRule::Kind>(kind), cfa_words * sizeof(uptr),
            rbp_words * sizeof(uptr)};
  }
};

// The registers of a frame at the moment that its callee returns.
struct Frame {
  uptr pc, sp, bp;
};

// The stack of the current thread, up to its top.
struct ThreadStack {
  uptr top;

  bool CanRead(uptr addr) const { return addr < top; }
  // `sp` is that of the frame whose caller is at `pc`.
  bool MayBeCode(uptr pc, uptr sp) const { return pc < sp || pc >= top; }
};

// A stack whose bounds we do not know, such as a coroutine's. Its outermost
// frame may hold any bytes, which the full unwinder would follow into a crash.
struct ForeignStack {
  uptr readable_page;

  bool CanRead(uptr addr) {
    const uptr page = RoundDownTo(addr, GetPageSizeCached());
    // A frame pointer that was left over may lead to another stack.
    constexpr uptr kLargestFrame = 1 << 20;
    if (page > readable_page + kLargestFrame ||
        (page != readable_page && !IsAccessibleMemoryRange(page, 1)))
      return false;
    readable_page = page;
    return true;
  }
  static bool MayBeCode(uptr pc, uptr) { return AddrIsInMem(pc); }
};

enum class Step { kTaken, kEnd, kFailed };

}  // namespace

static atomic_uint64_t cache[1 << CachedRule::kIndexBits];

static FrameRule RuleAt(uptr pc) {
  const uptr tag = pc >> CachedRule::kIndexBits;
  atomic_uint64_t &slot = cache[(pc ^ tag) % ARRAY_SIZE(cache)];
  auto cached = __builtin_bit_cast(CachedRule, atomic_load_relaxed(&slot));
  if (LIKELY(cached.tag == tag))
    return cached.Rule();
  const FrameRule rule = FindFrameRule(pc);
  cached = CachedRule::Of(pc, rule);
  if (cached.Rule().cfa_offset == rule.cfa_offset &&
      cached.Rule().rbp_offset == rule.rbp_offset)
    atomic_store_relaxed(&slot, __builtin_bit_cast(u64, cached));
  return rule;
}

void OnLibraryUnloaded() {
  for (atomic_uint64_t &slot : cache)
    if (atomic_load_relaxed(&slot))
      atomic_store_relaxed(&slot, 0);
}

// Reads only the stack above the frame, whatever the rule says.
template <class Stack>
static Step StepOut(FrameRule rule, Stack *stack, Frame *frame) {
  const auto load = [&](uptr addr, uptr *value) {
    if (addr < frame->sp || !IsAligned(addr, sizeof(uptr)) ||
        !stack->CanRead(addr))
      return false;
    *value = *reinterpret_cast<const uptr *>(addr);
    return true;
  };
  Frame caller = *frame;
  Step otherwise = Step::kFailed;
  switch (rule.kind) {
    case FrameRule::kUnsupported:
      return Step::kFailed;
    case FrameRule::kOutermost:
      return Step::kEnd;
    case FrameRule::kNoTable:
      rule.rbp_offset = 2 * sizeof(uptr);
      caller.sp = frame->bp + rule.rbp_offset;
      otherwise = Step::kEnd;
      break;
    case FrameRule::kFromRsp:
      caller.sp = frame->sp + rule.cfa_offset;
      break;
    case FrameRule::kFromRbp:
      caller.sp = frame->bp + rule.cfa_offset;
      break;
    case FrameRule::kRealigned:
      if (!load(frame->bp - rule.cfa_offset, &caller.sp))
        return Step::kFailed;
      rule.rbp_offset = caller.sp - frame->bp;
      break;
  }
  if (!load(caller.sp - sizeof(uptr), &caller.pc) ||
      (rule.rbp_offset && !load(caller.sp - rule.rbp_offset, &caller.bp)))
    return otherwise;
  const bool is_code = caller.pc >= GetPageSizeCached() &&
                       stack->MayBeCode(caller.pc, frame->sp);
  *frame = caller;
  return is_code ? Step::kTaken : Step::kEnd;
}

// `visit` returns false at the last frame that it wants.
template <class Stack, class Visitor>
static bool WalkByRules(uptr pc, uptr bp, Stack stack, Visitor visit) {
  Frame frame = {pc, bp, bp};
  FrameRule rule = {FrameRule::kFromRbp, 2 * sizeof(uptr), 2 * sizeof(uptr)};
  for (;; rule = RuleAt(frame.pc)) {
    const Step step =
        visit(frame.pc) ? StepOut(rule, &stack, &frame) : Step::kEnd;
    if (step != Step::kTaken)
      return step == Step::kEnd;
  }
}

// Returns 0 if `bp` is not in the current thread's stack.
static uptr TopOfStack(uptr bp) {
  AsanThread *thread = GetCurrentThread();
  return thread && thread->AddrIsInStack(bp) ? thread->stack_top() : 0;
}

bool WalkStack(uptr pc, uptr bp, bool (*visit)(uptr pc, void *arg), void *arg) {
  const uptr top = TopOfStack(bp);
  return top && WalkByRules(pc, bp, ThreadStack{top},
                            [&](uptr each) { return visit(each, arg); });
}

static bool UnwindByRules(uptr pc, uptr bp, u32 depth,
                          BufferedStackTrace *stack) {
  stack->top_frame_bp = bp;
  stack->size = 0;
  const auto add = [&](uptr each) {
    stack->trace_buffer[stack->size++] = each;
    return stack->size < depth;
  };
  if (const uptr top = TopOfStack(bp); LIKELY(top))
    return WalkByRules(pc, bp, ThreadStack{top}, add);
  return WalkByRules(pc, bp, ForeignStack{RoundDownTo(bp, GetPageSizeCached())},
                     add);
}

void UnwindByTables(uptr pc, uptr bp, u32 depth, BufferedStackTrace *stack) {
  depth = Min(depth, kStackTraceMax);
  if (LIKELY(UnwindByRules(pc, bp, depth, stack)))
    return;
  // The full unwinder counts our frames against the depth before it drops them.
  constexpr u32 kOwnFrames = 8;
  stack->Unwind(pc, bp, nullptr, /*request_fast=*/false,
                Min(depth + kOwnFrames, kStackTraceMax));
  stack->size = Min(stack->size, depth);
}

}  // namespace __asan
