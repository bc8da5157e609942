// Reads a JSON object. A key that is absent or null gives an empty value, and
// one of the wrong type is an error that names it. SPDX-License-Identifier:
// Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_FIELDS_H
#define AMDGPU_ASAN_REPORT_FIELDS_H

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <llvm/Support/JSON.h>

namespace amdgpu_asan {

struct FormatError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Names and paths are bytes, so those that are not UTF-8 become U+FFFD.
llvm::json::Value parseJson(llvm::StringRef Text);

/// Refers to the value and to its parent, which must outlive it.
class Fields {
public:
  explicit Fields(const llvm::json::Value &Root)
      : Fields(Root, nullptr, "", std::nullopt) {}

  bool has(llvm::StringRef Key) const { return find(Key); }
  void require(llvm::StringRef Key) const;

  std::string text(llvm::StringRef Key) const;
  bool flag(llvm::StringRef Key) const;
  /// An unsigned number keeps its bits.
  std::optional<std::int64_t> number(llvm::StringRef Key) const;
  /// For a pid, a rank or a line.
  std::optional<unsigned> smallNumber(llvm::StringRef Key) const;
  std::vector<std::string> texts(llvm::StringRef Key) const;
  std::vector<std::int64_t> numbers(llvm::StringRef Key) const;
  /// An absent object has no keys.
  Fields object(llvm::StringRef Key) const;

  template <typename Reader>
  auto optional(llvm::StringRef Key, Reader Read) const {
    return has(Key) ? std::optional(Read(object(Key))) : std::nullopt;
  }

  template <typename Reader> auto list(llvm::StringRef Key, Reader Read) const {
    std::vector<std::invoke_result_t<Reader, const Fields &>> Items;
    for (const llvm::json::Value &Element : array(Key))
      Items.push_back(Read(Fields(Element, this, Key, Items.size())));
    return Items;
  }

private:
  Fields(const llvm::json::Value &Contents, const Fields *Parent,
         llvm::StringRef Key, std::optional<std::size_t> Index);

  const llvm::json::Value *find(llvm::StringRef Key) const;
  const llvm::json::Array &array(llvm::StringRef Key) const;
  std::string textOf(const llvm::json::Value &Each, llvm::StringRef Key) const;
  std::int64_t numberOf(const llvm::json::Value &Each,
                        llvm::StringRef Key) const;
  std::string path() const;
  [[noreturn]] void fail(llvm::StringRef Key, const char *Fault) const;

  const llvm::json::Object *Members;
  const Fields *Parent;
  llvm::StringRef OwnKey;
  std::optional<std::size_t> Index;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_FIELDS_H
