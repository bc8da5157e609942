// Names the seed of a program that hangs, crashes or is reported.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "test_program.h"

#include <atomic>
#include <csignal>
#include <new>
#include <sys/mman.h>

constexpr int MaxThreads = 3;

// The programs run in a child, which shares this with its parent.
struct Progress {
  struct Thread {
    std::atomic<const char *> call;
    char transcript[256 * KiB];
  };

  std::atomic<long> seed, calls;
  Thread threads[MaxThreads];
};
inline Progress *progress;

inline bool blameSeed(const char *outcome) {
  for (const Progress::Thread &thread : progress->threads)
    std::fputs(thread.transcript, stdout);
  std::fflush(stdout);
  std::fprintf(stderr, "FAILED: seed %ld %s\n", progress->seed.load(), outcome);
  for (int thread = 0; thread < MaxThreads; ++thread)
    if (const char *call = progress->threads[thread].call)
      std::fprintf(stderr, "  thread %d was in %s\n", thread, call);
  return false;
}

// Runs `body` and then `exit` in a child. Returns whether all went well.
template <typename Body> bool supervise(Body body) {
  void *shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  EXPECT(shared != MAP_FAILED);
  progress = new (shared) Progress{};
  const pid_t child = startChild([&] {
    body();
    std::exit(EXIT_SUCCESS);
  });

  constexpr int PollsPerSecond = 20, PatienceInSeconds = 30;
  int status = -1, idlePolls = 0;
  for (long seen = 0; waitpid(child, &status, WNOHANG) == 0;) {
    const long calls = progress->calls;
    idlePolls = calls == seen ? idlePolls + 1 : 0;
    seen = calls;
    if (idlePolls == PatienceInSeconds * PollsPerSecond) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return blameSeed("hangs");
    }
    usleep(1000000 / PollsPerSecond);
  }
  if (WIFSIGNALED(status))
    return blameSeed("crashed");
  return status == 0 || blameSeed("ended with an error");
}
