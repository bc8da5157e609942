// A libFuzzer target for the parsers of code objects and bundles. For a long
// run, start the binary that this test leaves on its corpus.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The namespace is renamed, since the runtime has the parsers too.
// RUN: rm -rf %t.corpus && mkdir %t.corpus
// RUN: %hip_asan -g0 -O1 -nogpuinc --offload-device-only %S/Inputs/bare.hip -o %t.corpus/bundle
// RUN: %hip_asan -g0 -O1 -nogpuinc --offload-device-only --offload-compress %S/Inputs/bare.hip -o %t.corpus/compressed
// RUN: %once %t.corpus/elf %hip_asan -fsanitize-recover=address -O1 -nogpuinc --offload-device-only --no-gpu-bundle-output %S/Inputs/bare.hip
// RUN: %cxx_asan -O1 -fsanitize=fuzzer,undefined -fno-sanitize-recover=all -I%source_root/lib -isystem %compiler_rt_lib \
// RUN:   -D__asan=fuzzed -DSANITIZER_COMMON_NO_REDEFINE_BUILTINS %s %source_root/lib/asan/kernel/asan_kernel_elf.cpp \
// RUN:   %source_root/lib/asan/kernel/asan_kernel_metadata.cpp -o %t
// RUN: %t -seed=1 -runs=30000 -artifact_prefix=%t. %t.corpus 2>&1 | FileCheck %s
// CHECK-DAG: reached a kernel
// CHECK-DAG: reached a global
// CHECK-DAG: reached a signature
// CHECK-DAG: reached an instrumented bundle
// CHECK-DAG: reached a compressed bundle
// CHECK: Done 30000 runs

#include "asan/kernel/asan_kernel_elf.h"
#include "asan/kernel/asan_kernel_metadata.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

using namespace __asan;

// Shows that the inputs get past the first checks.
static void reached(const char *what) {
  static std::set<const char *> seen;
  if (seen.insert(what).second)
    std::fprintf(stderr, "reached %s\n", what);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const ByteRange bytes = {reinterpret_cast<const char *>(data), size};
  const CodeObjectFile file(bytes);
  if (SummarizeDeviceCode(bytes).needs_xnack && !file.IsInstrumented())
    reached("an instrumented bundle");
  if (file.MayPoisonUnnoticed())
    reached("code that may poison");

  if (CompressedBundle bundle; ReadCompressedBundle(bytes, &bundle)) {
    if (bundle.stream.data + bundle.stream.size != bytes.data + size)
      std::abort();
    reached("a compressed bundle");
  }

  std::string names;
  for (size_t i = 0; i < file.symbol_count(); ++i) {
    if (CodeObjectKernel kernel; file.GetKernel(i, &kernel)) {
      names.assign(kernel.name, kernel.name_length);
      reached("a kernel");
    }
  }
  ForEachKernelSignature(
      file, [](ByteRange name, const KernelSignature &signature, void *) {
        if (signature.count && !std::string(name.data, name.size).empty())
          reached("a signature");
      });
  std::vector<CodeObjectGlobal> globals(file.global_count());
  globals.resize(file.ReadGlobals(globals.data()));
  for (const CodeObjectGlobal &global : globals) {
    names.assign(global.name).append(global.source);
    if (global.size >= global.size_with_redzone)
      std::abort();
    reached("a global");
  }
  return 0;
}
