// What a thread can see of HIP, as text that holds no address.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "quirks.h"
#include "supervisor.h"

#include <hip/hip_runtime_api.h>

#include <cstdarg>

class Transcript {
public:
  explicit Transcript(int thread)
      : thread(thread), shared(progress->threads[thread]) {}

  [[gnu::format(printf, 2, 3)]] void note(const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    length += std::snprintf(
        shared.transcript + length, sizeof shared.transcript - length,
        "seed %ld thread %d: %s\n", progress->seed.load(), thread, line);
    EXPECT(length < sizeof shared.transcript);
  }

  template <typename Call> hipError_t record(const char *text, Call call) {
    const auto turn = takeTurn();
    shared.call = text;
    ++progress->calls;
    const hipError_t status = call();
    shared.call = nullptr;
    note("%.*s = %d, last error %d", static_cast<int>(std::strcspn(text, "(")),
         text, status, hipPeekAtLastError());
    return status;
  }

private:
  int thread;
  Progress::Thread &shared;
  size_t length = 0;
};

// Makes a call on behalf of a worker, and notes its status and the last error.
#define TRY(worker, ...)                                                       \
  (worker).transcript.record(#__VA_ARGS__, [&] { return __VA_ARGS__; })

// The same for a valid call. Two runs that both fail it would prove nothing.
#define MUST(worker, ...)                                                      \
  expectEqual(TRY(worker, __VA_ARGS__), hipSuccess, #__VA_ARGS__, __FILE__,    \
              __LINE__)

// Ends the process unless `text` comes next in `expected`.
inline void expectNext(FILE *expected, const char *text) {
  while (*text) {
    const int length = static_cast<int>(std::strcspn(text, "\n")) + 1;
    char wanted[512] = "nothing\n";
    if (!std::fgets(wanted, sizeof wanted, expected) ||
        std::strncmp(wanted, text, length) != 0) {
      std::fprintf(stderr, "expected %s but got %.*s", wanted, length, text);
      _exit(EXIT_FAILURE);
    }
    text += length;
  }
}
