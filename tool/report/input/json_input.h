// Reading JSON of any origin within bounds on memory and stack.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/Support/JSON.h"

namespace heapwarden::report {

/// Parses one object, which stands at `line` of its file. Errors start with "LINE: ".
llvm::Expected<llvm::json::Object> parseObject(llvm::StringRef text, size_t line);

/// Parses an object whose bulk lies in arrays of objects. Each element goes to `take`, with its
/// array's name and its line, and is 0 in the result. A whole tree of LLVM's values would need
/// some fifty times the text's size.
llvm::Expected<llvm::json::Object> parseInPieces(
    llvm::StringRef text,
    llvm::function_ref<void(llvm::StringRef array, llvm::StringRef element, size_t line)> take);

/// Reads an object's fields. An absent field keeps its value; the first bad one is remembered.
class FieldReader {
public:
  /// With `holdsBytes`, each character of a string stands for one byte.
  explicit FieldReader(const llvm::json::Object &object, bool holdsBytes = false)
      : object(object), holdsBytes(holdsBytes) {}

  template <class T> void operator()(llvm::StringRef name, T &out) {
    if (const llvm::json::Value *value = object.get(name); value && !value->getAsNull())
      if (!read(*value, out))
        reject(name);
  }
  template <class T> void operator()(Field name, T &out) { (*this)(wordFor(name), out); }
  void reject(llvm::StringRef name);
  void reject(Field name) { reject(wordFor(name)); }
  /// Names the first bad field, after "LINE: ".
  llvm::Error takeError(size_t line) const;
  /// Reads a nested object with `readFields`; its bad fields count as this one's.
  void nested(llvm::StringRef name, const llvm::json::Value &value,
              llvm::function_ref<void(FieldReader &)> readFields);

  const llvm::json::Object &object;

private:
  using Value = llvm::json::Value;
  static bool read(const Value &value, bool &out);
  static bool read(const Value &value, int64_t &out);
  static bool read(const Value &value, uint64_t &out);
  static bool read(const Value &value, unsigned &out);
  bool read(const Value &value, llvm::StringRef &out) const;
  bool read(const Value &value, std::string &out) const;
  bool read(const Value &value, Operation &out) const;
  /// A later release may know more words, and its reports must still open.
  template <protocol::Vocabulary T> bool read(const Value &value, std::optional<T> &out) const {
    out = protocol::parseWord<T>(value.getAsString().value_or(""));
    return value.kind() == Value::String;
  }
  template <class T> bool read(const Value &value, std::optional<T> &out) const {
    return read(value, out.emplace());
  }
  template <class T> bool read(const Value &value, std::vector<T> &out) const {
    const llvm::json::Array *array = value.getAsArray();
    return array &&
           llvm::all_of(*array, [&](const Value &each) { return read(each, out.emplace_back()); });
  }

  bool holdsBytes;
  std::string badField;
};

/// The fields that a finding has both as a record and in a report.
void readFindingFields(FieldReader &field, Finding &finding);

} // namespace heapwarden::report
