//===-- asan_kernel_arguments.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decodes a launch's shape and arguments for a report. The code object's
// metadata tells where each argument lies. Its type comes from the kernel's
// mangled name, and its name from the debug information.
//
//===----------------------------------------------------------------------===//
#include "asan/kernel/asan_kernel_arguments.h"

#include "asan/asan_allocator.h"
#include "asan/asan_mapping.h"
#include "asan/core/asan_pieces.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_managed_variables.h"
#include "asan/kernel/asan_kernel_metadata.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan/kernel/asan_kernel_symbolizer.h"

namespace __asan {

namespace {
struct SignatureSearch {
  ByteRange name;
  KernelSignature signature;
  bool is_found;
};
}  // namespace

static void TakeIfWanted(ByteRange name, const KernelSignature &signature,
                         void *context) {
  auto *search = static_cast<SignatureSearch *>(context);
  if (name.size != search->name.size ||
      internal_memcmp(name.data, search->name.data, name.size))
    return;
  internal_memcpy(&search->signature, &signature, sizeof(signature));
  search->is_found = true;
}

// Sets the arguments' types from a demangled name such as "void f<int>(int*,
// pair<int, int>)", by reading it backwards from the end.
static void AddTypes(const char *function, DispatchFacts *facts) {
  InternalMmapVector<const char *> types;
  const char *end = function + internal_strlen(function);
  if (end == function || end[-1] != ')')
    return;
  end--;
  sptr depth = 0, angle_depth = 0;
  for (const char *at = end; depth >= 0 && at-- != function;) {
    depth += !!internal_strchr(")]}", *at) - !!internal_strchr("([{", *at);
    // Inside parentheses, these may be comparisons.
    if (!depth)
      angle_depth += (*at == '>') - (*at == '<');
    if (depth > 0 || (!depth && (angle_depth || *at != ',')))
      continue;
    const char *type = at + 1 + (at[1] == ' ');
    InternalScopedString copy;
    copy.AppendF("%.*s", static_cast<int>(end - type), type);
    types.push_back(InternName(copy.data()));
    end = at;
  }
  if (types.size() != facts->arguments.size())
    return;
  for (KernelArgument &argument : facts->arguments) {
    argument.type = types.back();
    types.pop_back();
  }
}

// Sets the arguments' names. The symbolizer may list static and shared
// variables before the parameters, and does not say which is which. So this
// picks the consecutive variables that have the arguments' sizes and are
// declared earliest. A wrong name would be worse than none, so a tie gives no
// names.
static void AddNames(const CodeObject &object, uptr entry,
                     DispatchFacts *facts) {
  InternalMmapVector<FunctionVariable> variables;
  ListVariablesOfFunction(object, entry, &variables);
  const uptr count = facts->arguments.size();
  const FunctionVariable *parameters = nullptr;
  uptr last_line = ~uptr{0};
  for (uptr start = 0; start + count <= variables.size(); start++) {
    const FunctionVariable *run = &variables[start];
    uptr fitting = 0;
    while (fitting < count &&
           run[fitting].size == facts->arguments[fitting].size)
      fitting++;
    uptr line = 0;
    for (uptr i = 0; i < fitting; i++) line = Max(line, run[i].line);
    if (fitting < count || line > last_line)
      continue;
    parameters = line < last_line ? run : nullptr;
    last_line = line;
  }
  for (uptr i = 0; parameters && i < count; i++)
    facts->arguments[i].name = parameters[i].name;
}

static KernelArgument::Form FormOfValue(const KernelArgument &argument) {
  if (argument.size > sizeof(u64) || !IsPowerOfTwo(argument.size))
    return KernelArgument::kAggregate;
  static constexpr struct {
    const char *type;
    KernelArgument::Form form;
  } kForms[] = {
      {"float", KernelArgument::kFloat},
      {"double", KernelArgument::kFloat},
      {"_Float16", KernelArgument::kFloat},
      {"__half", KernelArgument::kFloat},
      {"std::bfloat16_t", KernelArgument::kBrainFloat},
      {"__hip_bfloat16", KernelArgument::kBrainFloat},
      {"hip_bfloat16", KernelArgument::kBrainFloat},
      {"bool", KernelArgument::kBool},
      {"char", KernelArgument::kSigned},
      {"signed char", KernelArgument::kSigned},
      {"short", KernelArgument::kSigned},
      {"int", KernelArgument::kSigned},
      {"long", KernelArgument::kSigned},
      {"long long", KernelArgument::kSigned},
      {"unsigned char", KernelArgument::kUnsigned},
      {"unsigned short", KernelArgument::kUnsigned},
      {"unsigned int", KernelArgument::kUnsigned},
      {"unsigned long", KernelArgument::kUnsigned},
      {"unsigned long long", KernelArgument::kUnsigned},
  };
  for (const auto &known : kForms)
    if (argument.type && !internal_strcmp(argument.type, known.type))
      return known.form;
  return KernelArgument::kBits;
}

// Returns whether the pointer has a target in GPU memory.
static bool FindGpuTarget(ArgumentPointer *pointer) {
  DeviceBlock block;
  Place place = {};
  if (FindKernelGlobals(pointer->value, &place) ||
      FindManagedVariable(pointer->value, &place)) {
    const DeviceGlobal &last = place.globals[place.global_count - 1];
    const DeviceGlobal &global =
        pointer->value < last.beg ? place.globals[0] : last;
    pointer->target = ArgumentPointer::kVariable;
    pointer->beg = global.beg;
    pointer->size = global.size;
    pointer->variable = global.name;
  } else if (FindPieceOrBlock(pointer->value, &block)) {
    pointer->target = ArgumentPointer::kBlock;
    pointer->beg = block.beg;
    pointer->size = block.size;
    pointer->is_freed = block.IsFreed();
  }
  return pointer->target != ArgumentPointer::kUnknown;
}

static void FindHostTarget(ArgumentPointer *pointer) {
  if (!pointer->value || !AddrIsInMem(pointer->value))
    return;
  const AsanChunkView chunk = FindHeapChunkByAddress(pointer->value);
  if (!chunk.IsValid() || pointer->value - chunk.Beg() > chunk.UsedSize())
    return;
  pointer->target = ArgumentPointer::kHostHeap;
  pointer->beg = chunk.Beg();
  pointer->size = chunk.UsedSize();
  pointer->is_freed = chunk.IsQuarantined();
}

// Records the pointers in one argument. If the argument is not itself a
// pointer, each word in it that points to GPU memory is taken for one.
static void AddPointers(uptr index, ByteRange bytes, DispatchFacts *facts) {
  const KernelArgument::Form form = facts->arguments[index].form;
  const bool is_pointer = form == KernelArgument::kPointer;
  ArgumentPointer pointer = {};
  for (uptr offset = 0; bytes.Read(offset, &pointer.value);
       offset += sizeof(uptr), pointer = {}) {
    pointer.argument = index;
    pointer.offset = offset;
    const bool has_target = FindGpuTarget(&pointer);
    if (is_pointer && !has_target)
      FindHostTarget(&pointer);
    if (is_pointer || has_target)
      facts->pointers.push_back(pointer);
  }
}

static void AddValues(const KernelSignature &signature, ByteRange all,
                      DispatchFacts *facts) {
  for (uptr i = 0; i < facts->arguments.size(); i++) {
    KernelArgument &argument = facts->arguments[i];
    const uptr offset = Min<uptr>(signature.offsets[i], all.size);
    const ByteRange bytes =
        all.Part(offset, Min(argument.size, all.size - offset));
    argument.form = signature.is_pointer[i] ? KernelArgument::kPointer
                                            : FormOfValue(argument);
    if (argument.form != KernelArgument::kAggregate) {
      if (bytes.size == argument.size && bytes.size <= sizeof(argument.bits))
        internal_memcpy(&argument.bits, bytes.data, bytes.size);
      else
        argument.form = KernelArgument::kUncopied;
    }
    AddPointers(i, bytes, facts);
  }
}

bool ReadDispatch(uptr descriptor, const DispatchCopy &copy,
                  DispatchFacts *facts) {
  HsaDispatchPacket packet = {};
  internal_memcpy(&packet, copy.packet, sizeof(copy.packet));
  const CodeObjectRef object(descriptor);
  const CodeObject::Kernel *kernel = object && object->is_instrumented
                                         ? object->FindKernel(descriptor)
                                         : nullptr;
  if (!kernel || !packet.group_size[0] || !packet.group_size[1] ||
      !packet.group_size[2])
    return false;
  for (uptr axis = 0; axis < 3; axis++) {
    facts->block[axis] = packet.group_size[axis];
    facts->grid[axis] =
        (u64{packet.grid_size[axis]} + packet.group_size[axis] - 1) /
        packet.group_size[axis];
  }
  const CodeObjectFile file({object->image.data(), object->image.size()});
  const ByteRange fields =
      file.BytesAtAddress(descriptor - object->place.load_bias);
  u32 static_bytes = 0;
  s64 entry = 0;
  fields.Read(kSharedBytesInDescriptor, &static_bytes);
  fields.Read(kEntryInDescriptor, &entry);
  facts->dynamic_shared_bytes =
      packet.group_bytes - Min(packet.group_bytes, static_bytes);

  SignatureSearch search = {kernel->name, {}, false};
  ForEachKernelSignature(file, TakeIfWanted, &search);
  facts->knows_arguments = search.is_found;
  const KernelSignature &signature = search.signature;
  for (uptr i = 0; i < Min(signature.count, KernelSignature::kCapacity); i++)
    facts->arguments.push_back(
        {nullptr, nullptr, signature.sizes[i], KernelArgument::kUncopied, 0});
  if (facts->arguments.empty())
    return true;
  if (const char *name = GetKernelName(descriptor))
    AddTypes(ReadableName(name), facts);
  AddNames(*object, descriptor + entry, facts);
  AddValues(signature,
            {reinterpret_cast<const char *>(copy.arguments),
             Min<uptr>(copy.argument_bytes, sizeof(copy.arguments))},
            facts);
  return true;
}

// The packet and the arguments may each be in VRAM that the CPU cannot reach.
bool CopyStoppedDispatch(const NotedAccess &access, DispatchCopy *copy) {
  const auto *packet = reinterpret_cast<HsaDispatchPacket *>(access.packet);
  if (!IsAccessibleMemoryRange(access.packet, sizeof(*packet)) ||
      packet->kernel_object != access.kernel_descriptor)
    return false;
  internal_memcpy(copy->packet, packet, sizeof(copy->packet));
  const uptr arguments = reinterpret_cast<uptr>(packet->arguments);
  uptr size = sizeof(copy->arguments);
  if (!IsAccessibleMemoryRange(arguments, size))
    size = Min(size, RoundUpTo(arguments + 1, GetPageSizeCached()) - arguments);
  copy->argument_bytes = IsAccessibleMemoryRange(arguments, size) ? size : 0;
  internal_memcpy(copy->arguments, reinterpret_cast<void *>(arguments),
                  copy->argument_bytes);
  return true;
}

}  // namespace __asan
