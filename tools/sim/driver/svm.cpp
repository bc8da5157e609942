// The attributes of ordinary host memory under shared virtual memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/svm.h"

#include "driver/system.h"
#include "driver/topology.h"

namespace sim {
namespace {

using Attributes = SvmRanges::Attributes;

Attributes orDefaults(const Attributes *attributes, bool xnack) {
  if (attributes)
    return *attributes;
  Attributes defaults;
  if (xnack)
    defaults.access.set();
  return defaults;
}

void keepCommon(Attributes &common, const Attributes &other) {
  if (common.preferred != other.preferred)
    common.preferred = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
  if (common.prefetched != other.prefetched)
    common.prefetched = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
  common.flags &= other.flags;
  common.granularity = std::min(common.granularity, other.granularity);
  common.access &= other.access;
  common.accessInPlace &= other.accessInPlace;
}

uint32_t accessOf(const Attributes &attributes, unsigned gpu) {
  if (attributes.access[gpu])
    return KFD_IOCTL_SVM_ATTR_ACCESS;
  return attributes.accessInPlace[gpu] ? KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE
                                       : KFD_IOCTL_SVM_ATTR_NO_ACCESS;
}

} // namespace

void SvmRanges::apply(Attributes &attributes, AttributeList list) const {
  const auto location = [&](uint32_t value) {
    if (value != KFD_IOCTL_SVM_LOCATION_SYSMEM &&
        value != KFD_IOCTL_SVM_LOCATION_UNDEFINED)
      gpuWithId(settings_, value);
    return value;
  };
  for (const auto &[type, value] : list) {
    switch (type) {
    case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
      attributes.preferred = location(value);
      break;
    case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
      attributes.prefetched = location(value);
      break;
    case KFD_IOCTL_SVM_ATTR_ACCESS:
    case KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE:
    case KFD_IOCTL_SVM_ATTR_NO_ACCESS: {
      const unsigned gpu = gpuWithId(settings_, value);
      attributes.access[gpu] = type == KFD_IOCTL_SVM_ATTR_ACCESS;
      attributes.accessInPlace[gpu] =
          type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE;
      break;
    }
    case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
      attributes.flags |= value;
      break;
    case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
      attributes.flags &= ~value;
      break;
    case KFD_IOCTL_SVM_ATTR_GRANULARITY:
      attributes.granularity = value;
      break;
    default:
      refuse(EINVAL);
    }
  }
}

void SvmRanges::set(uint64_t begin, uint64_t end, AttributeList list,
                    bool xnack) {
  // A bad list is refused at the first piece, before anything has changed.
  ranges_.forEachPiece(begin, end,
                       [&](uint64_t from, uint64_t to, const Attributes *old) {
                         Attributes attributes = orDefaults(old, xnack);
                         apply(attributes, list);
                         ranges_.assign(from, to, attributes);
                       });
}

void SvmRanges::get(uint64_t begin, uint64_t end, AttributeList list,
                    bool xnack) const {
  Attributes common;
  uint32_t flagsOfAny = 0;
  ranges_.forEachPiece(begin, end,
                       [&](uint64_t from, uint64_t, const Attributes *piece) {
                         const Attributes attributes = orDefaults(piece, xnack);
                         if (from == begin)
                           common = attributes;
                         keepCommon(common, attributes);
                         flagsOfAny |= attributes.flags;
                       });
  for (auto &[type, value] : list) {
    switch (type) {
    case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
      value = common.preferred;
      break;
    case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
      value = common.prefetched;
      break;
    case KFD_IOCTL_SVM_ATTR_ACCESS:
      type = accessOf(common, gpuWithId(settings_, value));
      break;
    case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
      value = common.flags;
      break;
    case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
      value = ~flagsOfAny;
      break;
    case KFD_IOCTL_SVM_ATTR_GRANULARITY:
      value = common.granularity;
      break;
    default:
      refuse(EINVAL);
    }
  }
}

const Attributes *SvmRanges::mappedFor(unsigned gpu, uint64_t address) const {
  const auto *entry = ranges_.find(address);
  return entry && accessOf(entry->value, gpu) != KFD_IOCTL_SVM_ATTR_NO_ACCESS
             ? &entry->value
             : nullptr;
}

} // namespace sim
