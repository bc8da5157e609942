//===-- asan_kernel_managed_variables.cpp ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the __managed__ variables in the table of bounds.
//
//===----------------------------------------------------------------------===//

#include "asan_kernel_managed_variables.h"

#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "asan_kernel_names.h"

namespace __asan {

namespace {
struct ManagedVariable {
  uptr key;  // The address of its holder.
  const void *module;
  const char *name;
  uptr size;
  uptr beg;  // 0 unless the variable is in the table of bounds.
};
}  // namespace

static RecordTable<ManagedVariable> variables;

void RegisterManagedVariable(const void *module, void *const *holder,
                             const char *name, uptr size) {
  const ManagedVariable variable = {reinterpret_cast<uptr>(holder), module,
                                    InternName(name), size, 0};
  const TableLock lock(&variables);
  // Each file that uses an inline variable registers it.
  if (!variables.Find(holder))
    *variables.FindOrAdd(holder) = variable;
}

static void Withdraw(ManagedVariable *variable) {
  if (variable->beg)
    RemoveGlobalsFromBounds(variable->beg, variable->size);
  variable->beg = 0;
}

void UnregisterManagedVariables(const void *module) {
  const TableLock lock(&variables);
  variables.EraseIf([&](ManagedVariable *variable) {
    if (variable->module == module)
      Withdraw(variable);
    return variable->module == module;
  });
}

void WithdrawManagedVariables() {
  const TableLock lock(&variables);
  variables.ForEach(Withdraw);
}

// If the driver lacks shared virtual memory (SVM), the variable is an ordinary
// device block instead. A device reset may also have freed its memory.
static bool HasPagesOfItsOwn(const ManagedVariable &variable) {
  DeviceBlock block;
  void *base = nullptr;
  uptr size = 0;
  return variable.beg && IsAligned(variable.beg, GetPageSizeCached()) &&
         !GetDeviceAllocator().Find(variable.beg, &block) &&
         real_hip::hipMemGetAddressRange(
             &base, &size, reinterpret_cast<void *>(variable.beg)) ==
             kHipSuccess &&
         reinterpret_cast<uptr>(base) == variable.beg && size == variable.size;
}

// Returns false if another thread has already entered or unregistered the
// variable.
static bool Claim(const ManagedVariable &copy) {
  const TableLock lock(&variables);
  ManagedVariable *variable = variables.Find(copy.key);
  if (!variable || variable->beg)
    return false;
  variable->beg = copy.beg;
  return true;
}

void EnterManagedVariables() {
  if (LIKELY(variables.IsEmpty()) || !GetBoundsTable())
    return;
  InternalMmapVector<ManagedVariable> missing;
  {
    const TableLock lock(&variables);
    variables.ForEach([&](const ManagedVariable *variable) {
      if (variable->beg)
        return;
      missing.push_back(*variable);
      missing.back().beg = *reinterpret_cast<const uptr *>(variable->key);
    });
  }
  for (const ManagedVariable &variable : missing)
    if (HasPagesOfItsOwn(variable) && Claim(variable))
      AddGlobalsToBounds(variable.beg, variable.size, /*is_one_variable=*/true);
}

bool FindManagedVariable(uptr addr, Place *place) {
  const TableLock lock(&variables);
  variables.ForEach([&](const ManagedVariable *variable) {
    if (!variable->beg ||
        addr - variable->beg >= RoundUpTo(variable->size, GetPageSizeCached()))
      return;
    place->kind = Place::kDeviceGlobal;
    place->global_count = 1;
    place->globals[0] = {variable->beg, variable->size, variable->name,
                         nullptr,       kUnknownDevice, kInGlobalMemory};
  });
  return place->kind == Place::kDeviceGlobal;
}

}  // namespace __asan
