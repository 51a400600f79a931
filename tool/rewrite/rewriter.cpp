#include "tool/rewrite/rewriter.h"

#include "tool/rewrite/allocation_sites.h"
#include "tool/rewrite/bounds_sites.h"
#include "tool/rewrite/library_sites.h"
#include "tool/rewrite/parse.h"
#include "tool/rewrite/token_sites.h"

namespace heapwarden {

/// Clang's source locations cover 2 GiB, for the text and its macro expansions together.
constexpr size_t maxTextBytes = size_t{1} << 30;

llvm::Expected<RewriteResult> rewrite(const RewriteRequest &request) {
  if (request.text.size() > maxTextBytes)
    return llvm::createStringError("its preprocessed text is larger than 1 GiB");
  Unit unit(request);
  if (unit.candidates.needParse({0, unit.tokens.end()})) {
    llvm::Error error = parse(unit, [&](clang::ASTContext &context) {
      AllocationFinder allocations(unit, context);
      LibraryFinder libraryCalls(unit, context);
      BoundsFinder accesses(unit, context);
      llvm::SmallVector<Finder *> finders{&allocations, &libraryCalls};
      if (request.bounds)
        finders.push_back(&accesses);
      walk(unit, context, finders);
    });
    if (error)
      return error;
  }
  hookTokenSites(unit);

  RewriteResult result;
  for (const Candidate &candidate : unit.candidates.all()) {
    if (!candidate.isCounted())
      continue;
    ++result.sitesFound;
    if (candidate.state == Candidate::Open) {
      const Place place = unit.tokens.place(candidate.token);
      result.missedSites.push_back(place.path + ":" + std::to_string(place.line));
    }
  }
  if (!unit.edits.empty())
    result.text = unit.prelude.surround(unit.tokens, unit.edits, unit.dialect);
  return result;
}

} // namespace heapwarden
