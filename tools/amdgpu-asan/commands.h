// The subcommands. Each takes the arguments that follow its name, and returns
// on success, throws an Error, or becomes another program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_COMMANDS_H
#define AMDGPU_ASAN_COMMANDS_H

#include "process.h"

namespace amdgpu_asan {

void compileCxx(const Arguments &Args);
void compileC(const Arguments &Args);
void launchClangxx(const Arguments &Args);
void launchClang(const Arguments &Args);
void launchHipcc(const Arguments &Args);
void doctor(const Arguments &Args);
void printFlags(const Arguments &Args);
void run(const Arguments &Args);
void merge(const Arguments &Args);
void prepareHiprtc(const Arguments &Args);
void printHelp(const Arguments &Args);
void printVersion(const Arguments &Args);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_COMMANDS_H
