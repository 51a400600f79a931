#include "tool/rewrite/rewriter.h"

#include "tool/rewrite/allocation/conversions.h"
#include "tool/rewrite/allocation/holder_frames.h"
#include "tool/rewrite/allocation/large_locals.h"
#include "tool/rewrite/allocation/parsed_sites.h"
#include "tool/rewrite/allocation/test_frames.h"
#include "tool/rewrite/allocation/token_sites.h"
#include "tool/rewrite/bounds/subscripts.h"
#include "tool/rewrite/parse/parse.h"
#include "tool/rewrite/prelude.h"

namespace heapwarden::rewrite {
namespace {

/// Clang's source locations cover 2 GiB, for the text and its macro expansions together.
constexpr size_t maxTextBytes = size_t{1} << 30;

/// One try at a text, with one parse.
class Attempt {
public:
  explicit Attempt(const Request &request) : unit(request), candidates(unit) {
    askForConversions(unit);
    if (unit.dialect.checksBounds)
      askForSubscripts(unit);
  }

  llvm::Error hookParsedSites(Extent extent) {
    if (unit.toParse.empty())
      return llvm::Error::success();
    return parse(unit, extent, [&](clang::ASTContext &context) { findSites(context); })
        .moveInto(errors);
  }

  /// Whether the parse has accounted for everything that it was asked about.
  bool isSettled() {
    return errors.empty() && llvm::none_of(candidates.all(), [](const Candidate &candidate) {
             return candidate.mayLackType ||
                    (candidate.needsParse() && candidate.state == Candidate::Open);
           });
  }

  Result finish() {
    hookTokenSites(unit, candidates);
    exemptLargeLocals(unit);
    keepTestFrames(unit);
    Result result;
    for (const ParseError &error : errors)
      noteError(error, result);
    for (const Candidate &candidate : candidates.all())
      if (candidate.isCounted())
        count(candidate, result);
    if (!unit.edits.empty() || !unit.declarations.empty())
      result.text = editedText(unit);
    return result;
  }

private:
  void findSites(clang::ASTContext &context) {
    AllocationFinder allocations(unit, context, candidates);
    ConversionFinder conversions(unit, context);
    HolderFinder holders(unit, context);
    SubscriptFinder subscripts(unit, context);
    llvm::SmallVector<Finder *> finders{&allocations, &conversions};
    if (unit.dialect.optimizes)
      finders.push_back(&holders);
    if (unit.dialect.checksBounds)
      finders.push_back(&subscripts);
    walk(unit, context, finders);
    conversions.declareTable();
  }

  void noteError(const ParseError &error, Result &result) {
    const std::string where = unit.where(error.token);
    result.parseErrors.push_back(where + ": Clang cannot parse this: " + error.message);
    const std::string lost = where + ": a parse error may have left a subscript unchecked";
    if (unit.dialect.checksBounds && sharesStatementWithSubscript(unit.tokens, error.token) &&
        (result.shortfalls.empty() || result.shortfalls.back() != lost))
      result.shortfalls.push_back(lost);
  }

  void count(const Candidate &site, Result &result) const {
    ++result.sitesFound;
    if (site.state == Candidate::Open)
      return result.shortfalls.push_back(unit.where(site.token) + ": this site was not reached");
    ++result.sitesReached;
    if (site.mayLackType)
      result.shortfalls.push_back(unit.where(site.token) +
                                  ": a parse error may have cost this site its type");
  }

  Unit unit;
  Candidates candidates;
  std::vector<ParseError> errors;
};

} // namespace

llvm::Expected<Result> insertHooks(const Request &request) {
  if (request.text.size() > maxTextBytes)
    return llvm::createStringError("its preprocessed text is larger than 1 GiB");
  // A slice is a guess, so it stands only if every candidate is accounted for. Subscripts are not
  // counted, so nothing would show that one was lost.
  if (!request.bounds && !request.parsesWhole) {
    Attempt attempt(request);
    if (!llvm::errorToBool(attempt.hookParsedSites(Extent::Slice)) && attempt.isSettled())
      return attempt.finish();
  }
  Attempt attempt(request);
  if (llvm::Error error = attempt.hookParsedSites(Extent::Whole))
    return error;
  return attempt.finish();
}

} // namespace heapwarden::rewrite
