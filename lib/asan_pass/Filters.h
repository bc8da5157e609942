//===-- Filters.h -----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Traces a pointer back to its origins, to find the bounds that its accesses
// are compared with. The inline comparison is only a filter: an access that
// fails it is "stopped" and goes to the runtime's judge, which decides whether
// it is an error.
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

/// The bounds that all pointers with the same origins share. An access is
/// compared with them by its position. If all origins are variables, the
/// position is an offset, which lets per-thread arrays stay in registers.
/// Otherwise it is a flat address.
struct Filter {
  bool usesOffsets() const { return !Begin; }

  /// Both overloads emit a condition that is true if the lane fails the filter.
  Value *emitStop(IRBuilderBase &B, Value *Position, Span Bytes,
                  Sides Which = BothSides) const;
  Value *emitStop(IRBuilderBase &B, Value *Position, Value *Size) const;

  Evidence emitEvidence(IRBuilderBase &B, Value *Position, Value *Size) const;

  /// The origin, as a pointer if positions are offsets, or else as an address.
  Value *Root = nullptr;
  Value *Begin = nullptr;
  /// The size if positions are offsets, or else the `last` of a BoundsFilter.
  Value *End = nullptr;
  SmallVector<Variable, 1> Variables; ///< The origins that are variables.
  /// The bounds are those of the pointer that a walk through a list or a tree
  /// began with. The nodes tend to lie in one block, so this guess saves a
  /// lookup for each node.
  bool IsGuess = false;
  /// The kernel may poison this memory. A filter is read only once and would
  /// miss later poison, so every access goes to the judge.
  bool MayGetPoison = false;
  /// If not null, a condition under which all accesses are stopped.
  Value *IsClosed = nullptr;
};

/// Whether \p Condition holds for any active lane of the wave.
Value *emitAnyLane(IRBuilderBase &B, Value *Condition);

class FilterFinder {
public:
  /// Code for the function's start is inserted before \p Start. \p Frames is
  /// the head of the function's list of frames.
  FilterFinder(Runtime &RT, Instruction *Start, Value *Frames, Waits Pauses)
      : RT(RT), Start(Start), Frames(Frames), Pauses(std::move(Pauses)) {}

  /// Null if the access needs no check.
  const Filter *filterOf(const Access &A);

  Filter emitExactFilter(IRBuilderBase &B, const Filter &Guess);
  /// A page that several pieces of a pool share has a closed filter. For such a
  /// page, this emits the filter of the piece that holds the root. Any other
  /// filter stays as it is.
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
  /// The key is the pointer's source, and the wait after which its bounds are
  /// looked up, if any.
  DenseMap<std::pair<Value *, Value *>, std::unique_ptr<Filter>> Filters;
  std::map<std::pair<Value *, Type *>, Fields> Carried;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_FILTERS_H
