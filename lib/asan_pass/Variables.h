//===-- Variables.h ---------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes variables: the per-thread, shared and global objects whose bounds a
// function knows without a lookup in the table of blocks.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_VARIABLES_H
#define ASAN_PASS_VARIABLES_H

#include "asan_device/asan_bounds_layout.h"
#include "llvm/IR/IRBuilder.h"
#include <optional>

namespace llvm::amdgpu_asan {

struct Variable {
  /// The variable that \p Origin is the address of, if any.
  static std::optional<Variable> at(Value *Origin);

  bool isLocal() const { return Storage != __asan::kInGlobalMemory; }
  bool hasFixedSize() const {
    return Storage != __asan::kInDynamicSharedMemory;
  }

  /// Whether no redzone in the shadow shows where the variable ends.
  bool lacksRedzones() const;

  /// The address and the size may be emitted anywhere after the function's
  /// allocas.
  Value *emitAddress(IRBuilderBase &B) const;
  Value *emitSize(IRBuilderBase &B) const;

  /// The string by which a report names the variable.
  Constant *description(Module &M) const;

  /// An alloca, an argument or a global. For a __managed__ variable, the global
  /// that holds its address.
  Value *Definition;
  __asan::VariableStorage Storage;
  uint64_t Size;
  bool IsManaged = false;
};

/// Whether \p Global is one of the two globals of a __managed__ variable.
bool isPartOfManagedVariable(const GlobalVariable &Global);

/// The pointer as a flat address of 64 bits.
Value *emitFlatAddress(IRBuilderBase &B, Value *Pointer);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_VARIABLES_H
