// Writing JSON fields that hold users' text.
#pragma once

#include "tool/report/model/finding.h"
#include "tool/support/plain_text.h"

#include "llvm/Support/JSON.h"

namespace heapwarden::report {

inline llvm::json::Value jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? llvm::json::Value(text) : llvm::json::Value(validText(text));
}

/// Writes an object's fields, and leaves out those that are empty, false or absent.
struct FieldWriter {
  llvm::json::OStream &json;

  void operator()(llvm::StringRef name, llvm::StringRef text) const {
    if (!text.empty())
      json.attribute(name, jsonText(text));
  }
  void operator()(llvm::StringRef name, const Operation &operation) const {
    (*this)(name, operation.word());
  }
  template <std::integral T> void operator()(llvm::StringRef name, T value) const {
    if (value)
      json.attribute(name, value);
  }
  template <protocol::Vocabulary T>
  void operator()(llvm::StringRef name, std::optional<T> value) const {
    if (value)
      json.attribute(name, wordFor(*value));
  }
  template <class T> void operator()(Field name, const T &value) const {
    (*this)(wordFor(name), value);
  }
  void operator()(llvm::StringRef name, const Facts::Number &value) const {
    if (value)
      json.attribute(name, *value);
  }
  void operator()(llvm::StringRef name, const std::vector<llvm::StringRef> &texts) const {
    if (!texts.empty())
      json.attributeArray(name, [&] {
        for (llvm::StringRef text : texts)
          json.value(jsonText(text));
      });
  }
};

/// An array with one element on each line, which suits both `diff` and a large report.
template <class Range, class WriteFields>
void writeLines(llvm::json::OStream &json, llvm::StringRef name, Range &&range,
                WriteFields writeFields) {
  json.attributeArray(name, [&] {
    for (auto &&each : range)
      json.rawValue([&](llvm::raw_ostream &out) {
        llvm::json::OStream line(out);
        line.object([&] { writeFields(FieldWriter{line}, each); });
      });
  });
}

} // namespace heapwarden::report
