//===-- Filters.h -----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds where a pointer came from, and so the bounds that its accesses are
// compared with. The comparison only filters: the runtime judges what it stops.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_FILTERS_H
#define ASAN_PASS_FILTERS_H

#include "Runtime.h"
#include "Variables.h"
#include "Waits.h"
#include <map>
#include <memory>

namespace llvm::amdgpu_asan {

/// The bytes from Low up to High, counted from a position.
struct Span {
  int64_t Low, High;
};

enum Sides : unsigned { LowSide = 1, HighSide = 2, BothSides = 3 };

/// What the pointers of one origin share. If all its origins are variables, a
/// position is an offset, which keeps per-thread arrays in registers. Otherwise
/// it is a flat address.
struct Filter {
  bool usesOffsets() const { return !Begin; }

  /// These tell whether the lane is stopped.
  Value *emitStop(IRBuilderBase &B, Value *Position, Span Bytes,
                  Sides Which = BothSides) const;
  Value *emitStop(IRBuilderBase &B, Value *Position, Value *Size) const;

  Evidence emitEvidence(IRBuilderBase &B, Value *Position, Value *Size) const;

  /// The origin, as a pointer if positions are offsets, or else as an address.
  Value *Root = nullptr;
  Value *Begin = nullptr;
  /// With offsets the size, and otherwise the `last` of a BoundsFilter.
  Value *End = nullptr;
  SmallVector<Variable, 1> Variables; ///< Those among the origins.
  /// The bounds are those of the pointer that a walk through a list or a tree
  /// began with. Its nodes tend to lie in one block, which spares the lookups.
  bool IsGuess = false;
  /// A filter is read once, and would miss what the kernel poisons afterwards.
  /// So every access goes to the judge.
  bool MayGetPoison = false;
  /// If not null, a condition under which all accesses are stopped.
  Value *IsClosed = nullptr;
};

/// Whether \p Condition holds for any active lane of the wave.
Value *emitAnyLane(IRBuilderBase &B, Value *Condition);

class FilterFinder {
public:
  /// What belongs at the function's start is put before \p Start.
  FilterFinder(Runtime &RT, Instruction *Start, Value *Frames, Waits Pauses)
      : RT(RT), Start(Start), Frames(Frames), Pauses(std::move(Pauses)) {}

  /// Null if the access needs no check.
  const Filter *filterOf(const Access &A);

  Filter emitExactFilter(IRBuilderBase &B, const Filter &Guess);
  /// A page that the pieces of a pool share has a closed filter. This gives
  /// that of the root's piece there, and leaves any other as it is.
  Filter emitFilterOfPiece(IRBuilderBase &B, const Filter &OfPage);

  /// Emits the position of the access, in front of it.
  static Value *emitPosition(const Filter &Bounds, const Access &A);

private:
  using Fields = SmallVector<Value *, 3>;

  std::unique_ptr<Filter> makeFilter(Value *Source, Instruction *Wait);
  Fields lookUp(IRBuilderBase &B, Value *Root, unsigned Space);
  Fields fieldsOfOrigin(Value *Origin, Type *RootType);
  Fields carry(Value *Pointer, Type *RootType);

  Runtime &RT;
  Instruction *Start;
  Value *Frames;
  Waits Pauses;
  /// By source, and by the wait after which it is looked up, if any.
  DenseMap<std::pair<Value *, Value *>, std::unique_ptr<Filter>> Filters;
  std::map<std::pair<Value *, Type *>, Fields> Carried;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_FILTERS_H
