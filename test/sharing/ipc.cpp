// IPC between sanitized and plain processes, in both directions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t.checked %link_hsa
// RUN: %cxx %s -o %t.plain %link_hsa
// DEFINE: %{all} = share %t.plain %t.checked share %t.checked %t.plain share %t.checked %t.checked
// DEFINE: %{legacy} = env HSA_ENABLE_IPC_MODE_LEGACY=1
// DEFINE: %{dmabuf} = env HSA_ENABLE_IPC_MODE_LEGACY=0
// RUN: %{legacy} %run_bare %t.plain %{all} 2>&1 | count 0
// RUN: %if !rocm-5.2 %{ %{dmabuf} %run_bare %t.plain %{all} 2>&1 | count 0 %}

// RUN: not %run_bare %t.plain overrun share %t.plain %t.checked 2>&1 | FileCheck %s -check-prefix=BEYOND
// RUN: not %run_bare %t.plain overrun share %t.checked %t.checked 2>&1 | FileCheck %s -check-prefix=BEYOND
// BEYOND: ERROR: AddressSanitizer: heap-buffer-overflow
// BEYOND: is located 0 bytes after 4096-byte region
// BEYOND: in hsa_amd_ipc_memory_attach

// A legacy handle of memory that is not one of ROCr's fragments has no room for an offset.
// RUN: %{legacy} HSA_DISABLE_FRAGMENT_ALLOCATOR=1 not %run_bare %t.plain share %t.checked %t.plain 2>&1 | FileCheck %s -check-prefix=REFUSED
// REFUSED: hsa_amd_ipc_memory_create fails for the 4096-byte block {{.*}} Set ASAN_OPTIONS=device_left_redzone=0
// RUN: %{legacy} HSA_DISABLE_FRAGMENT_ALLOCATOR=1 ASAN_OPTIONS=device_left_redzone=0 %run_bare %t.plain %{all} 2>&1 | count 0
// RUN: %if !rocm-5.2 %{ %{dmabuf} HSA_DISABLE_FRAGMENT_ALLOCATOR=1 %run_bare %t.plain %{all} 2>&1 | count 0 %}

#include "channel.h"
#include "hsa_test.h"

extern "C" __attribute__((weak)) void __sanitizer_purge_allocator();

// ROCm 5.2 exports whole pages only. The later blocks of 1, 2 and 4 MiB have
// guard pages.
constexpr size_t Sizes[] = {Page, MiB, 2 * MiB, 733 * Page, 4 * MiB, MiB, MiB};

static void exportBlocks() {
  const ExportingHsa hsa;
  std::vector<char *> kept;
  for (const size_t size : Sizes) {
    kept.push_back(allocate(hsa.vram, size));
    char *block = allocate(hsa.vram, size);
    hsa.write(block, pattern(size, 1));
    hsa_amd_ipc_memory_t handle;
    EXPECT_OK(hsa_amd_ipc_memory_create(block, size, &handle));
    // The handle must stay good when earlier blocks leave the quarantine.
    if (__sanitizer_purge_allocator)
      __sanitizer_purge_allocator();
    send(STDIN_FILENO, handle);
    receive(STDIN_FILENO);
    EXPECT(hsa.read(block, size) == pattern(size, 2));
    release(block);
  }
  for (char *block : kept)
    release(block);
}

static void importBlocks() {
  const ScopedHsa hsa;
  const size_t excess = nextNumber();
  for (const size_t size : Sizes) {
    const auto handle = receive<hsa_amd_ipc_memory_t>(STDIN_FILENO);
    void *block = nullptr;
    EXPECT_OK(hsa_amd_ipc_memory_attach(&handle, size, 1, &hsa.gpu, &block));
    EXPECT(hsa.read(block, size + excess) == pattern(size, 1));
    hsa.write(block, pattern(size, 2));
    EXPECT_OK(hsa_amd_ipc_memory_detach(block));
    EXPECT(!isPoisoned(static_cast<char *>(block) + size));
    send(STDIN_FILENO);
  }
}

static const char *excessOfImporter = "0";

static void share() {
  Channel channel;
  const auto start = [&](int side, const char *mode, const char *argument) {
    const char *program = nextArgument();
    return startChild([&] {
      dup2(channel.keep(side), STDIN_FILENO);
      EXPECT_OK(execl(program, program, mode, argument, nullptr));
    });
  };
  const pid_t exporter = start(0, "export", nullptr);
  const pid_t importer = start(1, "import", excessOfImporter);
  close(channel.keep(0));
  expectSuccess(importer);
  expectSuccess(exporter);
}

int main(int, char **argv) {
  return runModes(argv, {{"share", share},
                         {"overrun", [] { excessOfImporter = "1"; }},
                         {"export", exportBlocks},
                         {"import", importBlocks}});
}
