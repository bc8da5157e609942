//===-- asan_dispatch_text.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints a launch's shape and arguments in a report. Each argument gets a line,
// and so does each pointer inside a struct.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_dispatch_text.h"

#include "asan/report/asan_float_text.h"
#include "asan/report/asan_place_text.h"
#include "asan/report/asan_readable_names.h"

namespace __asan {

static s64 SignedValue(const KernelArgument &argument) {
  const uptr unused_bits = 8 * (sizeof(argument.bits) - argument.size);
  return static_cast<s64>(argument.bits << unused_bits) >> unused_bits;
}

// A value of unknown type is shown in decimal only if every integer type would
// agree on it, and it is too small to be a likely float or pair of numbers.
static bool IsPlainNumber(const KernelArgument &argument) {
  constexpr s64 kLargest = 1 << 23;
  return SignedValue(argument) >= 0 && SignedValue(argument) < kLargest;
}

bool AppendArgumentValue(const KernelArgument &argument,
                         InternalScopedString *text) {
  switch (argument.form) {
    case KernelArgument::kUncopied:
    case KernelArgument::kAggregate:
      return false;
    case KernelArgument::kPointer:
      text->AppendF("%p", reinterpret_cast<void *>(argument.bits));
      break;
    case KernelArgument::kUnsigned:
      text->AppendF("%llu", argument.bits);
      break;
    case KernelArgument::kBool:
      text->Append(argument.bits ? "true" : "false");
      break;
    case KernelArgument::kFloat:
      AppendFloat(argument.bits, argument.size, text);
      break;
    case KernelArgument::kBrainFloat:
      AppendFloat(argument.bits << 16, sizeof(float), text);
      break;
    case KernelArgument::kSigned:
      text->AppendF("%lld", SignedValue(argument));
      break;
    case KernelArgument::kBits:
      text->AppendF(IsPlainNumber(argument) ? "%llu" : "0x%llx", argument.bits);
      break;
  }
  return true;
}

// Says what the bits of a value of unknown type may mean.
static void AppendReadings(const KernelArgument &argument,
                           InternalScopedString *text) {
  text->AppendF(" (%lld as a signed integer", SignedValue(argument));
  if (argument.size >= sizeof(float)) {
    text->Append(", ");
    AppendFloat(argument.bits, argument.size, text);
    text->Append(argument.size == sizeof(float) ? " as a float"
                                                : " as a double");
  }
  text->Append(")");
}

static void AppendTarget(const ArgumentPointer &pointer,
                         InternalScopedString *text) {
  if (pointer.target == ArgumentPointer::kUnknown)
    return text->Append(pointer.value ? ", in no known region" : ", null");
  const Distance distance(pointer.beg, pointer.size, pointer.value);
  if (pointer.value == pointer.beg)
    text->Append(", the start of");
  else
    text->AppendF(", %zu bytes %s", distance.bytes, distance.relation);
  if (pointer.target == ArgumentPointer::kVariable)
    return text->AppendF(" global variable '%s' of size %zu",
                         ReadableName(pointer.variable), pointer.size);
  text->AppendF(
      " a %s%zu-byte region%s", pointer.is_freed ? "freed " : "", pointer.size,
      pointer.target == ArgumentPointer::kHostHeap ? " of the host's heap"
                                                   : "");
}

static void AppendArgument(const DispatchFacts &dispatch, uptr index,
                           InternalScopedString *text) {
  constexpr uptr kMostPointers = 8;
  const KernelArgument &argument = dispatch.arguments[index];
  if (argument.name)
    text->AppendF("    %s = ", argument.name);
  else
    text->AppendF("    argument %zu = ", index + 1);
  const bool has_value = AppendArgumentValue(argument, text);
  if (!has_value)
    text->AppendF("{%zu bytes}", argument.size);
  uptr count = 0;
  for (const ArgumentPointer &pointer : dispatch.pointers) {
    if (pointer.argument != index || count++ >= kMostPointers)
      continue;
    if (!has_value)
      text->AppendF("\n        at offset %zu: %p", pointer.offset,
                    reinterpret_cast<void *>(pointer.value));
    AppendTarget(pointer, text);
  }
  if (!count && argument.form == KernelArgument::kBits &&
      !IsPlainNumber(argument))
    AppendReadings(argument, text);
  if (count > kMostPointers)
    text->AppendF("\n        and %zu more pointers", count - kMostPointers);
  text->Append("\n");
}

void PrintDispatch(const DispatchFacts &dispatch, u64 number) {
  InternalScopedString text;
  if (number)
    text.AppendF("Launch %llu", number);
  else
    text.Append("The launch");
  text.AppendF(
      " has grid (%u,%u,%u), block (%u,%u,%u), %zu dynamic shared bytes and "
      "%s\n",
      dispatch.grid[0], dispatch.grid[1], dispatch.grid[2], dispatch.block[0],
      dispatch.block[1], dispatch.block[2], dispatch.dynamic_shared_bytes,
      !dispatch.knows_arguments    ? "unknown arguments."
      : dispatch.arguments.empty() ? "no arguments."
                                   : "these arguments:");
  for (uptr i = 0; i < dispatch.arguments.size(); i++)
    AppendArgument(dispatch, i, &text);
  Printf("%s\n", text.data());
}

}  // namespace __asan
