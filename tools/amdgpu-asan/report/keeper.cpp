// Open MPI kills a rank's process group. The keeper is outside it, and saves
// once more afterwards. Slurm kills every process of a step, so the keeper also
// saves as the findings arrive. SPDX-License-Identifier: Apache-2.0 WITH
// LLVM-exception
#include "keeper.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <exception>
#include <system_error>

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace std::chrono_literals;

namespace amdgpu_asan {

/// A failure is left to the last write, which is that of `run` and reports it.
static void attempt(const std::function<void()> &Task) {
  try {
    Task();
  } catch (const std::exception &) {
    return;
  }
}

[[noreturn]] static void keep(const Keeper::Tasks &Work, int Socket) {
  constexpr std::chrono::milliseconds ShortestPause = 50ms;
  // Saving a long report again and again must leave the CPU to the program.
  constexpr int PausePerSave = 4;
  setsid();
  std::uint64_t Saved = 0;
  auto Pause = ShortestPause;
  for (;;) {
    pollfd Owner{Socket, POLLIN, 0};
    const bool IsLast = poll(&Owner, 1, static_cast<int>(Pause.count())) > 0;
    char Farewell = 0;
    const bool OwnerDied = IsLast && read(Socket, &Farewell, 1) != 1;
    const auto Start = std::chrono::steady_clock::now();
    attempt([&] {
      if (const std::uint64_t Now = Work.Progress();
          Now != Saved || OwnerDied) {
        Work.Save();
        Saved = Now;
      }
    });
    if (OwnerDied)
      attempt(Work.CleanUp);
    if (IsLast)
      _exit(0);
    Pause = std::max(
        ShortestPause,
        std::chrono::ceil<std::chrono::milliseconds>(
            PausePerSave * (std::chrono::steady_clock::now() - Start)));
  }
}

Keeper::Keeper(const Tasks &Work) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a socket");
  // The signals that warn a job of its end are not meant for the keeper.
  sigset_t All, Before;
  sigfillset(&All);
  sigprocmask(SIG_BLOCK, &All, &Before);
  Pid = fork();
  if (Pid < 0)
    throw std::system_error(errno, std::generic_category(), "cannot fork");
  if (Pid == 0) {
    close(Ends[0]);
    keep(Work, Ends[1]);
  }
  sigprocmask(SIG_SETMASK, &Before, nullptr);
  close(Ends[1]);
  Socket = Ends[0];
}

Keeper::~Keeper() {
  if (send(Socket, "", 1, MSG_NOSIGNAL) == 1)
    waitpid(Pid, nullptr, 0);
  close(Socket);
}

} // namespace amdgpu_asan
