//===-- Runtime.h -----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Calls into the runtime in lib/asan_device, and links it into the module.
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

  /// The filter of a root, as a vector of its two ends. Without \p Frames, it
  /// is for global memory only.
  Value *emitFilter(IRBuilderBase &B, Value *Root, Value *Frames);
  Value *emitFilterOfPiece(IRBuilderBase &B, Value *Root, Value *Begin,
                           Value *Last);
  Value *emitGlobalsHavePoison(IRBuilderBase &B);
  /// The judge adds \p Distance to the address. Sums would be taken out of
  /// loops, and tie up registers there.
  void emitJudgement(IRBuilderBase &B, const Access &Judged, Value *Frames,
                     const Evidence &Facts, int32_t Distance = 0);
  void emitStackCheck(IRBuilderBase &B, Value *Frames);

  /// Whether the module refers to the runtime.
  bool isUsed() const;

  /// Links what is used, and always what the host looks for.
  void link();

  /// The modes build their calls from these.
  CallInst *emitCall(IRBuilderBase &B, StringRef Name, Type *Result,
                     ArrayRef<Value *> Arguments);
  Constant *siteFor(const Instruction &At, unsigned Kind);
  /// For a call whose return address names the line.
  static void keepInPlace(CallInst &Call);
  /// Only for a callee that may end the wave. Of any other, the linker's
  /// optimizer would conclude that it writes nothing, and delete the call.
  static void markAsReporting(CallInst &Call);

private:
  Module &M;
  SmallPtrSet<const Function *, 8> ShadowChangers;
  bool PoisonsByHand = false;
  DenseMap<std::pair<const MDNode *, unsigned>, Constant *> Sites;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_RUNTIME_H
