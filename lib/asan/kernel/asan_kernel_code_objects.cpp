//===-- asan_kernel_code_objects.cpp --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the list of loaded code objects, and the shadow of their globals.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_code_objects.h"

#include "asan/asan_descriptions.h"
#include "asan/asan_device_rtl.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/core/asan_kernel_suppressions.h"
#include "asan/asan_poisoning.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"
#include "sanitizer_common/sanitizer_hash.h"
#include "sanitizer_common/sanitizer_placement_new.h"

namespace __asan {

// Guarded by device_tables_mutex.
static CodeObject *code_objects;
static u64 last_serial;

static void Release(CodeObject *object) {
  if (atomic_fetch_sub(&object->references, 1, memory_order_acq_rel) > 1)
    return;
  object->~CodeObject();
  InternalFree(object);
}

CodeObjectRef::CodeObjectRef(uptr addr) {
  SpinMutexLock lock(&device_tables_mutex);
  object_ = code_objects;
  while (object_ && !object_->place.Contains(addr)) object_ = object_->next;
  if (object_)
    atomic_fetch_add(&object_->references, 1, memory_order_relaxed);
}

CodeObjectRef::~CodeObjectRef() {
  if (object_)
    Release(object_);
}

static u64 HashName(const char *name, uptr length) {
  MurMur2Hash64Builder hash(length);
  for (uptr i = 0; i < length; i++) hash.add(name[i]);
  return hash.get();
}

static bool HasLowerHash(const CodeObject::Kernel &a,
                         const CodeObject::Kernel &b) {
  return a.name_hash < b.name_hash;
}

static bool HasLowerAddress(const CodeObjectGlobal &a,
                            const CodeObjectGlobal &b) {
  return a.beg < b.beg;
}

static void AppendBytes(InternalScopedString *text, ByteRange bytes) {
  InternalMmapVector<char> terminated(bytes.size + 1);
  internal_memcpy(terminated.data(), bytes.data, bytes.size);
  text->Append(terminated.data());
}

static void ReadKernels(const CodeObjectFile &file, CodeObject *object) {
  for (uptr i = 0; i < file.symbol_count(); i++) {
    CodeObjectKernel found;
    if (!file.GetKernel(i, &found))
      continue;
    CodeObject::Kernel kernel = {HashName(found.name, found.name_length),
                                 found.descriptor + object->place.load_bias,
                                 {}};
    if (object->is_instrumented)
      kernel.name = {found.name, found.name_length};
    object->kernels.push_back(kernel);
    if (!object->is_instrumented || !HaveKernelSuppressions())
      continue;
    InternalScopedString name;
    AppendBytes(&name, kernel.name);
    if (IsKernelSuppressed(name.data()))
      object->suppressed_kernels.push_back(kernel.descriptor);
  }
  Sort(object->kernels.data(), object->kernels.size(), HasLowerHash);
}

static void ReadGlobals(const CodeObjectFile &file, CodeObject *object) {
  InternalMmapVector<CodeObjectGlobal> globals(file.global_count());
  const uptr count = file.ReadGlobals(globals.data());
  for (uptr i = 0; i < count; i++) {
    globals[i].beg += object->place.load_bias;
    if (object->place.Contains(globals[i].beg, globals[i].size_with_redzone))
      object->globals.push_back(globals[i]);
  }
  Sort(object->globals.data(), object->globals.size(), HasLowerAddress);
  if (object->globals.size() < globals.size())
    Report(
        "WARNING: %s: the code object %s describes %zu of its globals wrongly; "
        "they are not checked\n",
        SanitizerToolName, object->uri.data(),
        globals.size() - object->globals.size());
}

static bool HasShadow(const CodeObjectPlace &place) {
  return place.size && AddrIsAlignedByGranularity(place.beg) &&
         AddrIsAlignedByGranularity(place.load_bias) &&
         AddrIsInMem(place.beg) && AddrIsInMem(place.beg + place.size - 1);
}

static void ClearShadow(const CodeObject &object) {
  if (object.is_instrumented && HasShadow(object.place))
    PoisonShadow(object.place.beg,
                 RoundUpTo(object.place.size, ASAN_SHADOW_GRANULARITY), 0);
}

void PoisonGlobals(const CodeObject &object) {
  if (!flags()->report_globals || !HasShadow(object.place))
    return;
  for (const CodeObjectGlobal &global : object.globals) {
    const uptr whole = RoundDownTo(global.size, ASAN_SHADOW_GRANULARITY);
    PoisonShadow(global.beg + whole, global.size_with_redzone - whole,
                 kAsanGlobalRedzoneMagic);
    PoisonShadowPartialRightRedzone(global.beg + whole, global.size - whole,
                                    ASAN_SHADOW_GRANULARITY,
                                    kAsanGlobalRedzoneMagic);
  }
}

void AddCodeObject(const CodeObjectPlace &place, ByteRange image,
                   const char *uri) {
  auto *object = new (InternalAlloc(sizeof(CodeObject))) CodeObject();
  object->place = place;
  atomic_store_relaxed(&object->references, 1);
  CodeObjectFile file(image);
  object->is_instrumented = file.IsInstrumented();
  object->requires_xnack = file.RequiresXnack();
  if (object->is_instrumented) {
    object->image.resize(image.size);
    internal_memcpy(object->image.data(), image.data, image.size);
    file = CodeObjectFile({object->image.data(), image.size});
    object->uri.Append(uri);
    const uptr control = file.control_address() + place.load_bias;
    if (file.control_address() &&
        place.Contains(control, sizeof(KernelControl)))
      object->control = control;
    ReadGlobals(file, object);
  }
  ReadKernels(file, object);
  ClearShadow(*object);
  VReport(1, "%s: amdgpu: loaded %s code object at %p: %zu kernel(s)\n",
          SanitizerToolName,
          object->is_instrumented ? "an instrumented" : "a plain",
          reinterpret_cast<void *>(place.beg), object->kernels.size());

  SpinMutexLock lock(&device_tables_mutex);
  object->serial = ++last_serial;
  object->next = code_objects;
  code_objects = object;
}

void ListCodeObjects(HsaHandle executable,
                     InternalMmapVector<uptr> *addresses) {
  SpinMutexLock lock(&device_tables_mutex);
  for (const CodeObject *object = code_objects; object; object = object->next)
    if (object->place.executable == executable)
      addresses->push_back(object->place.beg);
}

template <class Predicate>
static void RemoveIf(Predicate goes) {
  SpinMutexLock lock(&device_tables_mutex);
  for (CodeObject **link = &code_objects; CodeObject *object = *link;) {
    if (!goes(*object)) {
      link = &object->next;
      continue;
    }
    *link = object->next;
    ClearShadow(*object);
    if (object->control)
      ForgetErrorSites(object->place.beg, object->place.size);
    Release(object);
  }
}

void RemoveCodeObjects(HsaHandle executable) {
  RemoveIf([&](const CodeObject &object) {
    return object.place.executable == executable;
  });
}

void RemoveAllCodeObjects() {
  RemoveIf([](const CodeObject &) { return true; });
}

KernelBuild HowKernelWasBuilt(const char *name) {
  const CodeObject::Kernel wanted = {
      HashName(name, internal_strlen(name)), 0, {}};
  KernelBuild build = KernelBuild::kUnknown;
  SpinMutexLock lock(&device_tables_mutex);
  for (const CodeObject *object = code_objects; object; object = object->next) {
    const uptr i = InternalLowerBound(object->kernels, wanted, HasLowerHash);
    if (i == object->kernels.size() ||
        object->kernels[i].name_hash != wanted.name_hash)
      continue;
    if (!object->is_instrumented)
      return object->requires_xnack ? KernelBuild::kPlain
                                    : KernelBuild::kPlainWithoutXnack;
    build = KernelBuild::kInstrumented;
  }
  return build;
}

bool GetKernelName(uptr descriptor, InternalScopedString *name) {
  const CodeObjectRef object(descriptor);
  if (!object || !object->is_instrumented)
    return false;
  for (const CodeObject::Kernel &kernel : object->kernels) {
    if (kernel.descriptor == descriptor) {
      AppendBytes(name, kernel.name);
      return true;
    }
  }
  return false;
}

// The index of the first global that begins after `addr`.
static uptr NextGlobal(const CodeObjectRef &object, uptr addr) {
  return InternalLowerBound(object->globals,
                            CodeObjectGlobal{addr + 1, 0, 0, nullptr, nullptr},
                            HasLowerAddress);
}

uptr UnpaddedSizeOfGlobal(uptr addr, uptr size) {
  const CodeObjectRef object(addr);
  const uptr next = object ? NextGlobal(object, addr) : 0;
  if (!next)
    return size;
  const CodeObjectGlobal &global = object->globals[next - 1];
  return global.beg == addr && global.size_with_redzone == size ? global.size
                                                                : size;
}

static void DescribeGlobal(const CodeObjectGlobal &global, uptr addr,
                           DeviceId device) {
  const uptr end = global.beg + global.size;
  const char *relation = addr < global.beg ? "before"
                         : addr < end      ? "inside of"
                                           : "after";
  const uptr distance = addr < global.beg ? global.beg - addr
                        : addr < end      ? addr - global.beg
                                          : addr - end;
  Decorator d;
  Printf(
      "%s%p is located %zu bytes %s global variable '%s' defined in '%s' (%p) "
      "of size %zu on amdgpu device %d\n%s",
      d.Location(), reinterpret_cast<void *>(addr), distance, relation,
      DemangleKernelName(global.name),
      StripPathPrefix(global.source, common_flags()->strip_path_prefix),
      reinterpret_cast<void *>(global.beg), global.size, device, d.Default());
}

bool DescribeAddressIfKernelGlobal(uptr addr) {
  const CodeObjectRef object(addr);
  if (!object)
    return false;
  // A redzone belongs to the global before it, but also guards the next.
  constexpr uptr kNear = 64;
  const uptr next = NextGlobal(object, addr);
  bool described = false;
  for (uptr i = next ? next - 1 : 0; i <= next && i < object->globals.size();
       i++) {
    const CodeObjectGlobal &global = object->globals[i];
    if (addr + kNear <= global.beg ||
        addr >= global.beg + global.size_with_redzone)
      continue;
    DescribeGlobal(global, addr, object->place.device);
    described = true;
  }
  if (described)
    Printf("\n");
  return described;
}

}  // namespace __asan
