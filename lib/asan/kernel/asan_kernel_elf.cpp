//===-- asan_kernel_elf.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Parses AMDGPU code objects, and the bundles in which clang packs them.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_elf.h"

#include <elf.h>

#include "asan_device/asan_bounds_layout.h"
#include "asan_device/asan_written_layout.h"
#include "sanitizer_common/sanitizer_prefix.h"

namespace __asan {

static constexpr u32 kXnackMask = 0x300;  // In e_flags, from version 4 on.
static constexpr u32 kXnackOn = 0x300;
static constexpr u32 kRelative64 = 13;

// The compiler's __asan_global as it is in the file, where the values of its
// pointers are found in the relocations.
struct GlobalInFile {
  u64 beg, size, size_with_redzone, name, source, unused[3];
};

static uptr LengthOf(const char *text) {
  uptr length = 0;
  while (text[length]) length++;
  return length;
}

static bool Equals(const char *string, const char *text) {
  if (!string)
    return false;
  while (*text && *string == *text) string++, text++;
  return *string == *text;
}

const char *ByteRange::StringAt(u64 offset) const {
  for (u64 i = offset; i < size; i++)
    if (!data[i])
      return data + offset;
  return nullptr;
}

template <class T>
static bool ReadElement(ByteRange array, u64 index, T *element) {
  return array.Read(index * sizeof(T), element);
}

static ByteRange ContentsOf(ByteRange file, const Elf64_Shdr &section) {
  return section.sh_type == SHT_NOBITS
             ? ByteRange{}
             : file.Part(section.sh_offset, section.sh_size);
}

CodeObjectFile::CodeObjectFile(ByteRange bytes) : bytes_(bytes) {
  Elf64_Ehdr header;
  if (!bytes.StartsWith(ELFMAG) || !bytes.Read(0, &header) ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_AMDGPU ||
      header.e_shentsize != sizeof(Elf64_Shdr))
    return;
  sections_ = bytes.Part(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  Elf64_Shdr section;
  if (!ReadElement(sections_, header.e_shstrndx, &section))
    return;
  section_names_ = ContentsOf(bytes, section);
  requires_xnack_ = (header.e_flags & kXnackMask) == kXnackOn;

  for (uptr i = 0; ReadElement(sections_, i, &section); i++) {
    Elf64_Shdr linked;
    if (section.sh_type == SHT_DYNSYM &&
        ReadElement(sections_, section.sh_link, &linked)) {
      symbols_ = ContentsOf(bytes, section);
      symbol_names_ = ContentsOf(bytes, linked);
    } else if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC)) {
      relocations_ = ContentsOf(bytes, section);
    }
  }
  globals_ = FindSection("asan_globals", &globals_address_);

  Elf64_Sym symbol;
  const auto is = [&](const char *name, uptr size) {
    return symbol.st_size == size &&
           Equals(symbol_names_.StringAt(symbol.st_name), name);
  };
  for (uptr i = 0; ReadElement(symbols_, i, &symbol); i++) {
    if (is(ASAN_KERNEL_CONTROL_NAME, sizeof(KernelControl)))
      control_address_ = symbol.st_value;
    if (is(ASAN_BOUNDS_CONTROL_NAME, sizeof(BoundsControl)))
      bounds_control_address_ = symbol.st_value;
    if (is(ASAN_WRITTEN_MAP_NAME, sizeof(u64)))
      written_map_address_ = symbol.st_value;
    for (uptr mode = 0; mode < kSharedShadowModeCount; mode++)
      if (is(kSharedShadowModes[mode].pool_symbol, sizeof(SharedShadowPool)))
        pool_addresses_[mode] = symbol.st_value;
  }
}

// Code gets a function's address by adding a literal to the address of the
// instruction that holds the literal. Instructions are not decoded, so any word
// with the right value counts as a reference.
bool CodeObjectFile::CodeRefersTo(u64 address) const {
  Elf64_Shdr section;
  for (uptr i = 0; ReadElement(sections_, i, &section); i++) {
    if (!(section.sh_flags & SHF_EXECINSTR))
      continue;
    const ByteRange code = ContentsOf(bytes_, section);
    u32 literal;
    for (u64 at = 0; code.Read(at + sizeof(u32), &literal); at += sizeof(u32))
      if (literal == static_cast<u32>(address - section.sh_addr - at))
        return true;
  }
  return false;
}

// Visits the name and the value of each symbol, also of the local ones. Returns
// false if those have been stripped.
template <class Visitor>
bool CodeObjectFile::ForEachSymbol(Visitor visit) const {
  bool has_all_symbols = false;
  Elf64_Shdr section, names;
  for (uptr i = 0; ReadElement(sections_, i, &section); i++) {
    if (section.sh_type != SHT_SYMTAB ||
        !ReadElement(sections_, section.sh_link, &names))
      continue;
    has_all_symbols = true;
    Elf64_Sym symbol;
    for (uptr j = 0; ReadElement(ContentsOf(bytes_, section), j, &symbol); j++)
      if (const char *name = ContentsOf(bytes_, names).StringAt(symbol.st_name))
        visit(name, symbol.st_value);
  }
  return has_all_symbols;
}

bool CodeObjectFile::HasShadowChecks() const {
  bool found = IsInstrumented() && !bounds_control_address_;
  // With -fgpu-rdc, one code object can have both kinds of checks.
  ForEachSymbol([&](const char *name, u64) {
    found |= HasPrefix(name, "__asan_report_");
  });
  return found;
}

bool CodeObjectFile::MayPoisonUnnoticed() const {
  bool poisons = false;
  const bool has_all_symbols = ForEachSymbol([&](const char *name, u64 value) {
    if (Equals(name, "__asan_malloc_impl") ||
        Equals(name, "__asan_poison_memory_region"))
      poisons = poisons || CodeRefersTo(value);
  });
  return poisons || !has_all_symbols;
}

void CodeObjectFile::ForEachMetadataNote(void (*visit)(ByteRange, void *),
                                         void *context) const {
  constexpr u32 kMetadata = 32;
  const auto padded = [](u64 size) { return (size + 3) & ~u64{3}; };
  Elf64_Shdr section;
  for (uptr i = 0; ReadElement(sections_, i, &section); i++) {
    if (section.sh_type != SHT_NOTE)
      continue;
    const ByteRange notes = ContentsOf(bytes_, section);
    Elf64_Nhdr note;
    for (u64 at = 0; notes.Read(at, &note); at += padded(note.n_descsz)) {
      at += sizeof(note) + padded(note.n_namesz);
      if (note.n_type == kMetadata)
        visit(notes.Part(at, note.n_descsz), context);
    }
  }
}

uptr CodeObjectFile::symbol_count() const {
  return symbols_.size / sizeof(Elf64_Sym);
}

bool CodeObjectFile::GetKernel(uptr index, CodeObjectKernel *kernel) const {
  static constexpr char kSuffix[] = ".kd";
  constexpr uptr kSuffixLength = sizeof(kSuffix) - 1;
  Elf64_Sym symbol;
  if (!ReadElement(symbols_, index, &symbol) ||
      ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT)
    return false;
  const char *name = symbol_names_.StringAt(symbol.st_name);
  const uptr length = name ? LengthOf(name) : 0;
  if (length <= kSuffixLength ||
      !Equals(name + length - kSuffixLength, kSuffix))
    return false;
  *kernel = {name, length - kSuffixLength, static_cast<uptr>(symbol.st_value)};
  return true;
}

ByteRange CodeObjectFile::BytesAtAddress(u64 address) const {
  Elf64_Shdr section;
  for (uptr i = 0; ReadElement(sections_, i, &section); i++) {
    const u64 offset = address - section.sh_addr;
    if ((section.sh_flags & SHF_ALLOC) && offset < section.sh_size)
      return ContentsOf(bytes_, section).Part(offset, section.sh_size - offset);
  }
  return {};
}

ByteRange CodeObjectFile::FindSection(const char *name, u64 *address) const {
  Elf64_Shdr section;
  for (uptr i = 0; ReadElement(sections_, i, &section); i++) {
    if (!Equals(section_names_.StringAt(section.sh_name), name))
      continue;
    if (address)
      *address = section.sh_addr;
    return ContentsOf(bytes_, section);
  }
  return {};
}

uptr CodeObjectFile::global_count() const {
  return globals_.size / sizeof(GlobalInFile);
}

static bool MakesSense(const CodeObjectGlobal &global) {
  constexpr uptr kGranule = 8;
  return global.beg && global.beg % kGranule == 0 &&
         global.size < global.size_with_redzone &&
         global.size_with_redzone % kGranule == 0 &&
         global.beg + global.size_with_redzone > global.beg;
}

uptr CodeObjectFile::ReadGlobals(CodeObjectGlobal *globals) const {
  GlobalInFile raw;
  for (uptr i = 0; ReadElement(globals_, i, &raw); i++)
    globals[i] = {0, static_cast<uptr>(raw.size),
                  static_cast<uptr>(raw.size_with_redzone), nullptr, nullptr};

  Elf64_Rela relocation;
  for (uptr i = 0; ReadElement(relocations_, i, &relocation); i++) {
    const u64 offset = relocation.r_offset - globals_address_;
    if (ELF64_R_TYPE(relocation.r_info) != kRelative64 ||
        offset / sizeof(raw) >= global_count())
      continue;
    CodeObjectGlobal &global = globals[offset / sizeof(raw)];
    const u64 field = offset % sizeof(raw);
    if (field == __builtin_offsetof(GlobalInFile, beg))
      global.beg = relocation.r_addend;
    else if (field == __builtin_offsetof(GlobalInFile, name))
      global.name = StringAtAddress(relocation.r_addend);
    else if (field == __builtin_offsetof(GlobalInFile, source))
      global.source = StringAtAddress(relocation.r_addend);
  }

  uptr kept = 0;
  for (uptr i = 0; i < global_count(); i++) {
    CodeObjectGlobal global = globals[i];
    global.name = global.name ? global.name : "<unknown>";
    global.source = global.source ? global.source : "<unknown>";
    if (MakesSense(global))
      globals[kept++] = global;
  }
  return kept;
}

namespace {

// A bundle is its magic, a count, and for each entry three numbers and an id
// such as hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+.
class BundleEntries {
 public:
  static constexpr char kMagic[] = "__CLANG_OFFLOAD_BUNDLE__";

  explicit BundleEntries(ByteRange bundle) : bundle_(bundle) {
    constexpr u64 kMostEntries = 256;
    if (!bundle.Read(sizeof(kMagic) - 1, &left_) || left_ > kMostEntries)
      left_ = 0;
  }

  // `target` is the id without its features.
  bool Next(ByteRange *target, ByteRange *contents, bool *is_for_xnack) {
    struct {
      u64 offset, size, id_length;
    } entry;
    constexpr u64 kLongestId = 256;
    if (!left_ || !bundle_.Read(position_, &entry) ||
        entry.id_length > kLongestId)
      return false;
    const ByteRange id =
        bundle_.Part(position_ + sizeof(entry), entry.id_length);
    left_--;
    position_ += sizeof(entry) + entry.id_length;
    *contents = bundle_.Part(entry.offset, entry.size);
    *target = id;
    *is_for_xnack = false;
    for (uptr i = id.size; i--;) {
      if (id.data[i] != ':')
        continue;
      target->size = i;
      *is_for_xnack |= id.Part(i, id.size - i).StartsWith(":xnack+");
    }
    return true;
  }

 private:
  const ByteRange bundle_;
  u64 position_ = sizeof(kMagic) - 1 + sizeof(u64);
  u64 left_ = 0;
};

}  // namespace

static bool SameBytes(ByteRange a, ByteRange b) {
  if (a.size != b.size)
    return false;
  for (uptr i = 0; i < a.size; i++)
    if (a.data[i] != b.data[i])
      return false;
  return true;
}

static bool RunsWithoutXnack(ByteRange bundle, ByteRange wanted_target) {
  ByteRange target, contents;
  bool is_for_xnack;
  for (BundleEntries entries(bundle);
       entries.Next(&target, &contents, &is_for_xnack);)
    if (!is_for_xnack && SameBytes(target, wanted_target))
      return true;
  return false;
}

DeviceCodeSummary SummarizeDeviceCode(ByteRange bytes) {
  if (!bytes.StartsWith(BundleEntries::kMagic)) {
    const CodeObjectFile file(bytes);
    return {file.IsInstrumented(), file.IsInstrumentedAndNeedsXnack(),
            file.written_map_address() != 0};
  }
  DeviceCodeSummary summary = {};
  ByteRange target, contents;
  bool is_for_xnack;
  for (BundleEntries entries(bytes);
       entries.Next(&target, &contents, &is_for_xnack);) {
    const CodeObjectFile file(contents);
    if (!file.IsInstrumented())
      continue;
    summary.notes_writes |= file.written_map_address() != 0;
    summary.is_instrumented = true;
    summary.needs_xnack |= is_for_xnack && !RunsWithoutXnack(bytes, target);
  }
  return summary;
}

// The header is a magic, a version, a method, the sizes and a hash. Version 2
// put the compressed size before the plain one, and version 3 widened both.
bool ReadCompressedBundle(ByteRange bytes, CompressedBundle *bundle) {
  struct {
    char magic[4];
    u16 version, method;
  } start;
  enum : u16 { kZlib, kZstd };
  constexpr u64 kLargestBundle = u64{1} << 36;
  if (!bytes.StartsWith("CCOB") || !bytes.Read(0, &start) ||
      start.version < 1 || start.version > 3 || start.method > kZstd)
    return false;
  const uptr width = start.version == 3 ? sizeof(u64) : sizeof(u32);
  const uptr size_offset = sizeof(start) + (start.version == 1 ? 0 : width);
  const uptr header_size = size_offset + width + sizeof(u64);
  if (bytes.size <= header_size)
    return false;
  u64 size = 0;
  __builtin_memcpy(&size, bytes.data + size_offset, width);
  *bundle = {bytes.Part(header_size, bytes.size - header_size),
             static_cast<uptr>(size), start.method == kZstd};
  return size && size <= kLargestBundle;
}

}  // namespace __asan
