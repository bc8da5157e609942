//===-- sanitizer_elf_module.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the dynamic symbol tables of loaded modules.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_elf_module.h"

#include <link.h>

#include "sanitizer_common/sanitizer_common.h"

namespace __sanitizer {

struct ElfModule::SymbolTable {
  const ElfW(Sym) * symbols;
  const char *strings;
  const u32 *gnu_hash;
  const u32 *sysv_hash;

  bool HasName(u32 index, const char *name) const {
    return !internal_strcmp(strings + symbols[index].st_name, name);
  }
  bool IsDefined(u32 index) const {
    return symbols[index].st_shndx != SHN_UNDEF;
  }

  // A GNU hash table puts the imports first, and hashes only the symbols after
  // them. Modules with only a System V table are rare, so all of their symbols
  // are searched linearly.
  u32 UnhashedCount() const { return gnu_hash ? gnu_hash[1] : sysv_hash[1]; }

  u32 FindUnhashed(const char *name, bool defined) const {
    for (u32 i = 1; i < UnhashedCount(); i++)
      if (IsDefined(i) == defined && HasName(i, name))
        return i;
    return 0;
  }

  u32 BucketCount() const { return gnu_hash[0]; }
  const u32 *Buckets() const {
    const u32 bloom_words = gnu_hash[2];
    return gnu_hash + 4 + bloom_words * (sizeof(uptr) / 4);
  }
  const u32 *Chain() const {
    return Buckets() + BucketCount() - UnhashedCount();
  }

  // A GNU table ends with the chain of its highest bucket.
  u32 Count() const {
    u32 last = 0;
    for (u32 i = 0; gnu_hash && i < BucketCount(); i++)
      last = Max(last, Buckets()[i]);
    if (!last)
      return UnhashedCount();
    while (!(Chain()[last] & 1)) last++;
    return last + 1;
  }

  u32 FindHashed(const char *name) const {
    u32 hash = 5381;
    for (const char *c = name; *c; c++) hash = hash * 33 + static_cast<u8>(*c);
    for (u32 i = BucketCount() ? Buckets()[hash % BucketCount()] : 0; i; i++) {
      if (IsDefined(i) && HasName(i, name))
        return i;
      if (Chain()[i] & 1)  // The last of its bucket.
        break;
    }
    return 0;
  }
};

bool ElfModule::Iterate(Callback callback, void *arg) {
  struct Closure {
    Callback callback;
    void *arg;
  } closure = {callback, arg};
  return dl_iterate_phdr(
      [](dl_phdr_info *info, size_t, void *data) -> int {
        ElfModule module = {};
        module.path_ = info->dlpi_name;
        module.load_bias_ = info->dlpi_addr;
        module.beg_ = ~uptr{0};
        for (uptr i = 0; i < info->dlpi_phnum; i++) {
          const ElfW(Phdr) &header = info->dlpi_phdr[i];
          const uptr beg = info->dlpi_addr + header.p_vaddr;
          if (header.p_type == PT_DYNAMIC)
            module.dynamic_section_ = beg;
          if (header.p_type == PT_LOAD) {
            module.beg_ = Min(module.beg_, beg);
            module.end_ = Max<uptr>(module.end_, beg + header.p_memsz);
          }
        }
        auto *closure = static_cast<Closure *>(data);
        return closure->callback(module, closure->arg);
      },
      &closure);
}

bool ElfModule::NameStartsWith(const char *prefix) const {
  return !internal_strncmp(StripModuleName(path_), prefix,
                           internal_strlen(prefix));
}

bool ElfModule::GetSymbolTable(SymbolTable *table) const {
  *table = {};
  const auto *entry = reinterpret_cast<const ElfW(Dyn) *>(dynamic_section_);
  for (; entry && entry->d_tag != DT_NULL; entry++) {
    // The loader relocates these entries only where they are writable.
    uptr addr = entry->d_un.d_ptr;
    if (!Contains(addr))
      addr += load_bias_;
    if (entry->d_tag == DT_SYMTAB)
      table->symbols = reinterpret_cast<const ElfW(Sym) *>(addr);
    else if (entry->d_tag == DT_STRTAB)
      table->strings = reinterpret_cast<const char *>(addr);
    else if (entry->d_tag == DT_GNU_HASH)
      table->gnu_hash = reinterpret_cast<const u32 *>(addr);
    else if (entry->d_tag == DT_HASH)
      table->sysv_hash = reinterpret_cast<const u32 *>(addr);
  }
  return table->symbols && table->strings &&
         (table->gnu_hash || table->sysv_hash);
}

uptr ElfModule::FindExport(const char *name, uptr *size) const {
  SymbolTable table;
  if (!GetSymbolTable(&table))
    return 0;
  const u32 index = table.gnu_hash ? table.FindHashed(name)
                                   : table.FindUnhashed(name, /*defined=*/true);
  if (index && size)
    *size = table.symbols[index].st_size;
  return index ? load_bias_ + table.symbols[index].st_value : 0;
}

void ElfModule::IterateSymbols(SymbolCallback callback, void *arg) const {
  SymbolTable table;
  if (!GetSymbolTable(&table))
    return;
  for (u32 i = 1, count = table.Count(); i < count; i++) {
    const ElfW(Sym) &symbol = table.symbols[i];
    callback(table.strings + symbol.st_name,
             table.IsDefined(i) ? load_bias_ + symbol.st_value : 0,
             symbol.st_size, arg);
  }
}

bool ElfModule::Imports(const char *name) const {
  SymbolTable table;
  return GetSymbolTable(&table) && table.FindUnhashed(name, /*defined=*/false);
}

}  // namespace __sanitizer
