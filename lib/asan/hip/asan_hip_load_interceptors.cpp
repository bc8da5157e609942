//===-- asan_hip_load_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls that load device code. Unlike HSA's, they also
// see code that cannot run on the GPU.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_kernel_pointers.h"
#include "asan/hip/asan_hip_kernels.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_compression.h"
#include "asan/kernel/asan_kernel_elf.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_managed_variables.h"
#include "sanitizer_common/sanitizer_file.h"
#include "sanitizer_common/sanitizer_posix.h"
#include "sanitizer_common/sanitizer_procmaps.h"

using namespace __asan;

static void NoteEmbeddedBundle(const char *bundle) {
  const uptr beg = reinterpret_cast<uptr>(bundle);
  ElfModule owner;
  if (!ElfModule::FindIf([&](const ElfModule &module) {
        owner = module;
        return module.Contains(beg);
      }))
    return;
  const ByteRange bytes = {bundle, owner.end() - beg};
  // ROCm's own libraries have gigabytes of compressed kernels. Only those of a
  // module that was built with ASan are worth unpacking.
  const bool has_asan =
      owner.Imports("__asan_init") || owner.FindExport("__asan_init");
  NoteDeviceCode(
      has_asan ? DecompressAndSummarize(bytes) : SummarizeDeviceCode(bytes),
      owner.path()[0] ? owner.path() : GetProcessName());
}

HIP_INTERCEPTOR_RETURNING(void *, __hipRegisterFatBinary, const void *data) {
  struct Wrapper {
    u32 magic, version;
    const char *bundle;
  };
  constexpr u32 kHipMagic = 0x48495046;
  HIP_INTERCEPTOR_ENTER(__hipRegisterFatBinary, data);
  const auto *wrapper = static_cast<const Wrapper *>(data);
  if (wrapper && wrapper->magic == kHipMagic)
    NoteEmbeddedBundle(wrapper->bundle);
  return REAL_HIP(__hipRegisterFatBinary)(data);
}

HIP_INTERCEPTOR_RETURNING(void, __hipRegisterManagedVar, void *module,
                          void **holder, void *contents, const char *name,
                          uptr size, u32 alignment) {
  HIP_INTERCEPTOR_ENTER(__hipRegisterManagedVar, module, holder, contents, name,
                        size, alignment);
  // Kernels can reach a managed variable without getting it as an argument.
  NoteHiddenFlag();
  REAL_HIP(__hipRegisterManagedVar)(module, holder, contents, name, size,
                                    alignment);
  RegisterManagedVariable(module, holder, name, size);
}

HIP_INTERCEPTOR_RETURNING(void, __hipRegisterFunction, void *modules,
                          const void *stub, char *function, const char *name,
                          u32 thread_limit, void *thread, void *group,
                          void *block, void *grid, int *wave_size) {
  HIP_INTERCEPTOR_ENTER(__hipRegisterFunction, modules, stub, function, name,
                        thread_limit, thread, group, block, grid, wave_size);
  AddHostStub(modules, stub, name);
  REAL_HIP(__hipRegisterFunction)(modules, stub, function, name, thread_limit,
                                  thread, group, block, grid, wave_size);
}

HIP_INTERCEPTOR_RETURNING(void, __hipUnregisterFatBinary, void *modules) {
  HIP_INTERCEPTOR_ENTER(__hipUnregisterFatBinary, modules);
  RemoveHostStubs(modules);
  ForgetKernelHandles();
  UnregisterManagedVariables(modules);
  REAL_HIP(__hipUnregisterFatBinary)(modules);
  ReportPendingKernelErrors();
}

// With XNACK on, instrumented code can always run, so HSA's interceptors will
// see the module and it need not be inspected here.
static bool ModulesMayNotRun() {
  int devices;
  return !XnackIsOn() && real_hip::hipGetDeviceCount(&devices) == kHipSuccess &&
         !XnackIsOn();
}

static void NoteModuleFile(const char *path) {
  if (!path || !ModulesMayNotRun() || !FileExists(path))
    return;
  InternalMmapVector<char> bytes;
  if (ReadFileToVector(path, &bytes, /*max_len=*/1 << 30))
    NoteDeviceCode(DecompressAndSummarize({bytes.data(), bytes.size()}), path);
}

// The caller does not pass the image's size, so reading is limited to the end
// of the mapping that holds the image.
static void NoteModuleImage(const void *image) {
  if (!ModulesMayNotRun())
    return;
  const uptr beg = reinterpret_cast<uptr>(image);
  uptr end = beg;
  MemoryMappingLayout mappings(/*cache_enabled=*/false);
  for (MemoryMappedSegment segment; mappings.Next(&segment);)
    if (segment.IsReadable() && segment.start <= end && end < segment.end) {
      end = segment.end;
      break;
    }
  NoteDeviceCode(
      DecompressAndSummarize({static_cast<const char *>(image), end - beg}),
      "a module");
}

HIP_INTERCEPTOR(hipModuleLoad, void **module, const char *path) {
  HIP_INTERCEPTOR_ENTER(hipModuleLoad, module, path);
  NoteModuleFile(path);
  return REAL_HIP(hipModuleLoad)(module, path);
}

HIP_INTERCEPTOR(hipModuleLoadData, void **module, const void *image) {
  HIP_INTERCEPTOR_ENTER(hipModuleLoadData, module, image);
  NoteModuleImage(image);
  return REAL_HIP(hipModuleLoadData)(module, image);
}

HIP_INTERCEPTOR(hipModuleLoadDataEx, void **module, const void *image,
                u32 count, void *options, void **values) {
  HIP_INTERCEPTOR_ENTER(hipModuleLoadDataEx, module, image, count, options,
                        values);
  NoteModuleImage(image);
  return REAL_HIP(hipModuleLoadDataEx)(module, image, count, options, values);
}

HIP_INTERCEPTOR(hipModuleUnload, void *module) {
  HIP_INTERCEPTOR_ENTER(hipModuleUnload, module);
  ForgetKernelHandles();
  return REAL_HIP(hipModuleUnload)(module);
}

HIP_INTERCEPTOR(hipModuleLoadFatBinary, void **module, const void *bundle) {
  HIP_INTERCEPTOR_ENTER(hipModuleLoadFatBinary, module, bundle);
  NoteModuleImage(bundle);
  return REAL_HIP(hipModuleLoadFatBinary)(module, bundle);
}

#define LIBRARY_LOADER(name, Source, note)                                     \
  HIP_INTERCEPTOR(name, void **library, Source source, void *jit_options,      \
                  void **jit_values, u32 jit_count, void *options,             \
                  void **values, u32 count) {                                  \
    HIP_INTERCEPTOR_ENTER(name, library, source, jit_options, jit_values,      \
                          jit_count, options, values, count);                  \
    note(source);                                                              \
    return REAL_HIP(name)(library, source, jit_options, jit_values, jit_count, \
                          options, values, count);                             \
  }

LIBRARY_LOADER(hipLibraryLoadData, const void *, NoteModuleImage)
LIBRARY_LOADER(hipLibraryLoadFromFile, const char *, NoteModuleFile)

HIP_INTERCEPTOR(hipLibraryUnload, void *library) {
  HIP_INTERCEPTOR_ENTER(hipLibraryUnload, library);
  ForgetKernelHandles();
  return REAL_HIP(hipLibraryUnload)(library);
}
