//===-- asan_kernel_shadow_scan.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Looks for clang's own checks in a code object. Clang leaves no list of what
// it has instrumented, so this reads the metadata and the machine code. Those
// checks exist only for gfx9 and gfx10.1, whose encodings of the instructions
// that we look for are nearly the same.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_shadow_scan.h"

#include <elf.h>

#include "asan/asan_mapping.h"
#include "asan/kernel/asan_kernel_metadata.h"
#include "asan_device/asan_kernel_marks.h"
#include "sanitizer_common/sanitizer_prefix.h"

namespace __asan {

ShadowCheckScan::ShadowCheckScan(const CodeObjectFile &file) : file_(file) {
  ReadSymbols();
  ReadMetadata();
}

void ShadowCheckScan::ReadSymbols() {
  ByteRange symbols = file_.FindSection(".symtab");
  ByteRange names = file_.FindSection(".strtab");
  if (!symbols.size) {
    symbols = file_.FindSection(".dynsym");
    names = file_.FindSection(".dynstr");
  }
  Elf64_Sym symbol;
  for (uptr at = 0; symbols.Read(at, &symbol); at += sizeof(symbol)) {
    const char *name = names.StringAt(symbol.st_name);
    if (!name)
      continue;
    // Each translation unit defines a one-byte __hip_cuid_ variable. Clang 19's
    // checks add a redzone to it, which makes the symbol larger.
    if (HasPrefix(name, "__hip_cuid_")) {
      unit_count_++;
      has_unpadded_unit_ |= symbol.st_size == 1;
    }
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
      functions_.push_back(
          {symbol.st_value, symbol.st_size, name, kUnread, false, 0, 0, 0});
  }
  Sort(functions_.data(), functions_.size(),
       [](const Function &a, const Function &b) {
         return a.address < b.address;
       });
}

void ShadowCheckScan::ReadMetadata() {
  ForEachKernelSignature(
      file_,
      [](ByteRange name, const KernelSignature &signature, void *scan) {
        if (!signature.has_hostcall_buffer)
          static_cast<ShadowCheckScan *>(scan)->without_hostcall_.push_back(
              HashSymbol(name.data, name.size));
      },
      this);
  Sort(without_hostcall_.data(), without_hostcall_.size());
}

bool ShadowCheckScan::HasHostcallBuffer(const CodeObjectKernel &kernel) const {
  const u64 hash = HashSymbol(kernel.name, kernel.name_length);
  const uptr i = InternalLowerBound(without_hostcall_, hash);
  return i == without_hostcall_.size() || without_hostcall_[i] != hash;
}

// The function that holds `address`, or null.
ShadowCheckScan::Function *ShadowCheckScan::Find(u64 address) {
  const uptr next = InternalLowerBound(
      functions_, address,
      [](const Function &function, u64 at) { return function.address <= at; });
  Function *function = next ? &functions_[next - 1] : nullptr;
  return function && address - function->address < function->size ? function
                                                                  : nullptr;
}

// Code computes the address of a function or a variable with s_getpc_b64,
// followed by s_add_u32 with a literal.
static bool ReadRelativeAddress(ByteRange code, uptr at, s64 *offset) {
  constexpr u32 kGetPcOfGfx9 = 0xbe801c00, kGetPcOfGfx10 = 0xbe801f00;
  constexpr u32 kAddLiteral = 0x8000ff00, kWithoutRegisters = 0xff80ff00;
  u32 words[3];
  if (!code.Read(at, &words))
    return false;
  const u32 first = words[0] & kWithoutRegisters;
  *offset = at + sizeof(u32) + static_cast<s32>(words[2]);
  return (first == kGetPcOfGfx9 || first == kGetPcOfGfx10) &&
         (words[1] & kWithoutRegisters) == kAddLiteral;
}

// These predicates treat every word as an instruction. An operand hardly ever
// looks like one of these instructions.

static bool IsFlatOrGlobalAccess(u32 word) {
  return (word & 0xfc004000) == 0xdc000000;
}

// Unoptimized code reaches its own stack by flat accesses, and clang checks
// those too. Their address comes from s_mov of src_private_base.
static bool TakesAddressOfStack(u32 word) {
  return (word & 0xff8000ff) == 0xbe8000ed;
}

// An inlined hostcall ends with s_sendmsg.
static bool SendsMessage(u32 word) { return word >> 16 == 0xbf90; }

ShadowCheckScan::Evidence ShadowCheckScan::Read(Function *function) {
  if (function->evidence != kUnread)
    return function->evidence;
  const ByteRange code =
      file_.BytesAtAddress(function->address).Part(0, function->size);
  bool checks = false, accesses = false, calls = false;
  bool names_variable = false, uses_stack = false;
  function->first_callee = callees_.size();
  u32 word;
  for (uptr at = 0; code.Read(at, &word); at += sizeof(word)) {
    checks |= word == ASAN_SHADOW_OFFSET;
    accesses |= IsFlatOrGlobalAccess(word);
    uses_stack |= TakesAddressOfStack(word);
    calls |= SendsMessage(word);
    s64 offset;
    if (!ReadRelativeAddress(code, at, &offset))
      continue;
    Function *target = Find(function->address + offset);
    names_variable |= !target;
    if (!target)
      continue;
    calls = true;
    checks |= HasPrefix(target->name, "__asan_load") ||
              HasPrefix(target->name, "__asan_store");
    function->has_bounds_checks |= HasPrefix(target->name, "__asan_bounds_");
    if (!HasPrefix(target->name, "__"))
      callees_.push_back(target);
  }
  function->end_callee = callees_.size();
  if (checks)
    function->evidence = kChecks;
  else if (accesses && (uses_stack || !names_variable))
    function->evidence = kBareAccesses;
  else
    function->evidence = accesses && calls ? kDoubtful : kNothingToCheck;
  return function->evidence;
}

ShadowCheckScan::Evidence ShadowCheckScan::OfFunctionAt(u64 address) {
  Function *function = Find(address);
  return function ? Read(function) : kBareAccesses;
}

ShadowCheckScan::Evidence ShadowCheckScan::OfFunctionNamed(u64 hash) {
  for (Function &function : functions_)
    if (HashSymbol(function.name, internal_strlen(function.name)) == hash)
      return Read(&function);
  return kBareAccesses;
}

bool ShadowCheckScan::CallsUncheckedCode(u64 address) {
  InternalMmapVector<Function *> callers;
  visit_++;
  if (Function *root = Find(address)) {
    root->last_visit = visit_;
    Read(root);
    callers.push_back(root);
  }
  for (uptr next = 0; next < callers.size(); next++) {
    const Function &caller = *callers[next];
    for (uptr i = caller.first_callee; i < caller.end_callee; i++) {
      Function *callee = callees_[i];
      if (callee->last_visit == visit_)
        continue;
      callee->last_visit = visit_;
      if (Read(callee) >= kDoubtful && !callee->has_bounds_checks)
        return true;
      callers.push_back(callee);
    }
  }
  return false;
}

}  // namespace __asan
