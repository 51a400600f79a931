// What an event did: it used a form of allocation or release, or another library call.
#pragma once

#include "runtime/protocol/forms.h"

#include "llvm/ADT/StringRef.h"

namespace heapwarden::report {

using protocol::Form;

class Operation {
public:
  Operation() = default;
  explicit Operation(llvm::StringRef word)
      : spelling(word), form(protocol::parseWord<Form>(word).value_or(Form::Other)) {}

  /// `new[]`, `free`, `memcpy`; empty for a plain access, and where it is not known.
  llvm::StringRef word() const { return spelling; }
  bool empty() const { return spelling.empty(); }
  bool operator==(const Operation &) const = default;
  bool operator==(Form other) const { return form == other; }

  bool isOperator() const {
    return form == Form::New || form == Form::NewArray || form == Form::Delete ||
           form == Form::DeleteArray;
  }
  bool resizes() const { return form == Form::Realloc || form == Form::Reallocarray; }
  /// For an allocation, the release that matches it.
  Form release() const {
    return form == Form::New        ? Form::Delete
           : form == Form::NewArray ? Form::DeleteArray
                                    : Form::Free;
  }

private:
  llvm::StringRef spelling;
  Form form = Form::Other;
};

} // namespace heapwarden::report
