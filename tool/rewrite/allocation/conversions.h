// Records the type that a wrapper's result is converted to, as in `(Node *)xmalloc(n)`.
//
// Only a stack shows whether a function is a wrapper. So these calls take no hook and cost nothing:
// they go into a table in the object file, where a report can look up the line of a frame.
#pragma once

#include "tool/rewrite/parse/walk.h"

namespace heapwarden::rewrite {

/// Asks for a parse of the user's calls of functions that seem to return `void *`.
void askForConversions(Unit &unit);

class ConversionFinder : public Finder {
public:
  using Finder::Finder;

  using Finder::visit;
  void visit(const clang::Stmt &statement, const Surroundings &around) override;
  /// Follows the last visit. docs/rewriter.md gives the table's format.
  void declareTable();

private:
  std::set<std::string> entries;
};

} // namespace heapwarden::rewrite
