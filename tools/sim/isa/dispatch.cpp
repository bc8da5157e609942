// Schedules the workgroups of a dispatch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "dispatch.h"

#include "workgroup.h"

#include <algorithm>
#include <cfenv>
#include <sstream>
#include <utility>

namespace sim::isa {
namespace {

std::string hex(uint64_t value) {
  std::ostringstream text;
  text << "0x" << std::hex << value;
  return text.str();
}

std::string verb(Access access) {
  if (access == Access::Execute)
    return "execute";
  return access == Access::Read ? "read" : "write";
}

/// The thread may have inherited another rounding or denormal mode, as it does
/// in a program linked with -ffast-math.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  DefaultFloatEnvironment &operator=(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

} // namespace

MemoryFault::MemoryFault(uint64_t address, Access access)
    : runtime_error("the GPU cannot " + verb(access) + " " + hex(address)),
      address(address), access(access) {}

Trap::Trap(unsigned id, uint64_t pc)
    : runtime_error("s_trap " + std::to_string(id) + " at " + hex(pc)), id(id),
      pc(pc) {}

UnknownInstruction::UnknownInstruction(const std::string &name, uint64_t pc)
    : runtime_error("unknown instruction at " + hex(pc) + ": " + name),
      name(name), pc(pc) {}

/// Workgroups start in order and take turns. Short ones run one after another
/// in a single place. A round in which none ends opens one more place, since
/// they may be waiting for a workgroup that has not started.
class Dispatch::Scheduler {
public:
  Scheduler(Machine &machine, CodeCache &code, const Launch &launch)
      : machine_(machine), code_(code), launch_(launch) {}

  Status step(uint64_t budget);
  uint64_t executed() const { return executed_; }

private:
  bool startNext(Workgroup &place);
  bool openPlace();
  void takeTurn(uint64_t budget);

  Machine &machine_;
  CodeCache &code_;
  Launch launch_;
  std::unique_ptr<Kernel> kernel_;
  std::vector<std::unique_ptr<Workgroup>> places_;
  Dim3 next_{};
  bool allStarted_ = false;
  uint64_t executed_ = 0;

  struct Round {
    size_t turn = 0;
    bool anyEnded = false;
    bool allWaiting = true;
  } round_;
};

bool Dispatch::Scheduler::startNext(Workgroup &place) {
  if (allStarted_)
    return false;
  place.start(next_);
  for (unsigned axis = 0; axis < next_.size(); ++axis) {
    if (uint64_t{++next_[axis]} * kernel_->groupSize[axis] <
        kernel_->gridSize[axis])
      return true;
    next_[axis] = 0;
  }
  allStarted_ = true;
  return true;
}

bool Dispatch::Scheduler::openPlace() {
  // Neither model holds more: a gfx90a has 110 compute units of 32 waves.
  constexpr size_t maxResidentWaves = 3520;
  if (allStarted_ ||
      (places_.size() + 1) * kernel_->wavesIn(kernel_->groupSize) >
          maxResidentWaves)
    return false;
  places_.push_back(std::make_unique<Workgroup>(*kernel_));
  return startNext(*places_.back());
}

void Dispatch::Scheduler::takeTurn(uint64_t budget) {
  constexpr uint64_t longestTurn = 20000;
  Workgroup &place = *places_[round_.turn];
  const Status status = place.run(std::min(budget, longestTurn), executed_);
  round_.anyEnded |= status == Status::Done;
  round_.allWaiting &= status == Status::Waiting;
  if (status == Status::Done && !startNext(place))
    places_.erase(places_.begin() + static_cast<ptrdiff_t>(round_.turn));
  else
    ++round_.turn;
}

Dispatch::Status Dispatch::Scheduler::step(uint64_t budget) {
  const DefaultFloatEnvironment environment;
  if (!kernel_) {
    kernel_ = std::make_unique<Kernel>(machine_, code_, launch_);
    allStarted_ = std::ranges::count(kernel_->gridSize, 0U) != 0;
    openPlace();
  }
  kernel_->memory.forgetTranslations();
  const uint64_t start = executed_;
  while (!places_.empty()) {
    if (round_.turn == places_.size()) {
      const Round last = std::exchange(round_, {});
      const bool opened = !last.anyEnded && openPlace();
      if (last.allWaiting && !opened)
        return Status::Waiting;
    }
    if (executed_ - start >= budget)
      return Status::Running;
    takeTurn(budget);
  }
  return Status::Done;
}

Dispatch::Dispatch(Machine &machine, CodeCache &code, const Launch &launch)
    : scheduler_(std::make_unique<Scheduler>(machine, code, launch)) {}

Dispatch::~Dispatch() = default;

Dispatch::Status Dispatch::step(uint64_t budget) {
  return scheduler_->step(budget);
}

uint64_t Dispatch::instructionsExecuted() const {
  return scheduler_->executed();
}

} // namespace sim::isa
