//===-- asan_kernel_managed_variables.h -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The __managed__ variables of the program. HIP gives each one pages of its
// own, outside the code object and without an HSA allocation. We put them into
// the table of bounds, so that they are checked even if a kernel only gets a
// pointer to them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_MANAGED_VARIABLES_H
#define ASAN_KERNEL_MANAGED_VARIABLES_H

#include "asan/report/asan_finding.h"

namespace __asan {

// HIP stores the variable's address in `holder`, perhaps only later.
void RegisterManagedVariable(const void *module, void *const *holder,
                             const char *name, uptr size);
void UnregisterManagedVariables(const void *module);

// Adds the variables that already have memory to the table of bounds, if that
// table exists.
void EnterManagedVariables();
// Removes all variables from the table. Call it before their memory may be
// freed.
void WithdrawManagedVariables();

// Fills in the variable whose pages hold `addr`, if it is in the table.
bool FindManagedVariable(uptr addr, Place *place);

}  // namespace __asan

#endif  // ASAN_KERNEL_MANAGED_VARIABLES_H
