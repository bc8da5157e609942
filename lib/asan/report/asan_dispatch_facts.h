//===-- asan_dispatch_facts.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The grid, the block size and the arguments of the launch in which a kernel
// made an error.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_DISPATCH_FACTS_H
#define ASAN_DISPATCH_FACTS_H

#include "asan/asan_internal.h"

namespace __asan {

// A pointer among the arguments, and the object that it points into or near.
struct ArgumentPointer {
  enum Target : u8 { kUnknown, kBlock, kHostHeap, kVariable };

  uptr argument;
  uptr offset;  // Within the argument.
  uptr value;
  Target target;
  uptr beg, size;
  bool is_freed;
  const char *variable;  // Mangled.
};

struct KernelArgument {
  enum Form : u8 {
    kUncopied,  // Beyond the bytes that were copied for the report.
    kPointer,
    kSigned,
    kUnsigned,
    kBool,
    kFloat,
    kBrainFloat,  // A bfloat16.
    kBits,        // It has the size of a number, but its type is unknown.
    kAggregate,
  };

  const char *name, *type;  // Each may be null.
  uptr size;
  Form form;
  u64 bits;  // The value, unless the form is kUncopied or kAggregate.
};

struct DispatchFacts {
  u32 grid[3];  // In workgroups.
  u32 block[3];
  uptr dynamic_shared_bytes;
  bool knows_arguments;  // False if the code object does not describe them.
  InternalMmapVector<KernelArgument> arguments;
  InternalMmapVector<ArgumentPointer> pointers;  // In the arguments' order.
};

}  // namespace __asan

#endif  // ASAN_DISPATCH_FACTS_H
