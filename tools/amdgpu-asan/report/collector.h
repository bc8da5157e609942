// Gathers the errors of all the processes that this one starts.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_COLLECTOR_H
#define AMDGPU_ASAN_REPORT_COLLECTOR_H

#include "asan/report/asan_run_protocol.h"
#include "files.h"
#include "findings.h"

#include <memory>
#include <optional>
#include <string>

namespace amdgpu_asan {

class Collector {
public:
  /// Sets the variables through which the processes find it.
  Collector();
  /// Sets them back.
  ~Collector();
  Collector(const Collector &) = delete;
  Collector &operator=(const Collector &) = delete;

  Findings findings(const Placement &OfRun = {}) const;
  /// Changes whenever a process has printed something or had an error.
  std::uint64_t amountReceived() const;

  /// A run inside a run leaves the outer one what that would have got.
  void passToOuterRun() const;
  /// For a process that will not run the destructor.
  void removeFolder() const;

private:
  struct Detach {
    void operator()(__asan::RunChannel *Attached) const;
  };
  using ChannelPointer = std::unique_ptr<__asan::RunChannel, Detach>;

  static ChannelPointer attach(int Id);
  ChannelPointer attachOuter(bool &HasCounts) const;
  void createChannel();

  std::optional<std::string> OuterFolder, OuterChannel;
  /// Either may be missing, but not both.
  std::optional<TemporaryFolder> Folder;
  ChannelPointer Channel;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_COLLECTOR_H
