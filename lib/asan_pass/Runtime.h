//===-- Runtime.h -----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Emits calls into the device runtime in lib/asan_device, and links that
// runtime into the module.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_RUNTIME_H
#define ASAN_PASS_RUNTIME_H

#include "Accesses.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm::amdgpu_asan {

/// The arguments of __asan_bounds_judge, after the site and the frames. All are
/// integers of 64 bits.
struct Evidence {
  Value *Root, *Address, *Size;
  Value *Description, *RootSize; ///< Zero unless the root is a variable.
};

class Runtime {
public:
  explicit Runtime(Module &M);

  /// Whether a call of \p F is known to lead to malloc, free or poisoning.
  bool changesShadow(const Function &F) const {
    return ShadowChangers.contains(&F);
  }
  bool poisonsByHand() const { return PoisonsByHand; }

  /// Looks up the filter of a root, as a vector of its two ends. If \p Frames
  /// is null, the root must point to global memory.
  Value *emitFilter(IRBuilderBase &B, Value *Root, Value *Frames);
  Value *emitFilterOfPiece(IRBuilderBase &B, Value *Root, Value *Begin,
                           Value *Last);
  Value *emitGlobalsHavePoison(IRBuilderBase &B);
  /// Emits a call of the judge, which adds \p Distance to the address itself.
  /// The optimizer would hoist such sums out of loops, where they tie up
  /// registers.
  void emitJudgement(IRBuilderBase &B, const Access &Judged, Value *Frames,
                     const Evidence &Facts, int32_t Distance = 0);
  void emitStackCheck(IRBuilderBase &B, Value *Frames);

  /// Whether the module refers to the runtime.
  bool isUsed() const;

  /// Links the parts of the runtime that the module uses, and always the
  /// symbols that the host looks for.
  void link();

  /// The race and uninit checks build their own calls with the functions below.
  CallInst *emitCall(IRBuilderBase &B, StringRef Name, Type *Result,
                     ArrayRef<Value *> Arguments);
  Constant *siteFor(const Instruction &At, unsigned Kind);
  /// Keeps the optimizer from merging or moving a call whose return address
  /// identifies the source line.
  static void keepInPlace(CallInst &Call);
  /// Declares that the call writes none of the program's memory. Use it only
  /// for a callee that may end the wave. For any other, link-time optimization
  /// would conclude that the call has no effect, and delete it.
  static void markAsReporting(CallInst &Call);

private:
  Module &M;
  SmallPtrSet<const Function *, 8> ShadowChangers;
  bool PoisonsByHand = false;
  DenseMap<std::pair<const MDNode *, unsigned>, Constant *> Sites;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_RUNTIME_H
