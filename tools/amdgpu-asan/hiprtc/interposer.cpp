// The library that `run` preloads to have hiprtc compile with the bounds
// checks. A program that hiprtc has failed to compile cannot be compiled again,
// so each gets a twin, on which the checks are tried first.
//
// It uses no C++ library, since ROCm may bring a newer one than the system's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "hiprtc/checked_options.h"
#include "hiprtc/library.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace amdgpu_asan::hiprtc {
namespace {

struct Twins {
  Program Original, Twin;
};

pthread_mutex_t TwinsMutex = PTHREAD_MUTEX_INITIALIZER;
void *TwinsTree; ///< For tsearch.

int compareTwins(const void *Left, const void *Right) {
  return std::memcmp(Left, Right, sizeof(Twins::Original));
}

bool keepTwin(Program Original, Program Twin) {
  auto *Entry = static_cast<Twins *>(std::malloc(sizeof(Twins)));
  if (!Entry)
    return false;
  *Entry = {Original, Twin};
  pthread_mutex_lock(&TwinsMutex);
  auto **Kept = static_cast<Twins **>(tsearch(Entry, &TwinsTree, compareTwins));
  // An earlier program at this address may have been destroyed behind our back.
  if (Kept)
    (*Kept)->Twin = Twin;
  const bool IsNew = Kept && *Kept == Entry;
  pthread_mutex_unlock(&TwinsMutex);
  if (!IsNew)
    std::free(Entry);
  return Kept;
}

/// Null if it has none.
Program takeTwin(Program Original) {
  const Twins Key{Original, nullptr};
  pthread_mutex_lock(&TwinsMutex);
  auto **Found = static_cast<Twins **>(tfind(&Key, &TwinsTree, compareTwins));
  Twins *Entry = Found ? *Found : nullptr;
  tdelete(&Key, &TwinsTree, compareTwins);
  pthread_mutex_unlock(&TwinsMutex);
  Program Twin = Entry ? Entry->Twin : nullptr;
  std::free(Entry);
  return Twin;
}

Status create(const Library &Real, Program *Result, const char *Source,
              const char *Name, int HeaderCount, const char **Headers,
              const char **HeaderNames) {
  const Status Outcome =
      Real.Create(Result, Source, Name, HeaderCount, Headers, HeaderNames);
  Program Twin = nullptr;
  if (Outcome == Success &&
      Real.Create(&Twin, Source, Name, HeaderCount, Headers, HeaderNames) ==
          Success &&
      !keepTwin(*Result, Twin))
    Real.Destroy(&Twin);
  return Outcome;
}

Status addName(const Library &Real, Program Original, const char *Expression) {
  if (Program Twin = takeTwin(Original)) {
    Real.AddName(Twin, Expression);
    if (!keepTwin(Original, Twin))
      Real.Destroy(&Twin);
  }
  return Real.AddName(Original, Expression);
}

Status compile(const Library &Real, Program Original, int Count,
               const char **Options) {
  Program Twin = takeTwin(Original);
  if (!Twin)
    return Real.Compile(Original, Count, Options);
  const CheckedOptions Checked(Real, Count, Options);
  const bool Works =
      Checked.exist() &&
      Real.Compile(Twin, Checked.count(), Checked.words()) == Success;
  Real.Destroy(&Twin);
  if (Works)
    return Real.Compile(Original, Checked.count(), Checked.words());
  const Status Outcome = Real.Compile(Original, Count, Options);
  if (Checked.exist() && Outcome == Success)
    std::fputs("amdgpu-asan: warning: hiprtc can compile a program only "
               "without the checks, so its kernels have none.\n",
               stderr);
  return Outcome;
}

Status destroy(const Library &Real, Program *Original) {
  if (Program Twin = Original ? takeTwin(*Original) : nullptr)
    Real.Destroy(&Twin);
  return Real.Destroy(Original);
}

template <auto Function, typename... Parameters>
Status callWith(const Library &Real, Parameters... Values) {
  return Real.isFound() ? Function(Real, Values...) : InternalError;
}

/// A function of the first hiprtc in which the program has looked one up.
std::atomic<const void *> LookedUp;

template <auto Function, typename... Parameters>
Status callLookedUp(Parameters... Values) {
  return callWith<Function>(Library::containing(LookedUp), Values...);
}

void *standInFor(const char *Name) {
  const Library Ours{callLookedUp<create>, callLookedUp<addName>,
                     callLookedUp<compile>, callLookedUp<destroy>};
  if (std::strcmp(Name, "hiprtcCreateProgram") == 0)
    return reinterpret_cast<void *>(Ours.Create);
  if (std::strcmp(Name, "hiprtcAddNameExpression") == 0)
    return reinterpret_cast<void *>(Ours.AddName);
  if (std::strcmp(Name, "hiprtcCompileProgram") == 0)
    return reinterpret_cast<void *>(Ours.Compile);
  if (std::strcmp(Name, "hiprtcDestroyProgram") == 0)
    return reinterpret_cast<void *>(Ours.Destroy);
  return nullptr;
}

} // namespace

/// The sanitizer's dlsym leaves the look-up to us if this returns true.
EXPORTED bool __amdgpu_asan_hiprtc_dlsym(void *Scope, const char *Name,
                                         const void *Caller, void **Result) {
  void *StandIn = standInFor(Name);
  if (!StandIn || Scope == RTLD_NEXT || isLookingUp())
    return false;
  void *Found = realSymbol(Scope, Name);
  if (!Found)
    return false;
  const void *First = nullptr;
  // A program that probes for hiprtc must not find us in its place.
  if (fileAt(Found) == fileAt(StandIn))
    *Result =
        Library::seenFrom(Caller).isFound() ? Found : dlsym(RTLD_NEXT, Name);
  else if (LookedUp.compare_exchange_strong(First, Found) ||
           fileAt(First) == fileAt(Found))
    *Result = StandIn;
  else
    *Result = Found;
  return true;
}

EXPORTED Status hiprtcCreateProgram(Program *Result, const char *Source,
                                    const char *Name, int HeaderCount,
                                    const char **Headers,
                                    const char **HeaderNames) {
  return callWith<create>(Library::seenFrom(__builtin_return_address(0)),
                          Result, Source, Name, HeaderCount, Headers,
                          HeaderNames);
}

EXPORTED Status hiprtcAddNameExpression(Program Original,
                                        const char *Expression) {
  return callWith<addName>(Library::seenFrom(__builtin_return_address(0)),
                           Original, Expression);
}

EXPORTED Status hiprtcCompileProgram(Program Original, int Count,
                                     const char **Options) {
  return callWith<compile>(Library::seenFrom(__builtin_return_address(0)),
                           Original, Count, Options);
}

EXPORTED Status hiprtcDestroyProgram(Program *Original) {
  return callWith<destroy>(Library::seenFrom(__builtin_return_address(0)),
                           Original);
}

} // namespace amdgpu_asan::hiprtc
