//===-- asan_hsa_pointer_answers.cpp --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Caches ROCr's answers to hsa_amd_pointer_info. Most answers differ only in
// address and size, so the other fields are stored once, as a "form", and a
// block's record holds the number of its form.
//
//===----------------------------------------------------------------------===//

#include "asan/hsa/asan_hsa_pointer_answers.h"

#include "asan/core/asan_block_states.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {
// In a form, host_base only tells whether there is one, and size_in_bytes
// whether the runtime has rounded it up to pages.
union Form {
  HsaPointerInfo info;
  char bytes[64];  // The longest struct of any version.
};
}  // namespace

static constexpr uptr kMostForms = 255;

// A form does not change once a block has its number, which counts from 1.
static Form forms[kMostForms];
static TableMutex forms_mutex;
static uptr form_count SANITIZER_GUARDED_BY(forms_mutex);

// User data, grants and exports can change the answer.
static bool HasFixedAnswer(const DeviceBlock &block) {
  return !(block.flags & (DeviceBlock::kAltered | DeviceBlock::kExported));
}

// Returns the form's number, and adds the form if it is new. Returns 0 if the
// table is full.
static u8 NumberOf(const Form &form) {
  const TableLock lock(&forms_mutex);
  for (uptr i = 0; i < form_count; i++)
    if (!internal_memcmp(forms[i].bytes, form.bytes, sizeof(form)))
      return i + 1;
  if (form_count == kMostForms)
    return 0;
  forms[form_count] = form;
  return ++form_count;
}

void RememberAnswer(const DeviceBlock &block, const HsaPointerInfo &answer) {
  const bool is_rounded =
      answer.size_in_bytes != block.size + block.MemoryPadding();
  if (block.tool_answer || !HasFixedAnswer(block) ||
      answer.size > sizeof(Form) || answer.agent_base != block.MemoryBeg() ||
      (answer.host_base && answer.host_base != block.MemoryBeg()) ||
      (is_rounded && answer.size_in_bytes != block.MemorySize()))
    return;
  Form form;
  internal_memset(form.bytes, 0, sizeof(form));
  internal_memcpy(form.bytes, &answer, answer.size);
  form.info.agent_base = 0;
  form.info.host_base = answer.host_base != 0;
  form.info.size_in_bytes = is_rounded;
  SetBlockAnswer(block, NumberOf(form));
}

bool RepeatAnswer(const DeviceBlock &block, HsaPointerInfo *answer) {
  if (!block.tool_answer || !HasFixedAnswer(block))
    return false;
  const Form &form = forms[block.tool_answer - 1];
  if (answer->size != form.info.size)
    return false;
  internal_memcpy(answer, form.bytes, form.info.size);
  answer->agent_base = block.MemoryBeg();
  answer->host_base = form.info.host_base ? block.MemoryBeg() : 0;
  answer->size_in_bytes = form.info.size_in_bytes
                              ? block.MemorySize()
                              : block.size + block.MemoryPadding();
  return true;
}

}  // namespace __asan
