//===-- sanitizer_elf_module.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Looks at loaded ELF modules without going through dlsym.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_ELF_MODULE_H
#define SANITIZER_ELF_MODULE_H

#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __sanitizer {

// A view of one module. Valid while the module stays loaded.
class ElfModule {
 public:
  // Calls `visit` for the modules in load order until it returns true.
  template <class Visitor>
  static bool FindIf(Visitor visit) {
    return Iterate(
        [](const ElfModule &module, void *arg) -> bool {
          return (*static_cast<Visitor *>(arg))(module);
        },
        &visit);
  }

  // Empty for the executable.
  const char *path() const { return path_; }
  // Compares the file's name without its folder.
  bool NameStartsWith(const char *prefix) const;
  uptr beg() const { return beg_; }
  uptr end() const { return end_; }
  bool Contains(uptr addr) const { return beg_ <= addr && addr < end_; }

  // The address of a symbol that the module defines, or 0.
  uptr FindExport(const char *name, uptr *size = nullptr) const;
  bool Imports(const char *name) const;

  // Calls `visit(name, address, size)` for each dynamic symbol. The address of
  // an import is 0.
  template <class Visitor>
  void ForEachSymbol(Visitor visit) const {
    IterateSymbols(
        [](const char *name, uptr address, uptr size, void *arg) {
          (*static_cast<Visitor *>(arg))(name, address, size);
        },
        &visit);
  }

 private:
  struct SymbolTable;
  using Callback = bool (*)(const ElfModule &, void *);
  using SymbolCallback = void (*)(const char *, uptr, uptr, void *);

  static bool Iterate(Callback callback, void *arg);
  void IterateSymbols(SymbolCallback callback, void *arg) const;
  bool GetSymbolTable(SymbolTable *table) const;

  const char *path_;
  uptr load_bias_;
  uptr beg_;
  uptr end_;
  uptr dynamic_section_;
};

}  // namespace __sanitizer

#endif  // SANITIZER_ELF_MODULE_H
