#include "tool/fix/free_header.h"

#include "llvm/ADT/STLExtras.h"

using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

/// The `#include` lines outside braces that are in force on `line`, by their `#`.
std::vector<const SourceToken *> includesBefore(const SourceFile &file, unsigned line) {
  std::vector<const SourceToken *> includes;
  std::vector<size_t> branches;
  int braces = 0;
  for (const SourceToken &each :
       llvm::ArrayRef(file.tokens().begin(), file.tokensOn(line).begin())) {
    if (!each.inDirective)
      braces += (each.text == "{") - (each.text == "}");
    if (!each.inDirective || each.text != "#")
      continue;
    const StringRef directive = (&each + 1)->text;
    if (directive == "include" && braces == 0)
      includes.push_back(&each);
    if (directive.starts_with("if"))
      branches.push_back(includes.size());
    if (!branches.empty() && (directive.starts_with("el") || directive == "endif"))
      includes.resize(branches.back());
    if (!branches.empty() && directive == "endif")
      branches.pop_back();
  }
  return includes;
}

} // namespace

StringRef spellFree(const SourceFile &file, unsigned line, SourceEdits &edits) {
  const std::vector<const SourceToken *> includes = includesBefore(file, line);
  const auto has = [&](StringRef header) {
    return llvm::any_of(
        includes, [&](const SourceToken *hash) { return file.line(hash->line).contains(header); });
  };
  if (has("<cstdlib>"))
    return "std::free";
  if (has("<stdlib.h>"))
    return "::free";
  const StringRef neighbour = file.line(includes.empty() ? 1 : includes.back()->line);
  const StringRef lineEnd = neighbour.ends_with("\r\n") ? "\r\n" : "\n";
  // The new line goes before the last include, unless that is the first, which may be precompiled.
  size_t offset = file.offsetOf(neighbour) + (includes.size() == 1 ? neighbour.size() : 0);
  if (offset == 0 && file.text().starts_with("\xEF\xBB\xBF"))
    offset = 3;
  edits.insert({offset, 0, ("#include <cstdlib>" + lineEnd).str()});
  return "std::free";
}

} // namespace heapwarden::fix
