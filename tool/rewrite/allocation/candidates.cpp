#include "tool/rewrite/allocation/candidates.h"

#include <optional>

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

constexpr MallocFunction mallocFunctions[] = {
    {"malloc", __heapwarden_form_malloc, 1},
    {"calloc", __heapwarden_form_calloc, 2},
    {"realloc", __heapwarden_form_realloc, 2},
    {"reallocarray", __heapwarden_form_reallocarray, 3},
    {"aligned_alloc", __heapwarden_form_aligned_alloc, 2},
    {"posix_memalign", __heapwarden_form_posix_memalign, 3},
    {"memalign", __heapwarden_form_memalign, 2},
    {"valloc", __heapwarden_form_valloc, 1},
    {"pvalloc", __heapwarden_form_pvalloc, 1},
    {"strdup", __heapwarden_form_strdup, 1},
    {"strndup", __heapwarden_form_strndup, 2},
    {"free", __heapwarden_form_free, 1},
};

/// Whether the parentheses start like a list of parameters, as no list of arguments does.
bool opensParameters(const Tokens &tokens, TokenIndex paren, bool isCxx) {
  TokenIndex index = paren + 1;
  if (tokens.is(index, tok::r_paren) || tokens.isWord(index, {"void", "const"}))
    return true;
  if (!tokens.isWord(index) || tokens.isWord(index, {"sizeof", "__extension__"}) ||
      (isCxx && tokens.isWord(index, {"new", "co_await", "typename", "not", "compl"})))
    return false;
  while (tokens.is(index + 1, tok::coloncolon) && tokens.isWord(index + 2))
    index += 2;
  if (tokens.is(index + 1, tok::star))
    return tokens.isWord(index, {"char", "wchar_t", "FILE", "__FILE"}) ||
           tokens.is(index + 2, tok::comma, tok::r_paren);
  if (tokens.isWord(index + 1))
    return !tokens.isWord(index + 1, {"and", "or", "xor", "bitand", "bitor", "not_eq"});
  return tokens.isWord(index, {"size_t", "int"}) && tokens.is(index + 1, tok::comma, tok::r_paren);
}

/// Whether the name may be that of a function being called, as in `f(x)` and `(std::f)(x)`.
bool looksCalled(const Tokens &tokens, TokenIndex name, bool isCxx) {
  if (tokens.is(name - 1, tok::period, tok::arrow, tok::tilde))
    return false;
  TokenIndex paren = name + 1;
  if (tokens.is(paren, tok::r_paren) && tokens.is(name - 1, tok::l_paren, tok::coloncolon))
    while (tokens.is(paren, tok::r_paren))
      ++paren;
  return tokens.is(paren, tok::l_paren) && !opensParameters(tokens, paren, isCxx);
}

/// Whether the name is called by a `return` that must be a tail call, which no hook can follow.
bool isTailCalled(const Tokens &tokens, TokenIndex name) {
  TokenIndex before = name - 1;
  while (tokens.is(before, tok::l_paren, tok::coloncolon) || tokens.isWord(before, {"std"}))
    --before;
  return tokens.isWord(before, {"return"}) && tokens.is(before - 1, tok::r_square, tok::r_paren) &&
         tokens.mentions({tokens.partner(before - 1), before}, {"musttail", "__musttail__"});
}

std::optional<Candidate::Kind> classify(const Tokens &tokens, TokenIndex word, bool isCxx) {
  const StringRef name = tokens.spelling(word);
  if (isCxx && (name == "new" || name == "delete")) {
    if (tokens.isWord(word - 1, {"operator"}))
      return std::nullopt;
    if (name == "new")
      return Candidate::New;
    return tokens.is(word - 1, tok::equal) ? std::nullopt : std::optional(Candidate::Delete);
  }
  if (!tokens.is(word + 1, tok::l_paren, tok::r_paren))
    return std::nullopt;
  if (const MallocFunction *function = findMallocFunction(name);
      function && looksCalled(tokens, word, isCxx) &&
      (function->form == __heapwarden_form_free || !isTailCalled(tokens, word)))
    return Candidate::MallocFamily;
  if (isCxx && name == "construct_at" && !tokens.isSystem(word) &&
      looksCalled(tokens, word, isCxx) && !isTailCalled(tokens, word))
    return Candidate::ConstructAt;
  return std::nullopt;
}

} // namespace

const MallocFunction *findMallocFunction(StringRef name) {
  name.consume_front("__builtin_");
  const auto *found =
      llvm::find_if(mallocFunctions, [&](const MallocFunction &f) { return f.name == name; });
  return found == std::end(mallocFunctions) ? nullptr : found;
}

Candidates::Candidates(Unit &unit) {
  const Tokens &tokens = unit.tokens;
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    if (!tokens.isWord(index) || unit.unevaluated[index])
      continue;
    if (const auto kind = classify(tokens, index, unit.dialect.isCxx)) {
      found.push_back({index, *kind, tokens.isSystem(index)});
      if (found.back().needsParse())
        unit.toParse.insert(index);
    }
  }
}

Candidate *Candidates::openAt(TokenIndex token) {
  auto next = llvm::partition_point(found, [&](const Candidate &c) { return c.token < token; });
  const bool isOpen = next != found.end() && next->token == token && next->state == Candidate::Open;
  return isOpen ? &*next : nullptr;
}

} // namespace heapwarden::rewrite
