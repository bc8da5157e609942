// Assertions, and a main for a program that holds several tests.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <sys/wait.h>
#include <unistd.h>

// The exit status is neither 0 nor that of a report.
inline void expectEqual(long long actual, long long expected, const char *text,
                        const char *file, int line) {
  if (actual == expected)
    return;
  std::fprintf(stderr, "%s:%d: %s is %#llx, not %#llx\n", file, line, text,
               actual, expected);
  _exit(99);
}

#define EXPECT_EQ(actual, expected)                                            \
  expectEqual((long long)(actual), (long long)(expected), #actual, __FILE__,   \
              __LINE__)
#define EXPECT(...)                                                            \
  expectEqual(static_cast<bool>(__VA_ARGS__), true, #__VA_ARGS__, __FILE__,    \
              __LINE__)
// Success is zero in HSA, HIP and POSIX.
#define EXPECT_OK(...)                                                         \
  expectEqual((long long)(__VA_ARGS__), 0, #__VA_ARGS__, __FILE__, __LINE__)

constexpr size_t KiB = 1024;
constexpr size_t MiB = 1024 * KiB;
constexpr size_t Page = 4 * KiB;

inline bool is(const char *argument, const char *name) {
  return std::strcmp(argument, name) == 0;
}

inline char readByte(const char *address) {
  return *static_cast<const volatile char *>(address);
}

// Weak, so that a test can also be built without the sanitizer.
extern "C" __attribute__((weak)) void *__asan_region_is_poisoned(void *begin,
                                                                 size_t size);

inline bool isPoisoned(const void *begin, size_t size = 1) {
  return __asan_region_is_poisoned &&
         __asan_region_is_poisoned(const_cast<void *>(begin), size);
}

// Without what is shared, such as libraries and the simulated VRAM.
inline size_t residentBytes() {
  FILE *file = std::fopen("/proc/self/statm", "r");
  char line[128];
  EXPECT(file && std::fgets(line, sizeof line, file));
  std::fclose(file);
  char *rest = std::strchr(line, ' ');
  const size_t resident = std::strtoul(rest, &rest, 10);
  return (resident - std::strtoul(rest, nullptr, 10)) * Page;
}

inline char **unreadArguments;

inline const char *nextArgument() {
  EXPECT(*unreadArguments);
  return *unreadArguments++;
}

inline long nextNumber() { return std::strtol(nextArgument(), nullptr, 0); }

struct Mode {
  const char *name;
  void (*run)();
};

// Runs the modes that the arguments name. Each may take arguments of its own.
inline int runModes(char **argv, std::initializer_list<Mode> modes) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  unreadArguments = argv + 1;
  do {
    const char *name = nextArgument();
    const Mode *mode = modes.begin();
    while (mode != modes.end() && !is(name, mode->name))
      ++mode;
    EXPECT(mode != modes.end());
    mode->run();
  } while (*unreadArguments);
  return EXIT_SUCCESS;
}

template <typename Body> pid_t startChild(Body body) {
  const pid_t child = fork();
  EXPECT(child >= 0);
  if (child == 0) {
    body();
    _exit(EXIT_SUCCESS);
  }
  return child;
}

inline void expectSuccess(pid_t child) {
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_OK(status);
}
