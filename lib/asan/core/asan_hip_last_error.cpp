//===-- asan_hip_last_error.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Saves and restores HIP's last error around our own calls. Before HIP 7 every
// call overwrites it, and from HIP 7 on every call that fails. HIP has no
// function that sets it, so we write the variable itself. To find it, we make
// two calls fail with different errors, and look for the word in HIP's
// thread-local storage that holds each error in turn.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_last_error.h"

#include <link.h>

#include "asan/core/asan_hip_library.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

namespace {

// The argument of __tls_get_addr.
struct TlsAddress {
  uptr module;
  uptr offset;
};

struct TlsSegment {
  const char *path;
  uptr module;
  uptr size;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): the loader's name.
extern "C" void *__tls_get_addr(TlsAddress *address);

// Threads that race to find the variables all store the same values.
// variable_count is stored last, and is 0 until then.
static atomic_uintptr_t tls_module;
static atomic_uintptr_t word_indices[ScopedHipLastError::kMaxVariables];
static atomic_uintptr_t variable_count;

static RealHipFunction<HipError(int *)> get_device = {"hipGetDevice", {}};
static RealHipFunction<HipError(int *, int)> device_get = {"hipDeviceGet", {}};

static int *WordsOfThisThread(uptr module) {
  TlsAddress address = {module, 0};
  return static_cast<int *>(__tls_get_addr(&address));
}

static TlsSegment FindTlsSegmentOfHip() {
  TlsSegment segment = {};
  ElfModule::FindIf([&](const ElfModule &module) {
    if (HipLibrary().Matches(module))
      segment.path = module.path();
    return segment.path != nullptr;
  });
  dl_iterate_phdr(
      [](dl_phdr_info *info, size_t, void *data) {
        auto *segment = static_cast<TlsSegment *>(data);
        if (info->dlpi_name != segment->path)
          return 0;
        segment->module = info->dlpi_tls_modid;
        for (uptr i = 0; i < info->dlpi_phnum; i++)
          if (info->dlpi_phdr[i].p_type == PT_TLS)
            segment->size = info->dlpi_phdr[i].p_memsz;
        return 1;
      },
      &segment);
  return segment;
}

// Finds nothing if both calls fail alike, as they do without a GPU. Then every
// call of the application fails in that way too.
static uptr FindVariables() {
  if (!device_get.Resolve())
    return 0;
  const TlsSegment segment = FindTlsSegmentOfHip();
  const uptr word_count = segment.size / sizeof(int);
  if (!segment.module || !word_count)
    return 0;
  int *words = WordsOfThisThread(segment.module);
  InternalMmapVector<int> before(word_count), between(word_count);
  internal_memcpy(before.data(), words, word_count * sizeof(int));
  const HipError first = get_device(nullptr);
  internal_memcpy(between.data(), words, word_count * sizeof(int));
  int device;
  const HipError second = device_get(&device, __INT_MAX__);
  if (first == second)
    return 0;

  uptr count = 0;
  for (uptr i = 0; i < word_count && count < ARRAY_SIZE(word_indices); i++) {
    if (between[i] != first || words[i] != second)
      continue;
    words[i] = before[i];
    atomic_store_relaxed(&word_indices[count++], i);
  }
  atomic_store_relaxed(&tls_module, segment.module);
  atomic_store(&variable_count, count, memory_order_release);
  return count;
}

ScopedHipLastError::ScopedHipLastError()
    : count_(atomic_load(&variable_count, memory_order_acquire)) {
  if (UNLIKELY(!count_))
    count_ = FindVariables();
  if (UNLIKELY(!count_))
    return;
  int *words = WordsOfThisThread(atomic_load_relaxed(&tls_module));
  for (uptr i = 0; i < count_; i++) {
    variables_[i] = words + atomic_load_relaxed(&word_indices[i]);
    values_[i] = *variables_[i];
  }
}

ScopedHipLastError::~ScopedHipLastError() {
  for (uptr i = 0; i < count_; i++) *variables_[i] = values_[i];
}

}  // namespace __asan
