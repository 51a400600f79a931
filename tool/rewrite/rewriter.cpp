#include "tool/rewrite/rewriter.h"

#include "tool/rewrite/allocation_sites.h"
#include "tool/rewrite/bounds_sites.h"
#include "tool/rewrite/holder_frames.h"
#include "tool/rewrite/parse.h"
#include "tool/rewrite/token_sites.h"

namespace heapwarden {
namespace {

/// Clang's source locations cover 2 GiB, for the text and its macro expansions together.
constexpr size_t maxTextBytes = size_t{1} << 30;

llvm::Error hookParsedSites(Unit &unit, Extent extent) {
  if (!unit.candidates.needParse({0, unit.tokens.end()}))
    return llvm::Error::success();
  return parse(unit, extent, [&](clang::ASTContext &context) {
    AllocationFinder allocations(unit, context);
    HolderFinder holders(unit, context);
    BoundsFinder accesses(unit, context);
    llvm::SmallVector<Finder *> finders{&allocations};
    if (unit.dialect.optimizes)
      finders.push_back(&holders);
    if (unit.dialect.checksBounds)
      finders.push_back(&accesses);
    walk(unit, context, finders);
  });
}

/// Whether the parse has accounted for everything that it was asked about.
bool isSettled(Unit &unit) {
  return llvm::none_of(unit.candidates.all(), [](const Candidate &candidate) {
    return candidate.needsParse() && candidate.state == Candidate::Open;
  });
}

RewriteResult finish(Unit &unit) {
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

} // namespace

llvm::Expected<RewriteResult> rewrite(const RewriteRequest &request) {
  if (request.text.size() > maxTextBytes)
    return llvm::createStringError("its preprocessed text is larger than 1 GiB");
  // A slice is a guess, so it stands only if every candidate is accounted for. Accesses have no
  // candidates to count.
  if (!request.bounds) {
    Unit unit(request);
    if (!llvm::errorToBool(hookParsedSites(unit, Extent::Slice)) && isSettled(unit))
      return finish(unit);
  }
  Unit unit(request);
  if (llvm::Error error = hookParsedSites(unit, Extent::Whole))
    return error;
  return finish(unit);
}

} // namespace heapwarden
