// To whoever started it, the supervisor looks like the program itself.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "supervise.h"

#include "error.h"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <system_error>
#include <thread>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace std::chrono_literals;

namespace amdgpu_asan {

/// A daemon must not keep the run from ending.
constexpr auto TimeForOrphans = 5s;

[[noreturn]] static void becomeProgram(const Arguments &Command,
                                       pid_t Supervisor) {
  // SIGKILL is the one signal that cannot be passed on.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Supervisor)
    _exit(static_cast<int>(ExitStatus::Failure));
  try {
    execute(Command);
  } catch (const Error &Failure) {
    std::cerr << "amdgpu-asan: " << Failure.what() << '\n';
    _exit(static_cast<int>(Failure.Status));
  }
}

static Termination waitForProgram(pid_t Program, const sigset_t &Signals) {
  for (;;) {
    int Status = 0;
    for (pid_t Ended = 0; (Ended = waitpid(-1, &Status, WNOHANG)) > 0;)
      if (Ended == Program)
        return Termination::of(Status);
    // What the terminal sends, the program has been sent too.
    siginfo_t Info{};
    if (sigwaitinfo(&Signals, &Info) > 0 && Info.si_signo != SIGCHLD &&
        Info.si_code != SI_KERNEL)
      kill(Program, Info.si_signo);
  }
}

void waitForOrphans() {
  const auto Deadline = std::chrono::steady_clock::now() + TimeForOrphans;
  for (pid_t Ended = 0; (Ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (std::chrono::steady_clock::now() > Deadline) {
      std::cerr << "amdgpu-asan: the program has left processes that still run "
                << TimeForOrphans.count()
                << " s later; what they report from now on is not counted\n";
      return;
    }
    if (Ended == 0)
      std::this_thread::sleep_for(5ms);
  }
}

static sigset_t awaitedSignals() {
  sigset_t Signals;
  sigemptyset(&Signals);
  for (const int Signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1,
                           SIGUSR2, SIGALRM, SIGXCPU})
    sigaddset(&Signals, Signal);
  return Signals;
}

Termination supervise(const Arguments &Command) {
  const sigset_t Signals = awaitedSignals();
  sigset_t Before;
  sigprocmask(SIG_BLOCK, &Signals, &Before);
  // While SIGCHLD is ignored, a child's status is lost.
  const auto ChildHandling = std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t Supervisor = getpid();
  const pid_t Program = fork();
  if (Program < 0)
    throw std::system_error(errno, std::generic_category(), "cannot fork");
  if (Program == 0) {
    std::signal(SIGCHLD, ChildHandling);
    sigprocmask(SIG_SETMASK, &Before, nullptr);
    becomeProgram(Command, Supervisor);
  }
  return waitForProgram(Program, Signals);
}

void acceptNewSignals() {
  const sigset_t Signals = awaitedSignals();
  const timespec NoWait{};
  while (sigtimedwait(&Signals, nullptr, &NoWait) > 0) {
  }
  sigprocmask(SIG_UNBLOCK, &Signals, nullptr);
}

void endLike(Termination End) {
  if (End.Signal) {
    // Our core would take the place of the program's.
    const rlimit NoCore{0, 0};
    setrlimit(RLIMIT_CORE, &NoCore);
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t Signal;
    sigemptyset(&Signal);
    sigaddset(&Signal, End.Signal);
    std::signal(End.Signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &Signal, nullptr);
    std::raise(End.Signal);
  }
  // The first process of a container cannot signal itself.
  constexpr int SignalBase = 128;
  _exit(End.Signal ? SignalBase + End.Signal : End.Status);
}

} // namespace amdgpu_asan
