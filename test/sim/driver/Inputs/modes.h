// Checks, and a main for a program that holds several tests.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef TEST_SIM_DRIVER_MODES_H
#define TEST_SIM_DRIVER_MODES_H

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

constexpr size_t kib = 1024;
constexpr size_t mib = kib * kib;
constexpr size_t page = 4 * kib;

inline void expect(bool holds, const char *condition, int line) {
  if (holds)
    return;
  fprintf(stderr, "line %d: expected %s\n", line, condition);
  std::_Exit(EXIT_FAILURE);
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)
/// Success is zero in both HSA and HIP.
#define OK(...) expect((__VA_ARGS__) == 0, #__VA_ARGS__, __LINE__)

/// Runs the modes that the arguments name.
inline int runModes(int argc, char **argv,
                    const std::map<std::string, void (*)()> &modes) {
  setvbuf(stdout, nullptr, _IONBF, 0);
  EXPECT(argc > 1);
  for (int i = 1; i < argc; ++i)
    modes.at(argv[i])();
  return EXIT_SUCCESS;
}

#endif
