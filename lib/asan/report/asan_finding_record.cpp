//===-- asan_finding_record.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine-readable form of a finding: one line of JSON, with the keys of
// the report files in docs/reports.md.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_finding_record.h"

#include "asan/asan_descriptions.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_stream_id.h"
#include "asan/report/asan_dispatch_text.h"
#include "asan/report/asan_finding_kind.h"
#include "asan/report/asan_place_text.h"
#include "asan/report/asan_readable_names.h"
#include "sanitizer_common/sanitizer_stackdepot.h"
#include "sanitizer_common/sanitizer_stacktrace_printer.h"

namespace __asan {

namespace {

// Writes JSON. Pass a null key to write an element of an array.
class JsonWriter {
 public:
  explicit JsonWriter(InternalScopedString *text) : text_(*text) {}

  void Number(const char *key, s64 value) {
    Key(key);
    text_.AppendF("%lld", value);
  }

  void Bool(const char *key, bool value) {
    Key(key);
    text_.Append(value ? "true" : "false");
  }

  void Address(const char *key, uptr value, bool is_padded = true) {
    Key(key);
    if (is_padded)
      text_.AppendF("\"%p\"", reinterpret_cast<void *>(value));
    else
      text_.AppendF("\"0x%zx\"", value);
  }

  // Writes nothing if `value` is null.
  void String(const char *key, const char *value) {
    if (!value)
      return;
    Key(key);
    text_.Append("\"");
    for (; *value; value++) {
      const bool is_plain =
          static_cast<u8>(*value) >= ' ' && *value != '"' && *value != '\\';
      if (is_plain)
        text_.AppendF("%c", *value);
      else
        text_.AppendF("\\u%04x", *value);
    }
    text_.Append("\"");
  }

  template <class WriteContents>
  void Object(const char *key, WriteContents write) {
    Nest(key, "{", write, "}");
  }

  template <class WriteContents>
  void Array(const char *key, WriteContents write) {
    Nest(key, "[", write, "]");
  }

 private:
  void Key(const char *key) {
    if (!is_first_)
      text_.Append(",");
    is_first_ = false;
    if (key)
      text_.AppendF("\"%s\":", key);
  }

  template <class WriteContents>
  void Nest(const char *key, const char *open, WriteContents write,
            const char *close) {
    Key(key);
    text_.Append(open);
    is_first_ = true;
    write();
    is_first_ = false;
    text_.Append(close);
  }

  InternalScopedString &text_;
  bool is_first_ = true;
};

}  // namespace

static const char *Stripped(const char *path) {
  return StripPathPrefix(path, common_flags()->strip_path_prefix);
}

static void WriteFrames(JsonWriter &json, const SymbolizedStack *frames) {
  for (; frames; frames = frames->next) {
    const AddressInfo &info = frames->info;
    json.Object(nullptr, [&] {
      json.Address("pc", info.address, /*is_padded=*/false);
      json.String("function", StackTracePrinter::GetOrInit()->StripFunctionName(
                                  info.function));
      if (info.file) {
        json.String("file", Stripped(info.file));
        json.Number("line", info.line);
        json.Number("column", info.column);
      } else if (info.module) {
        json.String("module", Stripped(info.module));
        json.Address("module_offset", info.module_offset, /*is_padded=*/false);
      }
    });
  }
}

static void WriteStack(JsonWriter &json, const char *key,
                       const SymbolizedStack *frames) {
  json.Array(key, [&] { WriteFrames(json, frames); });
}

static void WriteStack(JsonWriter &json, const char *key,
                       const StackTrace &stack) {
  json.Array(key, [&] {
    for (uptr i = 0; i < stack.size && stack.trace[i]; i++) {
      const SymbolizedStackHolder frames(Symbolizer::GetOrInit()->SymbolizePC(
          StackTrace::GetPreviousInstructionPc(stack.trace[i])));
      WriteFrames(json, frames.get());
    }
  });
}

template <class Stack>
static void WriteBlock(JsonWriter &json, uptr beg, uptr size,
                       const char *variable, const Stack &allocation,
                       const Stack &free) {
  json.Object("block", [&] {
    json.Address("begin", beg);
    json.Number("size", size);
    json.String("variable", variable ? ReadableName(variable) : nullptr);
    WriteStack(json, "allocated_by", allocation);
    WriteStack(json, "freed_by", free);
  });
}

static void WriteVariable(JsonWriter &json, uptr beg, uptr size,
                          const char *name) {
  WriteBlock(json, beg, size, name, StackTrace(), StackTrace());
}

static void WriteHostBlock(JsonWriter &json, uptr addr) {
  GlobalAddressDescription variables;
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  if (GetGlobalAddressInformation(addr, 1, &variables)) {
    const __asan_global &variable = variables.globals[0];
    WriteVariable(json, variable.beg, variable.size, variable.name);
  } else if (chunk.IsValid() && !HasDamagedHeader(chunk)) {
    WriteBlock(
        json, chunk.Beg(), chunk.UsedSize(), nullptr,
        StackDepotGet(chunk.GetAllocStackId()),
        StackDepotGet(chunk.IsQuarantined() ? chunk.GetFreeStackId() : 0));
  }
}

// The block that the report is about, or null.
static const DeviceBlock *DeviceBlockOf(const Place &place) {
  if (place.kind == Place::kDeviceBlock)
    return &place.block;
  return place.has_neighbor ? &place.neighbor : nullptr;
}

static void WritePlace(JsonWriter &json, const Finding &finding) {
  const Place &place = finding.place;
  if (const DeviceBlock *block = DeviceBlockOf(place))
    WriteBlock(json, block->beg, block->size, nullptr,
               StackDepotGet(GetDeviceChunkStart(*block).stack_id),
               StackDepotGet(
                   HasEnded(*block) ? GetDeviceChunkEnd(*block).stack_id : 0));
  else if (place.kind == Place::kKernelHeapBlock)
    WriteBlock(json, place.kernel_heap.beg, place.kernel_heap.size, nullptr,
               place.kernel_heap.allocation, place.kernel_heap.free);
  else if (place.kind == Place::kDeviceGlobal)
    WriteVariable(json, place.globals[0].beg, place.globals[0].size,
                  place.globals[0].name);
  else if (place.kind == Place::kHostMemory &&
           finding.detector != Finding::kGpuFault)
    WriteHostBlock(json, finding.address);
}

// Writes the GPU that made the access. If the host or an unknown writer made
// it, writes the GPU that owns the memory.
static void WriteDevice(JsonWriter &json, const Finding &finding) {
  const Place &place = finding.place;
  if (finding.detector == Finding::kKernel ||
      finding.detector == Finding::kGpuFault) {
    if (finding.device >= 0)
      json.Number("device", finding.device);
  } else if (place.kind == Place::kDeviceBlock &&
             place.block.source.device < kHostDevice) {
    json.Number("device", place.block.source.device);
  } else if (place.kind == Place::kDeviceGlobal && place.globals[0].source) {
    json.Number("device", place.globals[0].device);
  }
}

static void WriteStream(JsonWriter &json, const char *key, StreamId stream) {
  if (stream == StreamId::kNone)
    return;
  InternalScopedString name;
  AppendStreamName(stream, &name);
  json.String(key, name.data());
}

static void WriteStreams(JsonWriter &json, const Finding &finding) {
  if (const DeviceBlock *block = DeviceBlockOf(finding.place))
    WriteStream(json, "freed_in", StreamOfFree(*block));
  WriteStream(json, "used_in", StreamOfUse(finding));
}

static void WriteKernel(JsonWriter &json, const char *name) {
  if (name)
    json.String("kernel", ReadableName(name));
}

static void WriteLaunches(JsonWriter &json, const Finding &finding) {
  json.Array("launches", [&] {
    for (uptr i = 0; i < finding.launches.count; i++) {
      const LaunchFacts &launch = finding.launches.launches[i];
      json.Object(nullptr, [&] {
        WriteKernel(json, launch.role == LaunchFacts::kSuspect
                              ? launch.kernel
                              : finding.kernel);
        WriteStack(json, "frames", StackDepotGet(launch.caller.stack_id));
      });
    }
  });
}

static void WriteAccess(JsonWriter &json, Finding::Operation operation,
                        uptr size) {
  if (operation != Finding::kRead && operation != Finding::kWrite)
    return;
  json.Object("access", [&] {
    json.String("type", operation == Finding::kRead ? "read" : "write");
    if (size)
      json.Number("size", size);
  });
}

static void WriteTriple(JsonWriter &json, const char *key,
                        const u32 (&numbers)[3]) {
  json.Array(key, [&] {
    for (const u32 number : numbers) json.Number(nullptr, number);
  });
}

static void WriteConflict(JsonWriter &json, const Finding::Conflict &other) {
  json.Object("conflict", [&] {
    WriteAccess(json, other.operation, other.size);
    if (other.operation != Finding::kBarrier)
      WriteTriple(json, "work_item", other.work_item);
    WriteStack(json, "frames", other.frames);
  });
}

static void WriteCopy(JsonWriter &json, const CopyFacts &copy) {
  if (!copy.size)
    return;
  json.Object("copy", [&] {
    json.String("side", copy.is_source ? "source" : "destination");
    json.Address("begin", copy.beg);
    json.Number("size", copy.size);
    WriteStack(json, "frames", StackDepotGet(copy.caller.stack_id));
  });
}

static void WriteTarget(JsonWriter &json, const ArgumentPointer &pointer) {
  if (pointer.target == ArgumentPointer::kUnknown)
    return;
  json.Object("block", [&] {
    json.Address("begin", pointer.beg);
    json.Number("size", pointer.size);
    json.Number("offset", pointer.value - pointer.beg);
    json.Bool("freed", pointer.is_freed);
    if (pointer.variable)
      json.String("variable", ReadableName(pointer.variable));
  });
}

static void WriteArgument(JsonWriter &json, const DispatchFacts &dispatch,
                          uptr index) {
  const KernelArgument &argument = dispatch.arguments[index];
  const auto for_each_pointer = [&](auto write) {
    for (const ArgumentPointer &pointer : dispatch.pointers)
      if (pointer.argument == index)
        write(pointer);
  };
  json.String("name", argument.name);
  json.String("type", argument.type);
  json.Number("size", argument.size);
  InternalScopedString value;
  if (AppendArgumentValue(argument, &value)) {
    json.String("value", value.data());
    return for_each_pointer(
        [&](const ArgumentPointer &pointer) { WriteTarget(json, pointer); });
  }
  json.Array("pointers", [&] {
    for_each_pointer([&](const ArgumentPointer &pointer) {
      json.Object(nullptr, [&] {
        json.Number("offset", pointer.offset);
        json.Address("value", pointer.value);
        WriteTarget(json, pointer);
      });
    });
  });
}

static void WriteDispatch(JsonWriter &json, const DispatchFacts &dispatch,
                          u64 number) {
  json.Object("launch", [&] {
    if (number)
      json.Number("number", number);
    WriteTriple(json, "grid", dispatch.grid);
    WriteTriple(json, "block", dispatch.block);
    json.Number("dynamic_shared_bytes", dispatch.dynamic_shared_bytes);
  });
  json.Array("arguments", [&] {
    for (uptr i = 0; i < dispatch.arguments.size(); i++)
      json.Object(nullptr, [&] { WriteArgument(json, dispatch, i); });
  });
}

void RenderFindingRecord(const Finding &finding, InternalScopedString *text) {
  JsonWriter json(text);
  json.Object(nullptr, [&] {
    json.String("kind", KindOfBug(finding));
    if (finding.operation != Finding::kBarrier)
      json.Address("address", finding.address);
    WriteDevice(json, finding);
    WriteKernel(json, finding.kernel);
    WriteAccess(json, finding.operation, finding.size);
    if (finding.conflict)
      WriteConflict(json, *finding.conflict);
    if (finding.wave)
      WriteStack(json, "frames", finding.wave->frames);
    else
      WriteStack(json, "frames", finding.stack);
    WriteCopy(json, finding.copy);
    WritePlace(json, finding);
    if (finding.unwritten.end)
      json.Object("unwritten", [&] {
        json.Number("offset", finding.unwritten.beg);
        json.Number("size", finding.unwritten.end - finding.unwritten.beg);
      });
    WriteStreams(json, finding);
    WriteLaunches(json, finding);
    if (finding.dispatch)
      WriteDispatch(json, *finding.dispatch, NumberOfLaunch(finding));
  });
}

}  // namespace __asan
