//===-- sanitizer_frame_rule.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds how to unwind one frame of x86-64 code. It interprets DWARF's call
// frame instructions, as far as they concern the canonical frame address (CFA),
// rbp and the return address.
//
//===----------------------------------------------------------------------===//
#include "sanitizer_common/sanitizer_frame_rule.h"

#include "sanitizer_common/sanitizer_common.h"

namespace {
struct UnwindBases {
  void *text, *data, *function;
};
}  // namespace

// Both libgcc and LLVM's libunwind have it.
extern "C" const void *_Unwind_Find_FDE(void *pc, UnwindBases *bases);

namespace __sanitizer {
namespace {

constexpr u64 kRbp = 6, kRsp = 7, kReturnAddress = 16;

// The first three keep an operand in their low six bits.
enum Instruction : u8 {
  kAdvance = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
  kNop = 0x00,
  kAdvance1 = 0x02,
  kAdvance2 = 0x03,
  kAdvance4 = 0x04,
  kUndefined = 0x07,
  kRememberState = 0x0a,
  kRestoreState = 0x0b,
  kDefineCfa = 0x0c,
  kDefineCfaRegister = 0x0d,
  kDefineCfaOffset = 0x0e,
  kDefineCfaExpression = 0x0f,
  kExpression = 0x10,
  kArgumentsSize = 0x2e,
};

enum Operation : u8 { kDereference = 0x06, kRbpPlus = 0x70 + kRbp };

// Reads a common information entry (CIE) or a frame description entry (FDE).
class Entry {
 public:
  explicit Entry(const u8 *start) : next_(start) {
    const u32 length = Fixed<u32>();
    end_ = next_ + length;
  }

  const u8 *position() const { return next_; }
  bool AtEnd() const { return next_ >= end_; }
  void Skip(uptr bytes) { next_ += bytes; }

  template <class T>
  T Fixed() {
    T value;
    internal_memcpy(&value, next_, sizeof(value));
    next_ += sizeof(value);
    return value;
  }
  u8 Byte() { return *next_++; }
  u64 Unsigned() { return Leb128(/*is_signed=*/false); }
  s64 Signed() { return Leb128(/*is_signed=*/true); }

  // Returns false for an encoding that we do not know.
  bool SkipPointer(u8 encoding) {
    static constexpr u8 kSizes[8] = {sizeof(uptr), 0, 2, 4, 8};
    Skip(kSizes[encoding % 8]);
    return kSizes[encoding % 8];
  }

 private:
  u64 Leb128(bool is_signed) {
    u64 value = 0;
    for (uptr shift = 0; shift < 64;) {
      const u8 byte = Byte();
      value |= static_cast<u64>(byte & 0x7f) << shift;
      shift += 7;
      if (byte & 0x80)
        continue;
      const bool is_negative = is_signed && (byte & 0x40) && shift < 64;
      return is_negative ? value | ~u64{0} << shift : value;
    }
    return value;
  }

  const u8 *next_, *end_;
};

class Interpreter {
 public:
  // `target` is the offset of an instruction in the FDE's function.
  explicit Interpreter(uptr target) : target_(target) {}

  FrameRule RuleOf(Entry fde) {
    const u8 *link = fde.position();
    Entry cie(link - fde.Fixed<u32>());
    if (!ReadHead(&cie) || !fde.SkipPointer(pointer_encoding_))
      return {};
    fde.SkipPointer(pointer_encoding_);
    fde.Skip(fde.Unsigned());
    if (!Run(cie) || !Run(fde))
      return {};
    if (row_.is_outermost)
      return {FrameRule::kOutermost, 0, 0};
    if (row_.is_rbp_at_rbp != (row_.rule.kind == FrameRule::kRealigned))
      return {};
    return row_.rule;
  }

 private:
  struct Row {
    FrameRule rule;
    bool is_rbp_at_rbp, is_outermost;
  };

  // Compilers for x86-64 always count code in bytes and data in words.
  bool ReadHead(Entry *cie) {
    cie->Skip(sizeof(u32));
    const u8 version = cie->Byte();
    const char *letters = reinterpret_cast<const char *>(cie->position());
    cie->Skip(internal_strlen(letters) + 1);
    if (version != 1 || *letters != 'z' || cie->Unsigned() != 1 ||
        cie->Signed() != -s64{sizeof(uptr)} || cie->Byte() != kReturnAddress)
      return false;
    cie->Unsigned();
    while (*++letters) {
      if (*letters == 'R')
        pointer_encoding_ = cie->Byte();
      else if (*letters == 'L')
        cie->Byte();
      else if (*letters != 'P' || !cie->SkipPointer(cie->Byte()))
        return false;
    }
    return true;
  }

  bool Run(Entry entry) {
    while (!entry.AtEnd() && location_ <= target_)
      if (!Step(&entry))
        return false;
    return true;
  }

  bool SetSlot(u64 reg, u64 words) {
    if (reg == kRbp) {
      row_.rule.rbp_offset = words * sizeof(uptr);
      row_.is_rbp_at_rbp = false;
    }
    return reg != kRsp && (reg != kReturnAddress || words == 1);
  }

  // A prologue may base the CFA on another register for a moment, so an
  // unsupported register does not end the interpretation.
  void SetCfaRegister(u64 reg) {
    row_.rule.kind = reg == kRsp   ? FrameRule::kFromRsp
                     : reg == kRbp ? FrameRule::kFromRbp
                                   : FrameRule::kUnsupported;
  }

  // GCC writes these two expressions for a function that realigns its stack.
  bool SetCfaExpression(Entry *entry) {
    const uptr length = entry->Unsigned();
    const u8 *end = entry->position() + length;
    row_.rule.kind = FrameRule::kRealigned;
    if (entry->Byte() != kRbpPlus)
      return false;
    row_.rule.cfa_offset = -entry->Signed();
    return entry->Byte() == kDereference && entry->position() == end;
  }

  bool SetExpression(Entry *entry) {
    const u64 reg = entry->Unsigned();
    const uptr length = entry->Unsigned();
    const u8 *expression = entry->position();
    entry->Skip(length);
    if (reg != kRbp)
      return reg != kRsp && reg != kReturnAddress;
    row_.is_rbp_at_rbp = true;
    return length == 2 && expression[0] == kRbpPlus && !expression[1];
  }

  bool Step(Entry *entry) {
    const u8 byte = entry->Byte();
    const u8 operand = byte & 0x3f;
    switch (byte < kAdvance ? byte : byte - operand) {
      case kNop:
        return true;
      case kAdvance:
        location_ += operand;
        return true;
      case kAdvance1:
        location_ += entry->Byte();
        return true;
      case kAdvance2:
        location_ += entry->Fixed<u16>();
        return true;
      case kAdvance4:
        location_ += entry->Fixed<u32>();
        return true;
      case kOffset:
        return SetSlot(operand, entry->Unsigned());
      case kRestore:
        return SetSlot(operand, 0);
      case kUndefined:
        row_.is_outermost = entry->Unsigned() == kReturnAddress;
        return row_.is_outermost;
      case kRememberState:
        if (remembered_count_ == ARRAY_SIZE(remembered_))
          return false;
        remembered_[remembered_count_++] = row_;
        return true;
      case kRestoreState:
        if (!remembered_count_)
          return false;
        row_ = remembered_[--remembered_count_];
        return true;
      case kDefineCfa:
        SetCfaRegister(entry->Unsigned());
        row_.rule.cfa_offset = entry->Unsigned();
        return true;
      case kDefineCfaRegister:
        SetCfaRegister(entry->Unsigned());
        return true;
      case kDefineCfaOffset:
        row_.rule.cfa_offset = entry->Unsigned();
        return true;
      case kDefineCfaExpression:
        return SetCfaExpression(entry);
      case kExpression:
        return SetExpression(entry);
      case kArgumentsSize:
        entry->Unsigned();
        return true;
      default:
        return false;
    }
  }

  const uptr target_;
  uptr location_ = 0;
  u8 pointer_encoding_ = 0;
  Row row_ = {};
  Row remembered_[4];
  uptr remembered_count_ = 0;
};

}  // namespace

FrameRule FindFrameRule(uptr return_address) {
  // After a call that never returns, the address may be in the next function.
  const uptr call = return_address - 1;
  UnwindBases bases;
  const void *fde = _Unwind_Find_FDE(reinterpret_cast<void *>(call), &bases);
  if (!fde)
    return {FrameRule::kNoTable, 0, 0};
  return Interpreter(call - reinterpret_cast<uptr>(bases.function))
      .RuleOf(Entry(static_cast<const u8 *>(fde)));
}

}  // namespace __sanitizer
