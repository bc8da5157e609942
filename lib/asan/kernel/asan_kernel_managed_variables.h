//===-- asan_kernel_managed_variables.h -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The __managed__ variables of the program. HIP gives each pages of its own,
// outside the code object and unseen by HSA. In the table of bounds they are
// checked even if a kernel only gets a pointer to them.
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

// Enters those that have memory into the table, if there is one.
void EnterManagedVariables();
// Takes them all out again, before their memory may go.
void WithdrawManagedVariables();

// Fills in the variable whose pages hold `addr`, if it has been entered.
bool FindManagedVariable(uptr addr, Place *place);

}  // namespace __asan

#endif  // ASAN_KERNEL_MANAGED_VARIABLES_H
