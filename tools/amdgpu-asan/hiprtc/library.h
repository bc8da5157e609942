// The functions of one hiprtc, in whichever library has them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_HIPRTC_LIBRARY_H
#define AMDGPU_ASAN_HIPRTC_LIBRARY_H

namespace amdgpu_asan::hiprtc {

// HIP's headers are not needed for so little.
using Program = void *;
using Status = int;
inline constexpr Status Success = 0, InternalError = 11;

using CreateFunction = Status(Program *, const char *Source, const char *Name,
                              int HeaderCount, const char **Headers,
                              const char **HeaderNames);
using AddNameFunction = Status(Program, const char *Expression);
using CompileFunction = Status(Program, int OptionCount, const char **Options);
using DestroyFunction = Status(Program *);

struct Library {
  /// What a call from that address would reach without our interposer.
  static Library seenFrom(const void *Caller);
  static Library containing(const void *Function);

  bool isFound() const { return Create && AddName && Compile && Destroy; }

  CreateFunction *Create = nullptr;
  AddNameFunction *AddName = nullptr;
  CompileFunction *Compile = nullptr;
  DestroyFunction *Destroy = nullptr;
};

/// Like dlsym, but without the sanitizer's detour through the interposer, which
/// stands aside while isLookingUp(). A failure leaves nothing for dlerror.
void *realSymbol(void *Scope, const char *Name);
bool isLookingUp();

/// The file of the module at that address, or null.
const char *fileAt(const void *Address);

/// The file of the first loaded library whose name starts so, or null.
const char *loadedLibrary(const char *Stem);

} // namespace amdgpu_asan::hiprtc

#endif // AMDGPU_ASAN_HIPRTC_LIBRARY_H
