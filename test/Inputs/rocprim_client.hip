// Usage: rocprim_client reduce|scan|sort [short]
// Runs one of rocPRIM's device algorithms and checks it against the CPU. With
// "short", the output buffer lacks its last element.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <hip/hip_runtime.h>

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocprim/rocprim_version.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

using Values = std::vector<unsigned>;

// By default rocPRIM merges up to a million keys. With a limit of 8 workgroups,
// a small input reaches the passes that sort by digit.
#if ROCPRIM_VERSION_MAJOR >= 3
using SortConfig =
    rocprim::radix_sort_config<rocprim::default_config, rocprim::default_config,
                               rocprim::default_config, 8 * 1024>;
#else
using SortConfig = rocprim::radix_sort_config<
    7, 6, rocprim::kernel_config<256, 2>, rocprim::kernel_config<256, 7>,
    rocprim::kernel_config<256, 4>, rocprim::kernel_config<1024, 1>, 8>;
#endif

static void require(hipError_t status) {
  if (status == hipSuccess)
    return;
  fprintf(stderr, "%s\n", hipGetErrorName(status));
  exit(1);
}

template <typename T> static T *allocate(size_t count) {
  T *block = nullptr;
  require(hipMalloc(&block, count * sizeof(T)));
  return block;
}

/// The results go after one unused element, so that a buffer that is one short
/// is never empty.
template <typename Algorithm>
static bool gives(const Values &input, const Values &expected, bool isShort,
                  Algorithm algorithm) {
  auto *in = allocate<unsigned>(input.size());
  auto *outBlock = allocate<unsigned>(expected.size() + (isShort ? 0 : 1));
  unsigned *out = outBlock + 1;
  require(hipMemcpy(in, input.data(), input.size() * sizeof(unsigned),
                    hipMemcpyHostToDevice));

  size_t storageSize = 0;
  require(algorithm(nullptr, storageSize, in, out, input.size()));
  auto *storage = allocate<char>(storageSize);
  require(algorithm(storage, storageSize, in, out, input.size()));
  require(hipDeviceSynchronize());

  Values result(expected.size() - (isShort ? 1 : 0));
  require(hipMemcpy(result.data(), out, result.size() * sizeof(unsigned),
                    hipMemcpyDeviceToHost));
  require(hipFree(storage));
  require(hipFree(outBlock));
  require(hipFree(in));
  return std::equal(result.begin(), result.end(), expected.begin());
}

static bool isRight(const std::string &name, const Values &input,
                    bool isShort) {
  Values expected = input;
  if (name == "reduce")
    return gives(
        input, {std::reduce(input.begin(), input.end())}, isShort,
        [](auto &&...arguments) { return rocprim::reduce(arguments...); });
  if (name == "scan") {
    std::partial_sum(input.begin(), input.end(), expected.begin());
    return gives(input, expected, isShort, [](auto &&...arguments) {
      return rocprim::inclusive_scan(arguments...);
    });
  }
  std::sort(expected.begin(), expected.end());
  return gives(input, expected, isShort, [](auto &&...arguments) {
    return rocprim::radix_sort_keys<SortConfig>(arguments...);
  });
}

int main(int argc, char **argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  const bool isShort = argc > 2 && std::string(argv[2]) == "short";
  if ((name != "reduce" && name != "scan" && name != "sort") ||
      argc != (isShort ? 3 : 2)) {
    fprintf(stderr, "usage: %s reduce|scan|sort [short]\n", argv[0]);
    return 2;
  }
  std::mt19937 random(1);
  // rocPRIM picks its kernels by the size.
  for (const size_t size : {100, 5003, 30011}) {
    Values input(size);
    std::generate(input.begin(), input.end(), std::ref(random));
    if (!isRight(name, input, isShort)) {
      printf("%s of %zu: wrong\n", name.c_str(), size);
      return 1;
    }
    printf("%s of %zu: right\n", name.c_str(), size);
  }
}
