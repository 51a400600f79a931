#include "tool/rewrite/text/unit.h"

#include "tool/rewrite/text/unevaluated.h"

namespace heapwarden::rewrite {

Unit::Unit(const Request &request)
    : dialect(request), tokens(request.text, dialect.standard),
      unevaluated(findUnevaluated(tokens, dialect.isCxx)), edits(tokens) {}

bool Unit::needsParse(TokenRange range) const {
  const auto next = toParse.lower_bound(range.first);
  return next != toParse.end() && *next <= range.last;
}

std::string Unit::where(TokenIndex token) const {
  const Place place = tokens.place(token);
  return place.path + ":" + std::to_string(place.line);
}

std::string Unit::hookName(const llvm::Twine &stem) const {
  return ((dialect.isCxx ? "::__heapwarden_" : "__heapwarden_") + stem).str();
}

} // namespace heapwarden::rewrite
