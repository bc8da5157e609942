//===-- asan_kernel_elf.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads AMDGPU code objects, and the bundles in which clang packs them. No byte
// of the input is trusted. This uses nothing of the runtime, so that it can be
// fuzzed alone.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_ELF_H
#define ASAN_KERNEL_ELF_H

#include "asan_device/asan_shared_shadow_layout.h"
#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __asan {

// A view of bytes. A read outside them fails, or returns an empty range.
struct ByteRange {
  const char *data;
  uptr size;

  ByteRange Part(u64 offset, u64 length) const {
    if (offset > size || length > size - offset)
      return {};
    return {data + offset, static_cast<uptr>(length)};
  }

  template <class T>
  bool Read(u64 offset, T *value) const {
    if (!Part(offset, sizeof(T)).size)
      return false;
    __builtin_memcpy(value, data + offset, sizeof(T));
    return true;
  }

  bool StartsWith(const char *prefix) const {
    for (uptr i = 0; prefix[i]; i++)
      if (i == size || data[i] != prefix[i])
        return false;
    return true;
  }

  // Returns null unless the string's terminator lies within the range.
  const char *StringAt(u64 offset) const;
};

// In these two structs, addresses are those in the file, without a load bias,
// and strings point into the file's bytes.
struct CodeObjectKernel {
  const char *name;
  uptr name_length;  // Without the symbol's suffix ".kd", which follows.
  uptr descriptor;
};

struct CodeObjectGlobal {
  uptr beg;
  uptr size;
  uptr size_with_redzone;
  const char *name;
  const char *source;
};

class CodeObjectFile {
 public:
  // If the bytes are not a code object, the file has no kernels and no globals.
  explicit CodeObjectFile(ByteRange bytes);

  bool IsInstrumented() const {
    return globals_.size || bounds_control_address_ ||
           (requires_xnack_ && control_address_);
  }
  // Clang's own checks need XNACK, whatever the code object's target says.
  bool IsInstrumentedAndNeedsXnack() const {
    return IsInstrumented() && (requires_xnack_ || !bounds_control_address_);
  }
  // Whether any of its units has clang's checks.
  bool HasShadowChecks() const;
  // Whether the kernels of a file with clang's checks may call malloc or poison
  // memory. They then write the shadow without telling the table of bounds.
  bool MayPoisonUnnoticed() const;

  // The addresses of the KernelControl, the BoundsControl and the pointer to
  // the map of written bytes. Each is 0 if the file lacks it.
  uptr control_address() const { return control_address_; }
  uptr bounds_control_address() const { return bounds_control_address_; }
  uptr written_map_address() const { return written_map_address_; }
  // The address of the SharedShadowPool for one of kSharedShadowModes, or 0.
  uptr pool_address(uptr mode) const { return pool_addresses_[mode]; }

  bool requires_xnack() const { return requires_xnack_; }

  // Returns the bytes from `address` to the end of its section.
  ByteRange BytesAtAddress(u64 address) const;
  const char *StringAtAddress(u64 address) const {
    return BytesAtAddress(address).StringAt(0);
  }
  // Returns an empty range if there is no such section.
  ByteRange FindSection(const char *name, u64 *address = nullptr) const;

  // Visits the MessagePack of each note that describes kernels.
  void ForEachMetadataNote(void (*visit)(ByteRange metadata, void *context),
                           void *context) const;

  uptr symbol_count() const;
  // Returns false if the symbol is not a kernel's descriptor.
  bool GetKernel(uptr symbol, CodeObjectKernel *kernel) const;

  uptr global_count() const;
  // `globals` must have room for global_count() entries. The valid globals are
  // stored at its start, and their number is returned.
  uptr ReadGlobals(CodeObjectGlobal *globals) const;

 private:
  template <class Visitor>
  bool ForEachSymbol(Visitor visit) const;
  bool CodeRefersTo(u64 address) const;

  ByteRange bytes_;
  ByteRange sections_ = {};
  ByteRange section_names_ = {};
  ByteRange symbols_ = {};
  ByteRange symbol_names_ = {};
  ByteRange relocations_ = {};
  ByteRange globals_ = {};
  u64 globals_address_ = 0;
  uptr control_address_ = 0;
  uptr bounds_control_address_ = 0;
  uptr written_map_address_ = 0;
  uptr pool_addresses_[kSharedShadowModeCount] = {};
  bool requires_xnack_ = false;
};

struct DeviceCodeSummary {
  bool is_instrumented;
  // For some GPU, the code is instrumented and no variant runs without XNACK.
  bool needs_xnack;
  bool notes_writes;  // Some of it was built with --checks=uninit.
};

// Takes a code object or a bundle, which other bytes may follow. It does not
// handle a compressed bundle.
DeviceCodeSummary SummarizeDeviceCode(ByteRange bytes);

struct CompressedBundle {
  ByteRange stream;  // May go on beyond the end of the compressed data.
  uptr plain_size;
  bool is_zstd;  // Otherwise it is zlib.
};

// Returns false if the bytes are something else, or of an unknown version.
bool ReadCompressedBundle(ByteRange bytes, CompressedBundle *bundle);

}  // namespace __asan

#endif  // ASAN_KERNEL_ELF_H
