// One GPU's access to memory and to the host's interrupts.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_QUEUES_GPU_PORT_H
#define AMDGPU_SIM_QUEUES_GPU_PORT_H

#include "driver/events.h"
#include "driver/memory.h"
#include "isa/dispatch.h"

#include <array>
#include <atomic>
#include <span>

namespace sim {

/// Used under the driver's lock. Every access may throw PageFault.
class GpuPort final : public isa::Machine {
public:
  GpuPort(unsigned gpu, Memory &memory, Events &events)
      : gpu_(gpu), memory_(memory), events_(events) {}

  unsigned gpu() const { return gpu_; }
  isa::Arch arch() const override { return memory_.settings().Model; }
  isa::CodeCache &code() { return memory_.code(gpu_); }

  /// Starts a slice of work. Any mapping may have changed since the last.
  void forgetTranslations() { ++slice_; }

  std::span<std::byte> translate(uint64_t address, isa::Access access) override;
  void interrupt(uint32_t payload) override;
  uint64_t clock() override { return gpuClock(); }

  /// Does what the driver does when a queue interrupts it with an exception.
  void raise(kfd::Exception exception, uint64_t saveArea);

  void read(uint64_t address, std::span<std::byte> to);
  void write(uint64_t address, std::span<const std::byte> from);
  void copy(uint64_t to, uint64_t from, uint64_t size);

  template <typename T> T read(uint64_t address) {
    T value{};
    read(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  /// For words that the host uses at the same time. As hardware does, these
  /// ignore the address bits below the word's size.
  template <typename T> T load(uint64_t address) {
    return word<T>(address, isa::Access::Read).load();
  }
  template <typename T> void store(uint64_t address, T value) {
    word<T>(address, isa::Access::Write).store(value);
  }
  template <typename T> void add(uint64_t address, T value) {
    word<T>(address, isa::Access::Write).fetch_add(value);
  }

private:
  /// Spares an instrumented kernel a system call for each read of shadow.
  struct Translation {
    uint64_t slice = 0;
    uint64_t page = 0;
    std::span<std::byte> bytes;
  };
  static constexpr size_t accessKinds = 3;
  static constexpr size_t translationsPerKind = 256;

  template <typename T>
  std::atomic_ref<T> word(uint64_t address, isa::Access access) {
    std::byte *bytes = translate(address - address % sizeof(T), access).data();
    return std::atomic_ref<T>(*reinterpret_cast<T *>(bytes));
  }

  unsigned gpu_;
  Memory &memory_;
  Events &events_;
  uint64_t slice_ = 1;
  std::array<std::array<Translation, translationsPerKind>, accessKinds> recent_;
};

} // namespace sim

#endif
