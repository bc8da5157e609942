// A program that loads and dispatches kernels through HSA alone, in two
// lifetimes of the runtime, and with code objects that are damaged.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{bare} = -O1 -nogpuinc --offload-device-only --no-gpu-bundle-output %S/Inputs/bare.hip
// RUN: %once %t.co %hip_asan -fsanitize-recover=address %{bare}
// RUN: %once %t.plain.co %hip %{bare}
// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %python %S/Inputs/garble_sections.py %t.co %t.garbled.co asan_globals .debug_info .debug_line
// RUN: %env_asan_opts=halt_on_error=0 not %amdgpu_asan run --sim --require-checks -- %t %t.co %t.co %t.garbled.co %t.plain.co 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=AddressSanitizer:
// RUN: %env_asan_opts=halt_on_error=0:skip_launches=1 %run %t %t.co %t.co 2>&1 | FileCheck %s --check-prefix=SKIPPED
// RUN: %if xnack %{ not %run(xnack=0) %t %t.co 2>&1 | FileCheck %s --check-prefix=XNACK %}

// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0
// CHECK:      In kernel 'poke'
// CHECK:      SUMMARY: AddressSanitizer: heap-buffer-overflow {{.*}}bare.hip:{{.*}} in poke
// CHECK-NEXT: waited
// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0
// CHECK:      SUMMARY: AddressSanitizer: heap-buffer-overflow {{.*}}bare.hip:{{.*}} in poke
// CHECK-NEXT: waited

// CHECK:      WARNING: AddressSanitizer: the code object {{.*}} describes {{[0-9]+}} of its globals wrongly
// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0
// CHECK:      0 bytes after 16-byte region
// CHECK:      SUMMARY: AddressSanitizer: heap-buffer-overflow ({{.*}}+0x{{.*}}) in poke
// CHECK-NEXT: waited

// CHECK:      WARNING: AddressSanitizer: a code object of the application is not checked: it was built without checks.
// CHECK:      waited
// CHECK:      AddressSanitizer: 3 error(s) were reported
// CHECK:      --require-checks: 1 of 4 launched kernel(s) went unchecked

// SKIPPED-NOT: ERROR
// SKIPPED:     waited
// SKIPPED:     ERROR: AddressSanitizer: heap-buffer-overflow

// XNACK: WARNING: AddressSanitizer: {{.*}}without XNACK
// XNACK: hsa_executable_load_agent_code_object{{.*}} is 0x100d

#include "hsa_test.h"

#include <fcntl.h>

static uint64_t load(const Hsa &hsa, const char *path,
                     uint32_t *privateSegmentSize) {
  const int file = open(path, O_RDONLY);
  hsa_code_object_reader_t reader;
  EXPECT_OK(hsa_code_object_reader_create_from_file(file, &reader));
  hsa_executable_t executable;
  EXPECT_OK(hsa_executable_create_alt(HSA_PROFILE_FULL,
                                      HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                      nullptr, &executable));
  EXPECT_OK(hsa_executable_load_agent_code_object(executable, hsa.gpu, reader,
                                                  nullptr, nullptr));
  EXPECT_OK(hsa_executable_freeze(executable, nullptr));
  EXPECT_OK(hsa_code_object_reader_destroy(reader));
  close(file);

  hsa_executable_symbol_t symbol;
  EXPECT_OK(hsa_executable_get_symbol_by_name(executable, "poke.kd", &hsa.gpu,
                                              &symbol));
  uint64_t kernel;
  EXPECT_OK(hsa_executable_symbol_get_info(
      symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
  EXPECT_OK(hsa_executable_symbol_get_info(
      symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
      privateSegmentSize));
  return kernel;
}

static void overflowWith(const char *path) {
  const Hsa hsa;
  hsa_queue_t *queue;
  EXPECT_OK(hsa_queue_create(hsa.gpu, 64, HSA_QUEUE_TYPE_SINGLE, nullptr,
                             nullptr, UINT32_MAX, UINT32_MAX, &queue));
  char *data = hsa.pinned(4 * sizeof(int));
  auto *args = reinterpret_cast<uintptr_t *>(hsa.pinned(Page));
  args[0] = reinterpret_cast<uintptr_t>(data);
  args[1] = 4;

  auto *packet =
      static_cast<hsa_kernel_dispatch_packet_t *>(queue->base_address);
  packet->kernel_object = load(hsa, path, &packet->private_segment_size);
  packet->group_segment_size = 0;
  packet->setup = 1;
  packet->workgroup_size_x = packet->workgroup_size_y =
      packet->workgroup_size_z = 1;
  packet->grid_size_x = packet->grid_size_y = packet->grid_size_z = 1;
  packet->kernarg_address = args;
  const hsa_signal_t done = packet->completion_signal = newSignal();
  __atomic_store_n(&packet->header, HSA_PACKET_TYPE_KERNEL_DISPATCH,
                   __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal,
                             hsa_queue_add_write_index_screlease(queue, 1));
  waitForZero(done);
  std::fputs("waited\n", stderr);

  release(args);
  release(data);
  EXPECT_OK(hsa_signal_destroy(done));
  EXPECT_OK(hsa_queue_destroy(queue));
  EXPECT_OK(hsa_shut_down());
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i)
    overflowWith(argv[i]);
}
