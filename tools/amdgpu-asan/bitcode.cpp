// Tells which LLVM wrote a bitcode file.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "bitcode.h"

#include "files.h"

#include <string>

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

unsigned producerOf(const fs::path &File) {
  const std::string Bytes = isPresent(File) ? readFile(File) : "";
  llvm::BitstreamCursor Bits{llvm::StringRef(Bytes)};
  constexpr unsigned MagicBits = 32;
  if (!llvm::expectedToOptional(Bits.Read(MagicBits)) ||
      !llvm::expectedToOptional(Bits.advance()) ||
      llvm::errorToBool(
          Bits.EnterSubBlock(llvm::bitc::IDENTIFICATION_BLOCK_ID)))
    return 0;
  const auto Entry = llvm::expectedToOptional(Bits.advance());
  llvm::SmallVector<std::uint64_t> Characters;
  if (!Entry || Entry->Kind != llvm::BitstreamEntry::Record ||
      !llvm::expectedToOptional(Bits.readRecord(Entry->ID, Characters)))
    return 0;
  const std::string Producer(Characters.begin(), Characters.end());
  llvm::StringRef Rest = Producer;
  unsigned Major = 0;
  return Rest.consume_front("LLVM") && !Rest.consumeInteger(10, Major) ? Major
                                                                       : 0;
}

} // namespace amdgpu_asan
