//===-- asan_readable_names.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Demangles and hashes the names of kernels and of their variables.
// llvm-symbolizer demangles only the names that it finds in files, so each name
// is written to a small ELF file of its own, as the only symbol.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_readable_names.h"

#include <elf.h>

#include "asan/core/asan_table.h"
#include "asan/report/asan_file_symbolizer.h"
#include "lsan/lsan_common.h"
#include "sanitizer_common/sanitizer_file.h"
#include "sanitizer_common/sanitizer_hash.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

namespace {

// The start of an ELF file with one symbol. The string table, which holds the
// symbol's name, follows this struct in the file.
struct FileWithSymbol {
  static constexpr uptr kAddress = 1;
  enum Section : u16 { kNone, kData, kSymbols, kStrings, kSectionCount };

  explicit FileWithSymbol(uptr strings_size) {
    internal_memcpy(header.e_ident, ELFMAG, SELFMAG);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_VERSION] = header.e_version = EV_CURRENT;
    header.e_type = ET_DYN;
    header.e_machine = EM_X86_64;
    header.e_ehsize = header.e_shoff = sizeof(header);
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = kSectionCount;
    header.e_shstrndx = kStrings;
    sections[kData].sh_type = SHT_NOBITS;
    sections[kData].sh_flags = SHF_ALLOC;
    sections[kSymbols].sh_type = SHT_SYMTAB;
    sections[kSymbols].sh_offset = sizeof(header) + sizeof(sections);
    sections[kSymbols].sh_size = sizeof(symbols);
    sections[kSymbols].sh_entsize = sizeof(Elf64_Sym);
    sections[kSymbols].sh_link = kStrings;
    sections[kStrings].sh_type = SHT_STRTAB;
    sections[kStrings].sh_offset = sizeof(*this);
    sections[kStrings].sh_size = strings_size;
    symbols[1] = {/*st_name=*/1,
                  ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                  0,
                  kData,
                  kAddress,
                  1};
  }

  Elf64_Ehdr header = {};
  Elf64_Shdr sections[kSectionCount] = {};
  Elf64_Sym symbols[2] = {};
};

struct Spelling {
  uptr key;  // The hash of the mangled name.
  const char *text;
};

}  // namespace

static RecordTable<Spelling> spellings;

static bool IsMangled(const char *name) {
  return name[0] == '_' && name[1] == 'Z';
}

u64 HashName(const char *name, uptr length) {
  MurMur2Hash64Builder hash(length);
  for (uptr i = 0; i < length; i++) hash.add(name[i]);
  return hash.get();
}

const char *DemangleKernelName(const char *name) {
  // The result comes from malloc and is never freed. It must not be reported as
  // a leak of the program.
  const __lsan::ScopedInterceptorDisabler disabler;
  return IsMangled(name) ? Symbolizer::GetOrInit()->Demangle(name) : name;
}

// Returns null if the symbolizer is not available or cannot demangle the name.
static const char *AskSymbolizer(const char *name) {
  // A suffix after a dot comes from the linker, and frames do not show it.
  InternalMmapVector<char> strings(internal_strcspn(name, ".") + 2);
  internal_memcpy(&strings[1], name, strings.size() - 2);
  const FileWithSymbol head(strings.size());
  const FileForSymbolizer file;
  InternalScopedString answer;
  if (file.descriptor() == kInvalidFd ||
      !WriteToFile(file.descriptor(), &head, sizeof(head)) ||
      !WriteToFile(file.descriptor(), strings.data(), strings.size()) ||
      !file.Ask("DATA", FileWithSymbol::kAddress, &answer) ||
      answer.data()[0] == '?' || IsMangled(answer.data()))
    return nullptr;
  char *text = internal_strdup(answer.data());
  *internal_strchrnul(text, '\n') = '\0';
  return text;
}

// "{lambda(int)#2}" becomes "'lambda0'(int)", and "> >" becomes ">>".
void AppendInSpellingOfFrames(const char *demangled,
                              InternalScopedString *text) {
  static constexpr char kLambda[] = "{lambda";
  for (const char *at = demangled; *at; at++) {
    if (!internal_strncmp(at, kLambda, sizeof(kLambda) - 1)) {
      const char *end = at + 1;
      for (uptr depth = 1; *end && (*end != '#' || depth > 1); end++)
        depth += (*end == '{') - (*end == '}');
      const s64 number =
          *end ? internal_simple_strtoll(end + 1, nullptr, 10) : 1;
      text->Append("'lambda");
      if (number > 1)
        text->AppendF("%lld", number - 2);
      text->Append("'");
      at += sizeof(kLambda) - 2;
    } else if (*at == '#' && internal_strchr(at, '}')) {
      at = internal_strchr(at, '}');
    } else if (*at != ' ' || at[1] != '>') {
      text->AppendF("%c", *at);
    }
  }
}

const char *ReadableName(const char *name) {
  if (!IsMangled(name))
    return name;
  const uptr key = HashName(name, internal_strlen(name));
  {
    const TableLock lock(&spellings);
    if (const Spelling *known = spellings.Find(key))
      return known->text;
  }
  const char *text = AskSymbolizer(name);
  if (!text)
    text = DemangleKernelName(name);
  if (text == name)
    return name;
  const TableLock lock(&spellings);
  return spellings.FindOrAdd(key)->text = text;
}

}  // namespace __asan
