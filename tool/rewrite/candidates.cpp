#include "tool/rewrite/candidates.h"

#include <optional>

using llvm::StringRef;

namespace heapwarden {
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

/// The last token of the unevaluated operand that follows this token, or 0.
TokenIndex unevaluatedOperandEnd(const Tokens &tokens, TokenIndex word, bool isCxx) {
  const TokenIndex next = word + 1;
  if (!tokens.isWord(word) || !tokens.is(next, tok::l_paren, tok::l_brace))
    return 0;
  if (isCxx && tokens.startsRequiresExpression(word)) {
    const TokenIndex body = tokens.is(next, tok::l_paren) ? tokens.skip(next) : next;
    return tokens.is(body, tok::l_brace) ? tokens.partner(body) : 0;
  }
  if (tokens.isWord(word, {"_Generic"}))
    return tokens.findOutsideBrackets({next + 1, tokens.partner(next)}, tok::comma);
  const bool isOperator =
      tokens.isWord(word, {"sizeof", "typeof", "__typeof", "__typeof__", "alignof", "_Alignof",
                           "__alignof", "__alignof__", "__attribute__", "_Static_assert",
                           "__builtin_constant_p", "__builtin_object_size", "__builtin_offsetof",
                           "__builtin_dynamic_object_size", "__builtin_classify_type"}) ||
      (isCxx && tokens.isWord(word, {"decltype", "__decltype", "noexcept", "typeid"}));
  return isOperator && tokens.is(next, tok::l_paren) ? tokens.partner(next) : 0;
}

/// Whether braces inside an unevaluated operand are the body of a lambda, which may run.
bool opensLambdaBody(const Tokens &tokens, TokenIndex brace) {
  TokenIndex before = brace - 1;
  if (tokens.is(before, tok::r_paren))
    before = tokens.partner(before) - 1;
  if (tokens.isWord(before, {"requires"}) || tokens.is(brace - 1, tok::l_paren))
    return false;
  return tokens.findOutsideBrackets({brace + 1, tokens.partner(brace)}, tok::semi) != 0;
}

std::vector<bool> findUnevaluated(const Tokens &tokens, bool isCxx) {
  struct Region {
    TokenIndex last;
    bool unevaluated;
  };
  std::vector<bool> marks(tokens.end() + 1);
  std::vector<Region> regions{{tokens.end(), false}};
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    while (regions.back().last < index)
      regions.pop_back();
    const bool unevaluated = regions.back().unevaluated;
    marks[index] = unevaluated;
    if (const TokenIndex last = unevaluatedOperandEnd(tokens, index, isCxx))
      regions.push_back({last, true});
    else if (unevaluated && isCxx && tokens.is(index, tok::l_brace) &&
             opensLambdaBody(tokens, index))
      regions.push_back({tokens.partner(index), false});
  }
  return marks;
}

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

std::optional<Candidate::Kind> classify(const Tokens &tokens, TokenIndex word,
                                        const Dialect &dialect) {
  const bool isCxx = dialect.isCxx;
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
  if (findMallocFunction(name) && looksCalled(tokens, word, isCxx))
    return Candidate::MallocFamily;
  if (isCxx && name == "construct_at" && !tokens.isSystem(word) && looksCalled(tokens, word, isCxx))
    return Candidate::ConstructAt;
  return std::nullopt;
}

unsigned long findDeleteFlags(const Tokens &tokens) {
  unsigned long flags = __heapwarden_global_delete;
  TokenIndex nestedUntil = 0;
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    // Only `extern "C++" {` opens braces whose declarations are global.
    if (tokens.is(index, tok::l_brace) && !tokens.is(index - 1, tok::string_literal))
      nestedUntil = std::max(nestedUntil, tokens.partner(index));
    if (!tokens.isWord(index, {"operator"}) || !tokens.isWord(index + 1, {"delete"}))
      continue;
    if (index < nestedUntil && !tokens.is(index - 1, tok::coloncolon, tok::semi, tok::l_brace))
      flags &= ~__heapwarden_global_delete;
    const TokenIndex parameters = index + 2;
    if (tokens.is(parameters, tok::l_paren) &&
        tokens.mentions(tokens.inside(parameters), {"destroying_delete_t"}))
      flags |= __heapwarden_may_destroy;
  }
  return flags;
}

} // namespace

const MallocFunction *findMallocFunction(StringRef name) {
  name.consume_front("__builtin_");
  const auto *found =
      llvm::find_if(mallocFunctions, [&](const MallocFunction &f) { return f.name == name; });
  return found == std::end(mallocFunctions) ? nullptr : found;
}

Candidates::Candidates(const Tokens &tokens, const Dialect &dialect)
    : operatorDeleteFlags(dialect.isCxx ? findDeleteFlags(tokens) : 0),
      unevaluated(findUnevaluated(tokens, dialect.isCxx)) {
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    if (dialect.checksBounds && !tokens.isSystem(index))
      toParse.push_back(index);
    if (!tokens.isWord(index) || unevaluated[index])
      continue;
    if (const auto kind = classify(tokens, index, dialect)) {
      found.push_back({index, *kind, tokens.isSystem(index)});
      if (found.back().needsParse())
        toParse.push_back(index);
    }
  }
}

Candidate *Candidates::openAt(TokenIndex token) {
  auto next = llvm::partition_point(found, [&](const Candidate &c) { return c.token < token; });
  const bool isOpen = next != found.end() && next->token == token && next->state == Candidate::Open;
  return isOpen ? &*next : nullptr;
}

bool Candidates::needParse(TokenRange range) const {
  auto next = llvm::lower_bound(toParse, range.first);
  return next != toParse.end() && *next <= range.last;
}

} // namespace heapwarden
