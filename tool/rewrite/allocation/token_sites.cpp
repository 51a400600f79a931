#include "tool/rewrite/allocation/token_sites.h"

#include "tool/rewrite/allocation/hook_calls.h"

#include "llvm/ADT/StringMap.h"

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

/// The token after a new-type-id without its array bounds, or 0.
TokenIndex skipTypeName(const Tokens &tokens, TokenIndex index) {
  while (index != 0 && !tokens.isWord(index, {"and", "or", "not_eq"})) {
    if (tokens.isWord(index, {"decltype", "__decltype", "typeof", "__typeof", "__typeof__",
                              "__attribute__", "__underlying_type", "_Atomic"}))
      index = tokens.skip(index + 1);
    else if (tokens.isWord(index) && tokens.is(index + 1, tok::less))
      index = tokens.skipTemplateArguments(index + 1);
    else if (tokens.is(index, tok::raw_identifier, tok::coloncolon, tok::star))
      ++index;
    else
      break;
  }
  return index;
}

bool mayBePointer(const Tokens &tokens, TokenRange placement) {
  if (tokens.mentions(placement, {"nothrow", "nothrow_t", "align_val_t"}))
    return false;
  // A comma after `<` may separate template arguments.
  const TokenIndex comma = tokens.findOutsideBrackets(placement, tok::comma);
  return comma == 0 || tokens.findOutsideBrackets({placement.first, comma}, tok::less) != 0;
}

/// Whether a type written without bounds can name an array, given the initializer at `next`.
bool mayBeArray(const Tokens &tokens, TokenRange type, TokenIndex next) {
  if (tokens.is(type.last, tok::star) || tokens.mentions(type, {"auto"}))
    return false;
  return !tokens.is(next, tok::l_paren) || tokens.is(next + 1, tok::r_paren) ||
         tokens.is(tokens.partner(next) - 1, tok::ellipsis);
}

/// Whether the parentheses after `new` hold a placement. `new (a)(b)` may be read either way, and
/// as a placement it claims no type.
bool opensPlacement(const Tokens &tokens, TokenIndex paren) {
  const TokenIndex next = tokens.skip(paren);
  return tokens.is(next, tok::raw_identifier, tok::coloncolon) ||
         (tokens.is(next, tok::l_paren) && !tokens.is(next + 1, tok::r_paren));
}

void readNew(Unit &unit, Candidate &site) {
  const Tokens &tokens = unit.tokens;
  TokenIndex next = site.token + 1;
  Form form = __heapwarden_form_new;
  if (tokens.is(next, tok::l_paren) && opensPlacement(tokens, next)) {
    if (mayBePointer(tokens, tokens.inside(next)))
      form = __heapwarden_form_placement_new;
    next = tokens.skip(next);
  }
  if (form == __heapwarden_form_placement_new && site.isSystem) {
    site.state = Candidate::NoSite;
    return;
  }

  TokenRange type{};
  bool hasBounds = false;
  if (tokens.is(next, tok::l_paren)) {
    type = tokens.inside(next);
    hasBounds = tokens.is(type.last, tok::r_square) &&
                !tokens.is(tokens.partner(type.last) - 1, tok::r_paren);
    next = tokens.skip(next);
  } else {
    const TokenIndex afterName = skipTypeName(tokens, next);
    if (afterName <= next)
      return;
    type = {next, afterName - 1};
    for (next = afterName; tokens.is(next, tok::l_square); next = tokens.skip(next))
      hasBounds = true;
  }

  std::optional<TokenRange> possibleArray;
  if (form == __heapwarden_form_new && hasBounds)
    form = __heapwarden_form_new_array;
  else if (form == __heapwarden_form_new && mayBeArray(tokens, type, next))
    possibleArray = type;
  if (tokens.is(next, tok::l_paren, tok::l_brace))
    next = tokens.skip(next);
  const TokenIndex first = site.token - tokens.is(site.token - 1, tok::coloncolon);
  if (form == __heapwarden_form_placement_new && !hasBounds)
    return hookPlacement(unit, site, {first, next - 1});
  hookNew(unit, site, {first, next - 1}, form, possibleArray);
}

/// A delete-expression is void, so no binary operator but the comma can follow its operand.
void readDelete(Unit &unit, Candidate &site) {
  const Tokens &tokens = unit.tokens;
  const bool isArray = tokens.is(site.token + 1, tok::l_square);
  const TokenIndex first = isArray ? tokens.skip(site.token + 1) : site.token + 1;
  TokenIndex next = first;
  while (!tokens.endsGroup(next) && !tokens.is(next, tok::comma, tok::colon))
    next = tokens.is(next, tok::less) ? tokens.skipTemplateArguments(next) : tokens.skip(next);
  if (next > first)
    hookDelete(unit, site, {first, next - 1},
               isArray ? __heapwarden_form_delete_array : __heapwarden_form_delete);
}

/// Whether the name can only mean the C library's function: nothing else in the user's files or
/// among the candidates bears it.
bool namesOnlyLibcFunction(const Unit &unit, Candidates &candidates, StringRef name) {
  for (const Candidate &candidate : candidates.all())
    if (candidate.state == Candidate::NoSite && unit.tokens.spelling(candidate.token) == name)
      return false;
  const Tokens &tokens = unit.tokens;
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    if (!tokens.isWord(index, {name}) || tokens.isSystem(index))
      continue;
    const bool followsType = tokens.is(index - 1, tok::star, tok::amp, tok::greater) ||
                             (tokens.isWord(index - 1) &&
                              !tokens.isWord(index - 1, {"return", "else", "do", "co_return"}));
    if (followsType)
      return false;
  }
  return true;
}

void readMallocCall(Unit &unit, Candidate &site) {
  const Tokens &tokens = unit.tokens;
  TokenIndex first = site.token;
  if (tokens.is(first - 1, tok::coloncolon)) {
    --first;
    if (tokens.isWord(first - 1, {"std"}))
      first -= tokens.is(first - 2, tok::coloncolon) ? 2 : 1;
    else if (tokens.is(first - 1, tok::greater) ||
             (tokens.isWord(first - 1) && !tokens.isWord(first - 1, {"return", "else"})))
      return;
  }
  if (!tokens.is(site.token + 1, tok::l_paren))
    return;
  const MallocFunction &function = *findMallocFunction(tokens.spelling(site.token));
  site.mayLackType = function.takesTypeFromUse() && !site.isSystem;
  hookMallocCall(unit, site, {first, tokens.partner(site.token + 1)},
                 function.copiesString() ? KnownType{"char", 1ul << __heapwarden_size_shift}
                                         : KnownType());
}

} // namespace

void hookTokenSites(Unit &unit, Candidates &candidates) {
  llvm::StringMap<bool> isLibcName;
  for (Candidate &site : candidates.all()) {
    if (site.state != Candidate::Open)
      continue;
    if (site.kind == Candidate::New) {
      readNew(unit, site);
    } else if (site.kind == Candidate::Delete) {
      readDelete(unit, site);
    } else if (site.kind == Candidate::MallocFamily) {
      auto [entry, isNew] = isLibcName.try_emplace(unit.tokens.spelling(site.token));
      if (isNew)
        entry->second = namesOnlyLibcFunction(unit, candidates, entry->first());
      if (entry->second)
        readMallocCall(unit, site);
    }
  }
}

} // namespace heapwarden::rewrite
