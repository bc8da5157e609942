//===-- asan_job_rank.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads a process's place in a parallel job from the variables that mpirun and
// srun set. The command compiles this file too.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_JOB_RANK_H
#define ASAN_JOB_RANK_H

namespace __asan {

struct JobRank {
  int rank = -1;  // Negative if no launcher has started the process.
  int size = -1;  // Negative if the launcher does not tell.
};

// Negative for anything but a decimal number that fits.
inline int ParseRankNumber(const char *text) {
  constexpr int kLimit = 100000000;
  if (!text || !*text)
    return -1;
  int number = 0;
  for (; *text; text++) {
    if (*text < '0' || *text > '9' || number >= kLimit)
      return -1;
    number = number * 10 + (*text - '0');
  }
  return number;
}

// `get` returns a variable's value, or null.
template <class GetVariable>
JobRank FindJobRank(GetVariable get) {
  // Slurm comes last, since the ranks of an mpirun in a Slurm job inherit its
  // variables from the process that started them.
  constexpr struct {
    const char *rank, *size;
  } kMpiLaunchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"PMIX_RANK", nullptr},
      {"PMI_ID", nullptr},
  };
  const auto number = [&](const char *name) {
    return name ? ParseRankNumber(get(name)) : -1;
  };
  for (const auto &launcher : kMpiLaunchers)
    if (number(launcher.rank) >= 0)
      return {number(launcher.rank), number(launcher.size)};
  // A batch script has SLURM_PROCID too, but is no step of its job, and
  // sbatch sets ENVIRONMENT for it. The shell of salloc is a step whose number
  // is too large to be a real one.
  const bool is_outside_steps = get("SLURM_STEP_ID")
                                    ? number("SLURM_STEP_ID") < 0
                                    : get("ENVIRONMENT") != nullptr;
  if (is_outside_steps && number("SLURM_PROCID") == 0)
    return {};
  return {number("SLURM_PROCID"), number("SLURM_STEP_NUM_TASKS")};
}

// A host's name becomes part of file names.
inline void MakeHostNameSafe(char *name) {
  for (; *name; name++)
    if (*name == '/' || *name <= ' ')
      *name = '_';
}

}  // namespace __asan

#endif  // ASAN_JOB_RANK_H
