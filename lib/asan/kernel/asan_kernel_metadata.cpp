//===-- asan_kernel_metadata.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Parses the MessagePack metadata of a code object. The note is a map. Its key
// "amdhsa.kernels" lists a map for each kernel, whose key ".args" lists a map
// for each argument.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_metadata.h"

namespace __asan {

namespace {

struct Item {
  enum Type : u8 { kInvalid, kOther, kNumber, kString, kArray, kMap };

  Type type;
  u64 number;  // For a container, the count of its elements or pairs.
  ByteRange text;

  template <uptr kSize>
  bool Is(const char (&wanted)[kSize]) const {
    return text.size == kSize - 1 && text.StartsWith(wanted);
  }
};

// After the first error in the input, every item is read as invalid.
class MessagePackReader {
 public:
  explicit MessagePackReader(ByteRange bytes) : bytes_(bytes) {}

  bool is_valid() const { return is_valid_; }

  // Reads a whole value, and skips what it contains.
  Item Value() {
    const Item first = Next();
    for (u64 left = CountInside(first); left && is_valid_; left--)
      left += CountInside(Next());
    return first;
  }

  // `visit` must read one value.
  template <class Visitor>
  void ForEachElement(Visitor visit) {
    for (u64 left = Open(Item::kArray); left && is_valid_; left--) visit();
  }

  // `visit` is given the key, and must read one value.
  template <class Visitor>
  void ForEachPair(Visitor visit) {
    for (u64 left = Open(Item::kMap); left && is_valid_; left--) visit(Value());
  }

 private:
  static u64 CountInside(const Item &item) {
    if (item.type == Item::kMap)
      return 2 * item.number;
    return item.type == Item::kArray ? item.number : 0;
  }

  u64 Open(Item::Type type) {
    const Item item = Next();
    is_valid_ &= item.type == type;
    return item.number;
  }

  ByteRange Take(u64 size) {
    const ByteRange part = bytes_.Part(position_, size);
    is_valid_ &= part.size == size;
    position_ += part.size;
    return part;
  }

  u64 BigEndian(uptr size) {
    const ByteRange part = Take(size);
    u64 value = 0;
    for (uptr i = 0; i < part.size; i++)
      value = value << 8 | static_cast<u8>(part.data[i]);
    return value;
  }

  Item Decode(u8 tag) {
    if (tag <= 0x7f)
      return {Item::kNumber, tag, {}};
    if (tag <= 0x9f)
      return {tag <= 0x8f ? Item::kMap : Item::kArray, tag & 0xfU, {}};
    if (tag <= 0xbf)
      return {Item::kString, 0, Take(tag & 0x1f)};
    if (tag <= 0xc3 || tag >= 0xe0)  // Nil, truth values and small negatives.
      return {Item::kOther, 0, {}};
    if (tag >= 0xcc && tag <= 0xd3)
      return {Item::kNumber, BigEndian(1 << (tag & 3)), {}};
    if (tag >= 0xd9 && tag <= 0xdb)
      return {Item::kString, 0, Take(BigEndian(1 << (tag - 0xd9)))};
    if (tag >= 0xdc)
      return {tag <= 0xdd ? Item::kArray : Item::kMap,
              BigEndian(2 << (tag & 1)),
              {}};
    return {};  // Code objects have no floats, blobs or extensions.
  }

  Item Next() {
    const Item item = Decode(BigEndian(1));
    is_valid_ &= item.type != Item::kInvalid;
    return is_valid_ ? item : Item{};
  }

  const ByteRange bytes_;
  u64 position_ = 0;
  bool is_valid_ = true;
};

}  // namespace

static void ReadArgument(MessagePackReader &reader, KernelSignature *into) {
  u32 size = 0, offset = 0;
  Item kind = {};
  reader.ForEachPair([&](const Item &key) {
    const Item value = reader.Value();
    if (key.Is(".size"))
      size = value.number;
    else if (key.Is(".offset"))
      offset = value.number;
    else if (key.Is(".value_kind"))
      kind = value;
  });
  // In code object version 4, the printf buffer takes the place of the hostcall
  // buffer.
  into->has_hostcall_buffer |=
      kind.Is("hidden_hostcall_buffer") || kind.Is("hidden_printf_buffer");
  if (kind.text.StartsWith("hidden_") ||
      into->count++ >= KernelSignature::kCapacity)
    return;
  into->packed_size = uptr{offset} + size;
  into->sizes[into->count - 1] = size;
  into->offsets[into->count - 1] = offset;
  into->is_pointer[into->count - 1] = kind.Is("global_buffer");
}

static void ReadKernel(MessagePackReader &reader, SignatureVisitor visit,
                       void *context) {
  ByteRange name = {};
  KernelSignature signature;
  signature.count = signature.packed_size = 0;
  signature.has_hostcall_buffer = false;
  reader.ForEachPair([&](const Item &key) {
    if (key.Is(".args"))
      reader.ForEachElement([&] { ReadArgument(reader, &signature); });
    else if (key.Is(".name"))
      name = reader.Value().text;
    else
      reader.Value();
  });
  if (reader.is_valid() && name.size)
    visit(name, signature, context);
}

void ForEachKernelSignature(const CodeObjectFile &file, SignatureVisitor visit,
                            void *context) {
  auto read_note = [&](ByteRange metadata) {
    MessagePackReader reader(metadata);
    reader.ForEachPair([&](const Item &key) {
      if (key.Is("amdhsa.kernels"))
        reader.ForEachElement([&] { ReadKernel(reader, visit, context); });
      else
        reader.Value();
    });
  };
  file.ForEachMetadataNote(
      [](ByteRange metadata, void *read) {
        (*static_cast<decltype(read_note) *>(read))(metadata);
      },
      &read_note);
}

}  // namespace __asan
