// Looks at the executable and the libraries that the loader has mapped.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "modules.h"

#include "system.h"

#include <cstdint>

#pragma weak _r_debug

namespace amdgpu_asan::launcher {
namespace {

/// A module's dynamic symbols. A weak reference or dlsym would not do: both
/// take the PLT entry in a position-dependent executable for a definition.
class SymbolTable {
public:
  explicit SymbolTable(const Module &Owner) : Owner(Owner) {}

  bool defines(std::string_view Name) const {
    if (const auto *Table = find<std::uint32_t>(DT_GNU_HASH))
      return searchGnuTable(Table, Name);
    const auto *Table = find<std::uint32_t>(DT_HASH);
    const std::uint32_t SymbolCount = Table ? Table[1] : 0;
    for (std::uint32_t Index = 0; Index != SymbolCount; ++Index)
      if (isDefinition(Index, Name))
        return true;
    return false;
  }

private:
  struct GnuHashHeader {
    std::uint32_t BucketCount, FirstSymbol, BloomWords, BloomShift;
  };

  template <typename T> const T *find(Elf64_Sxword Tag) const {
    for (const Elf64_Dyn *Entry = Owner.l_ld; Entry && Entry->d_tag != DT_NULL;
         ++Entry) {
      if (Entry->d_tag != Tag)
        continue;
      // The loader relocates the entries, unless the section is read-only.
      const Elf64_Addr Address = Entry->d_un.d_ptr;
      return reinterpret_cast<const T *>(
          Address < Owner.l_addr ? Address + Owner.l_addr : Address);
    }
    return nullptr;
  }

  bool isDefinition(std::uint32_t Index, std::string_view Name) const {
    return Symbols[Index].st_shndx != SHN_UNDEF &&
           Name == Names + Symbols[Index].st_name;
  }

  bool searchGnuTable(const std::uint32_t *Table, std::string_view Name) const {
    constexpr std::uint32_t Seed = 5381, Factor = 33, EndOfChain = 1;
    std::uint32_t Hash = Seed;
    for (const unsigned char Character : Name)
      Hash = Hash * Factor + Character;

    const auto *Header = reinterpret_cast<const GnuHashHeader *>(Table);
    if (Header->BucketCount == 0)
      return false;
    const auto *Bloom = reinterpret_cast<const Elf64_Addr *>(Header + 1);
    const auto *Buckets =
        reinterpret_cast<const std::uint32_t *>(Bloom + Header->BloomWords);
    const std::uint32_t *Chains = Buckets + Header->BucketCount;
    for (std::uint32_t Index = Buckets[Hash % Header->BucketCount]; Index != 0;
         ++Index) {
      if (isDefinition(Index, Name))
        return true;
      if (Chains[Index - Header->FirstSymbol] & EndOfChain)
        break;
    }
    return false;
  }

  const Module &Owner;
  const Elf64_Sym *Symbols = find<Elf64_Sym>(DT_SYMTAB);
  const char *Names = find<char>(DT_STRTAB);
};

template <typename Predicate> const Module *findModule(Predicate Matches) {
  const Module *Candidate = executable();
  while (Candidate && !Matches(*Candidate))
    Candidate = Candidate->l_next;
  return Candidate;
}

} // namespace

const Module *executable() { return &_r_debug ? _r_debug.r_map : nullptr; }

const Module *firstLibrary() {
  // Of the executable and the vDSO, neither is named by a path.
  return findModule([](const Module &Candidate) {
    return std::string_view(Candidate.l_name).find('/') !=
           std::string_view::npos;
  });
}

const Module *thisLibrary() {
  return findModule(
      [](const Module &Candidate) { return Candidate.l_ld == _DYNAMIC; });
}

bool defines(const Module &Owner, std::string_view Symbol) {
  return SymbolTable(Owner).defines(Symbol);
}

const Module *findDefinition(std::string_view Symbol) {
  return findModule(
      [Symbol](const Module &Candidate) { return defines(Candidate, Symbol); });
}

const Module *findLibrary(std::string_view Prefix) {
  return findModule([Prefix](const Module &Candidate) {
    return baseName(Candidate.l_name).starts_with(Prefix);
  });
}

} // namespace amdgpu_asan::launcher
