#include "tool/report/symbols/conversions.h"

#include "tool/report/model/names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;
using llvm::sys::path::filename;

namespace heapwarden::report {

Conversions::Conversions(const llvm::object::ObjectFile &module) {
  for (const llvm::object::SectionRef &section : module.sections()) {
    if (llvm::expectedToOptional(section.getName()) != ".heapwarden_conversions")
      continue;
    const StringRef contents = llvm::expectedToOptional(section.getContents()).value_or("");
    for (StringRef entry : llvm::split(contents, '\0')) {
      // LINE, SIZE, TYPE and PATH, between tabs.
      llvm::SmallVector<StringRef, 4> fields;
      entry.split(fields, '\t', /*MaxSplit=*/3);
      unsigned line = 0, size = 0;
      if (fields.size() == 4 && llvm::to_integer(fields[0], line) &&
          llvm::to_integer(fields[1], size))
        byLine.insert({{line, filename(fields[3])}, {fields[2], size}});
    }
  }
}

Conversion Conversions::at(const Frame &frame) const {
  const auto [first, end] = byLine.equal_range({frame.line, filename(frame.file)});
  if (first == end)
    return {};
  const Conversion &found = first->second;
  if (std::any_of(first, end, [&](const auto &other) { return other.second.type != found.type; }))
    return {};
  return {intern(readable(found.type)), found.size};
}

} // namespace heapwarden::report
