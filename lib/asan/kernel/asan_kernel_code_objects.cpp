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

#include "asan/asan_poisoning.h"
#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "asan/core/asan_table.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan_device/asan_bounds_layout.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"
#include "sanitizer_common/sanitizer_placement_new.h"

namespace __asan {

namespace {

struct Executable {
  uptr key;
  CodeObject *objects;
};

struct LoadedObject {
  uptr key;  // The address at which the code object begins.
  CodeObject *object;
};

// Counts the loaded kernels of one name.
struct Namesakes {
  static constexpr uptr kBuilds = static_cast<uptr>(KernelBuild::kPlain) + 1;

  uptr key;  // The hash of the name.
  u32 all, noting_writes, using_only_arguments, of_build[kBuilds];
};

}  // namespace

// These tables are locked in the order in which they are declared.
static RecordTable<Executable> executables;
static RecordTable<LoadedObject> loaded;
static RecordTable<Namesakes> kernel_names;
static u64 last_serial SANITIZER_GUARDED_BY(loaded);

static void Release(CodeObject *object) {
  if (atomic_fetch_sub(&object->references, 1, memory_order_acq_rel) > 1)
    return;
  object->~CodeObject();
  InternalFree(object);
}

CodeObjectRef::CodeObjectRef(uptr addr) {
  const TableLock lock(&loaded);
  const LoadedObject *below = loaded.Floor(addr);
  if (!below || !below->object->place.Contains(addr))
    return;
  object_ = below->object;
  atomic_fetch_add(&object_->references, 1, memory_order_relaxed);
}

CodeObjectRef::~CodeObjectRef() {
  if (object_)
    Release(object_);
}

static bool HasLowerDescriptor(const CodeObject::Kernel &a,
                               const CodeObject::Kernel &b) {
  return a.descriptor < b.descriptor;
}

const CodeObject::Kernel *CodeObject::FindKernel(uptr descriptor) const {
  Kernel wanted = {};
  wanted.descriptor = descriptor;
  const uptr i = InternalLowerBound(kernels, wanted, HasLowerDescriptor);
  return i < kernels.size() && kernels[i].descriptor == descriptor ? &kernels[i]
                                                                   : nullptr;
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
  // A code object without checks, such as a library's, may be large. It needs
  // no scan, so KernelBuilds gets an empty file instead.
  const CodeObjectFile nothing(ByteRange{});
  KernelBuilds builds(object->is_instrumented ? file : nothing);
  for (uptr i = 0; i < file.symbol_count(); i++) {
    CodeObjectKernel found;
    if (!file.GetKernel(i, &found))
      continue;
    CodeObject::Kernel kernel = {HashName(found.name, found.name_length),
                                 found.descriptor + object->place.load_bias,
                                 {},
                                 KernelBuild::kPlain,
                                 {},
                                 false};
    if (object->is_instrumented) {
      kernel.name = {found.name, found.name_length};
      kernel.build = builds.Of(found);
      kernel.traits = builds.TraitsOf(found);
    }
    object->kernels.push_back(kernel);
    if (!object->is_instrumented || !KernelsMayBeSuppressed())
      continue;
    InternalScopedString name;
    AppendBytes(&name, kernel.name);
    if (!IsKernelSuppressed(name.data()))
      continue;
    object->kernels.back().is_suppressed = true;
    object->suppressed_kernels.push_back(kernel.descriptor);
  }
  Sort(object->kernels.data(), object->kernels.size(), HasLowerDescriptor);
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
    PoisonGpuShadow(object.place.beg,
                    RoundUpTo(object.place.size, ASAN_SHADOW_GRANULARITY), 0);
}

void PoisonGlobals(const CodeObject &object) {
  if (!flags()->report_globals || !HasShadow(object.place))
    return;
  for (const CodeObjectGlobal &global : object.globals) {
    const uptr whole = RoundDownTo(global.size, ASAN_SHADOW_GRANULARITY);
    PoisonGpuShadow(global.beg + whole, global.size_with_redzone - whole,
                    kAsanGlobalRedzoneMagic);
    PoisonPartOfGranule(global.beg + whole, global.size - whole,
                        kAsanGlobalRedzoneMagic);
  }
}

static void CountNames(const CodeObject &object, int change) {
  const TableLock lock(&kernel_names);
  for (const CodeObject::Kernel &kernel : object.kernels) {
    Namesakes *namesakes = kernel_names.FindOrAdd(kernel.name_hash);
    namesakes->all += change;
    namesakes->noting_writes += kernel.traits.notes_writes ? change : 0;
    namesakes->using_only_arguments +=
        kernel.traits.uses_only_arguments ? change : 0;
    namesakes->of_build[static_cast<uptr>(kernel.build)] += change;
    if (!namesakes->all)
      kernel_names.Erase(namesakes);
  }
}

static void Enter(CodeObject *object) {
  const TableLock executables_lock(&executables), loaded_lock(&loaded);
  // Two threads that load into one executable may both try to register the same
  // code object.
  if (loaded.Find(object->place.beg))
    return Release(object);
  object->serial = ++last_serial;
  loaded.FindOrAdd(object->place.beg)->object = object;
  Executable *executable = executables.FindOrAdd(object->place.executable);
  object->next = executable->objects;
  executable->objects = object;
  CountNames(*object, 1);
}

void AddCodeObject(const CodeObjectPlace &place, ByteRange image,
                   const char *uri) {
  auto *object = new (InternalAlloc(sizeof(CodeObject))) CodeObject();
  object->place = place;
  atomic_store_relaxed(&object->references, 1);
  CodeObjectFile file(image);
  object->is_instrumented = file.IsInstrumented();
  if (object->is_instrumented) {
    object->image.resize(image.size);
    internal_memcpy(object->image.data(), image.data, image.size);
    file = CodeObjectFile({object->image.data(), image.size});
    object->uri.Append(uri);
    const auto locate = [&](uptr address, uptr size) {
      return address && place.Contains(address + place.load_bias, size)
                 ? address + place.load_bias
                 : 0;
    };
    object->control = locate(file.control_address(), sizeof(KernelControl));
    object->bounds_control =
        locate(file.bounds_control_address(), sizeof(BoundsControl));
    for (uptr mode = 0; mode < kSharedShadowModeCount; mode++)
      object->shared_shadow_pools[mode] =
          locate(file.pool_address(mode), sizeof(SharedShadowPool));
    object->written_map = locate(file.written_map_address(), sizeof(uptr));
    object->cannot_run_without_xnack = file.IsInstrumentedAndNeedsXnack();
    object->has_shadow_checks = file.HasShadowChecks();
    object->may_poison_unnoticed =
        object->has_shadow_checks && file.MayPoisonUnnoticed();
    ReadGlobals(file, object);
  }
  ReadKernels(file, object);
  ClearShadow(*object);
  VReport(1, "%s: amdgpu: loaded %s code object at %p: %zu kernel(s)\n",
          SanitizerToolName,
          object->is_instrumented ? "an instrumented" : "a plain",
          reinterpret_cast<void *>(place.beg), object->kernels.size());

  Enter(object);
}

void ListCodeObjects(HsaHandle executable,
                     InternalMmapVector<uptr> *addresses) {
  const TableLock lock(&executables);
  if (const Executable *record = executables.Find(executable))
    for (const CodeObject *object = record->objects; object;
         object = object->next)
      addresses->push_back(object->place.beg);
}

static void RemoveObjectsOf(Executable *executable, ForgetRange forget_sites) {
  const TableLock lock(&loaded);
  while (CodeObject *object = executable->objects) {
    executable->objects = object->next;
    const CodeObjectPlace &place = object->place;
    loaded.Erase(loaded.Find(place.beg));
    CountNames(*object, -1);
    ClearShadow(*object);
    if (object->bounds_control)
      RemoveGlobalsFromBounds(place.beg, place.size);
    if (object->control)
      forget_sites(place.beg, place.size);
    Release(object);
  }
}

void RemoveCodeObjects(HsaHandle executable, ForgetRange forget_sites) {
  const TableLock lock(&executables);
  if (Executable *record = executables.Find(executable)) {
    RemoveObjectsOf(record, forget_sites);
    executables.Erase(record);
  }
}

void RemoveAllCodeObjects(ForgetRange forget_sites) {
  const TableLock lock(&executables);
  executables.ForEach(
      [&](Executable *record) { RemoveObjectsOf(record, forget_sites); });
  executables.Clear();
}

static Namesakes KernelsNamed(const char *name) {
  const uptr hash = HashName(name, internal_strlen(name));
  const TableLock lock(&kernel_names);
  const Namesakes *namesakes = kernel_names.Find(hash);
  return namesakes ? *namesakes : Namesakes{};
}

KernelBuild HowKernelWasBuilt(const char *name) {
  const Namesakes namesakes = KernelsNamed(name);
  uptr worst = Namesakes::kBuilds - 1;
  while (worst && !namesakes.of_build[worst]) worst--;
  return static_cast<KernelBuild>(worst);
}

KernelTraits TraitsOfKernel(const char *name) {
  const Namesakes namesakes = KernelsNamed(name);
  const auto holds = [&](u32 count) { return count && count == namesakes.all; };
  return {holds(namesakes.noting_writes),
          holds(namesakes.using_only_arguments)};
}

const char *GetKernelName(uptr descriptor) {
  const CodeObjectRef object(descriptor);
  const CodeObject::Kernel *kernel = object && object->is_instrumented
                                         ? object->FindKernel(descriptor)
                                         : nullptr;
  if (!kernel)
    return nullptr;
  InternalScopedString name;
  AppendBytes(&name, kernel->name);
  return InternName(name.data());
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

bool FindKernelGlobals(uptr addr, Place *place) {
  const CodeObjectRef object(addr);
  if (!object)
    return false;
  constexpr uptr kNear = 64;
  const uptr next = NextGlobal(object, addr);
  for (uptr i = next ? next - 1 : 0; i <= next && i < object->globals.size();
       i++) {
    const CodeObjectGlobal &global = object->globals[i];
    if (addr + kNear <= global.beg ||
        addr >= global.beg + global.size_with_redzone)
      continue;
    place->kind = Place::kDeviceGlobal;
    place->globals[place->global_count++] = {global.beg,
                                             global.size,
                                             InternName(global.name),
                                             InternName(global.source),
                                             object->place.device,
                                             kInGlobalMemory};
  }
  return place->global_count;
}

bool FindKernelVariable(uptr description, uptr beg, uptr size, Place *place) {
  const CodeObjectRef object(description);
  if (!object)
    return false;
  const CodeObjectFile file({object->image.data(), object->image.size()});
  const uptr address = description - object->place.load_bias;
  const char *text = file.StringAtAddress(address);
  const char *source =
      text && *text ? file.StringAtAddress(address + internal_strlen(text) + 1)
                    : nullptr;
  if (!source)
    return false;
  // The description names the file of the access, which may only declare the
  // variable. Prefer the file that defines it.
  const uptr next = NextGlobal(object, beg);
  if (next && object->globals[next - 1].beg == beg)
    source = object->globals[next - 1].source;
  place->kind = Place::kDeviceGlobal;
  place->globals[place->global_count++] = {beg,
                                           size,
                                           InternName(text + 1),
                                           InternName(source),
                                           object->place.device,
                                           static_cast<VariableStorage>(*text)};
  return true;
}

}  // namespace __asan
