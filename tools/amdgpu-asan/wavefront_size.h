// The command includes this where clang is too new to define a macro that the
// headers of HIP 5 and 6 need.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma clang system_header

#if defined(__HIP__) && !defined(__AMDGCN_WAVEFRONT_SIZE)
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif
