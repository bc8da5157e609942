// A bad access by a GPU raises the driver's event, with its page and reason.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 %s -o %t %link_hsa

// RUN: %run_bare %t pageable | FileCheck %s --check-prefix=REACHED
// RUN: %run_bare(xnack=0) %t opened | FileCheck %s --check-prefix=REACHED
// REACHED: no fault

// RUN: %run_bare(xnack=0) %t pageable | FileCheck %s
// RUN: %run_bare(xnack=0) env HSA_XNACK=1 %t pageable | FileCheck %s
// RUN: %run_bare(arch=gfx1030) env HSA_XNACK=1 %t pageable | FileCheck %s
// RUN: %run_bare env HSA_XNACK=0 %t pageable | FileCheck %s
// RUN: %run_bare env -u HSA_XNACK %t pageable | FileCheck %s
// RUN: %run_bare %t unmapped | FileCheck %s
// RUN: %run_bare %t protected | FileCheck %s
// RUN: %run_bare %t freed | FileCheck %s
// RUN: %run_bare(gpus=2) %t peer | FileCheck %s
// RUN: %run_bare(xnack=0,gpus=2) %t open-to-another | FileCheck %s
// RUN: %run_bare(xnack=0) %t past-opened | FileCheck %s
// RUN: %run_bare(xnack=0) %t opened-then-replaced | FileCheck %s
// RUN: %run_bare(xnack=0) %t locked-then-unmapped | FileCheck %s
// RUN: %run_bare %t own-view | FileCheck %s
// RUN: %run_bare %t own-code | FileCheck %s
// RUN: %run_bare %t own-data | FileCheck %s
// RUN: %run_bare %t own-heap | FileCheck %s
// RUN: %run_bare %t own-stack | FileCheck %s
// RUN: %run_bare(xnack=0) %t own-view | FileCheck %s
// CHECK: expecting [[PAGE:0x[0-9a-f]+]] on [[GPU:[0-9a-f]+]]
// CHECK-NEXT: fault at [[PAGE]] on [[GPU]]: not present

// RUN: %run_bare %t read-only | FileCheck %s --check-prefix=READ-ONLY
// READ-ONLY: expecting [[PAGE:0x[0-9a-f]+]] on [[GPU:[0-9a-f]+]]
// READ-ONLY-NEXT: fault at [[PAGE]] on [[GPU]]: read only

#include "hsa_test.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

hsa_status_t reportFault(const hsa_amd_event_t *event, void * /*data*/) {
  // From ROCm 7.2, the shutdown is an event too.
  if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    return HSA_STATUS_ERROR;
  const auto &fault = event->memory_fault;
  const uint32_t reason = fault.fault_reason_mask;
  printf("fault at %#lx on %lx: %s\n", fault.virtual_address,
         fault.agent.handle,
         reason == HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT ? "not present"
         : reason == HSA_AMD_MEMORY_FAULT_READ_ONLY      ? "read only"
                                                         : "other");
  _exit(EXIT_SUCCESS);
}

struct Bench : ScopedHsa {
  char *source = pinned(Page);

  // The first copy makes the runtime map its queues, which must not land in a
  // hole that a test has just made.
  Bench() {
    EXPECT_OK(hsa_amd_register_system_event_handler(reportFault, nullptr));
    copy(allocate(vram, Page), source, Page);
  }

  /// The first GPU writes the last bytes of one page and the first of the next.
  void writeAcross(char *boundary, const void *faultingPage) const {
    printf("expecting %p on %lx\n", faultingPage, gpus[0].handle);
    copy(boundary - 2, source, 4);
    puts("no fault");
  }

  void open(void *start, size_t size, unsigned gpu = 0) const {
    hsa_amd_svm_attribute_pair_t access{HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
                                        gpus[gpu].handle};
    EXPECT_OK(hsa_amd_svm_attributes_set(start, size, &access, 1));
  }
};

char *twoPages(void *at = nullptr) {
  void *pages = mmap(at, 2 * Page, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
  EXPECT(pages != MAP_FAILED);
  return static_cast<char *>(pages);
}

void pageable() {
  const Bench bench;
  char *pages = twoPages();
  bench.writeAcross(pages + Page, pages);
}

/// The GPU has used the page before, and the simulator is not told of the call.
void afterSystemCall(long number, int protection = 0) {
  const Bench bench;
  char *second = twoPages() + Page;
  bench.copy(second, bench.source, Page);
  EXPECT_OK(syscall(number, second, Page, protection));
  bench.writeAcross(second, second);
}

void freed() {
  const Bench bench;
  char *block = allocate(bench.vram, 4 * MiB);
  bench.copy(block, bench.source, Page);
  EXPECT_OK(hsa_amd_memory_pool_free(block));
  bench.writeAcross(block + Page, block);
}

void peer() {
  const Bench bench;
  char *block = allocate(bench.vrams[1], 4 * MiB);
  bench.writeAcross(block + Page, block);
}

void opened(size_t size) {
  const Bench bench;
  char *pages = twoPages();
  bench.open(pages, size);
  bench.writeAcross(pages + Page, pages + size);
}

void openedThenReplaced() {
  const Bench bench;
  char *pages = twoPages();
  bench.open(pages, 2 * Page);
  bench.writeAcross(twoPages(pages) + Page, pages);
}

void openToAnother() {
  const Bench bench;
  char *pages = twoPages();
  bench.open(pages, 2 * Page, 1);
  bench.copy(pages, bench.source, Page, 1);
  bench.writeAcross(pages + Page, pages);
}

void lockedThenUnmapped() {
  const Bench bench;
  char *pages = twoPages();
  void *locked = nullptr;
  EXPECT_OK(hsa_amd_memory_lock(pages, 2 * Page, nullptr, 0, &locked));
  EXPECT_OK(syscall(SYS_munmap, pages + Page, Page));
  char *second = static_cast<char *>(locked) + Page;
  bench.writeAcross(second, second);
}

/// The start of the largest mapping with these permissions and this name.
uintptr_t findMapping(const char *permissions, const char *name) {
  std::ifstream maps("/proc/self/maps");
  uintptr_t found = 0, largest = 0;
  for (std::string line; std::getline(maps, line);) {
    size_t dash = 0;
    const uintptr_t begin = std::stoul(line, &dash, 16);
    const uintptr_t size = std::stoul(line.substr(dash + 1), {}, 16) - begin;
    if (strstr(line.c_str(), permissions) && strstr(line.c_str(), name) &&
        size > largest) {
      found = begin;
      largest = size;
    }
  }
  return found;
}

uintptr_t simulatorsView() { return findMapping("rw-s", "amdgpu-sim-memory"); }
uintptr_t simulatorsCode() { return findMapping("r-xp", "libamdgpu-sim"); }
uintptr_t simulatorsData() { return findMapping("rw-p", "libamdgpu-sim"); }

/// What Linux shows of the simulator's thread while it naps: the number of the
/// system call, its six arguments, and the stack pointer.
std::array<uintptr_t, 8> simulatorsNap() {
  for (;;)
    for (const auto &task :
         std::filesystem::directory_iterator("/proc/self/task")) {
      std::string name;
      std::ifstream(task.path() / "comm") >> name;
      std::array<uintptr_t, 8> fields{};
      std::ifstream call(task.path() / "syscall");
      for (uintptr_t &field : fields)
        call >> field >> std::hex;
      if (name == "amdgpu-sim" && call && fields[0] == SYS_futex)
        return fields;
    }
}

/// The futex that it waits on is part of the driver's state.
uintptr_t simulatorsHeap() { return simulatorsNap()[1]; }
uintptr_t simulatorsStack() { return simulatorsNap().back(); }

/// The simulator's memory cannot be registered, and not even be read.
template <uintptr_t (*Find)()> void simulatorsOwn() {
  const Bench bench;
  auto *page = reinterpret_cast<char *>(Find() / Page * Page);
  EXPECT(page);
  printf("expecting %p on %lx\n", page, bench.gpu.handle);
  hsa_amd_svm_attribute_pair_t access{HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
                                      bench.gpu.handle};
  if (hsa_amd_svm_attributes_set(page, Page, &access, 1) == HSA_STATUS_SUCCESS)
    puts("registered");
  bench.copy(bench.source, page, 4);
  puts("no fault");
}

} // namespace

int main(int, char **argv) {
  return runModes(
      argv, {{"pageable", pageable},
             {"unmapped", [] { afterSystemCall(SYS_munmap); }},
             {"protected", [] { afterSystemCall(SYS_mprotect, PROT_NONE); }},
             {"read-only", [] { afterSystemCall(SYS_mprotect, PROT_READ); }},
             {"freed", freed},
             {"peer", peer},
             {"opened", [] { opened(2 * Page); }},
             {"past-opened", [] { opened(Page); }},
             {"opened-then-replaced", openedThenReplaced},
             {"locked-then-unmapped", lockedThenUnmapped},
             {"own-view", simulatorsOwn<simulatorsView>},
             {"own-code", simulatorsOwn<simulatorsCode>},
             {"own-data", simulatorsOwn<simulatorsData>},
             {"own-heap", simulatorsOwn<simulatorsHeap>},
             {"own-stack", simulatorsOwn<simulatorsStack>},
             {"open-to-another", openToAnother}});
}
