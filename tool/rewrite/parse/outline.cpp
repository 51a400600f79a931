#include "tool/rewrite/parse/outline.h"

namespace heapwarden::rewrite {
namespace {

/// Deeper scopes are taken whole.
constexpr unsigned deepestScope = 64;

void readScope(const Tokens &tokens, TokenRange scope, bool inClass, unsigned depth,
               std::vector<Declaration> &found);

/// Whether the parentheses after this word are no function's parameters.
bool takesOperand(const Tokens &tokens, TokenIndex word) {
  return tokens.isWord(word, {"__attribute__", "__attribute", "alignas", "_Alignas", "decltype",
                              "__decltype", "typeof", "__typeof", "__typeof__", "explicit",
                              "noexcept", "throw", "__asm__", "__asm", "asm", "requires", "_Atomic",
                              "_BitInt", "typeof_unqual"});
}

bool isTypeKeyword(const Tokens &tokens, TokenIndex word) {
  return tokens.isWord(word, {"void", "char", "short", "int", "long", "unsigned", "float", "double",
                              "bool", "const", "auto", "final", "struct", "union", "enum"});
}

class DeclarationReader {
public:
  DeclarationReader(const Tokens &tokens, TokenIndex first, bool inClass, unsigned depth)
      : tokens(tokens), inClass(inClass), depth(depth), result{{first, first}} {}

  Declaration read(TokenIndex limit) {
    TokenIndex index = result.range.first;
    for (; index < limit && !tokens.is(index, tok::semi); index = tokens.skip(index)) {
      if (!tokens.is(index, tok::l_brace)) {
        index = readToken(index);
      } else if (readBraces(index)) {
        index = tokens.partner(index);
        break;
      }
    }
    result.range.last = std::min(index, limit);
    result.kind = kind();
    if (parameters != 0 &&
        (result.kind == Declaration::Operator || tokens.isWord(result.range.first, {"template"})))
      result.subject = tokens.inside(parameters);
    if (isInspectable)
      result.opaqueBody = 0;
    return std::move(result);
  }

private:
  /// Returns the last token that it has dealt with.
  TokenIndex readToken(TokenIndex index) {
    if (tokens.isWord(index, {"operator"}) && angles == 0 && parameters == 0)
      return readOperator(index);
    if (tokens.is(index, tok::less) && inInitializer)
      mayListMore = false;
    else if (tokens.is(index, tok::less) && tokens.isWord(index - 1))
      ++angles;
    else if (tokens.is(index, tok::greater, tok::greatergreater))
      angles = std::max(0, angles - static_cast<int>(tokens.spelling(index).size()));
    else if (angles == 0)
      readOutsideAngles(index);
    return index;
  }

  TokenIndex readOperator(TokenIndex keyword) {
    isOperator = true;
    isQualified = tokens.is(keyword - 1, tok::coloncolon);
    TokenIndex last = keyword + 1;
    while (last < tokens.end() && !tokens.is(tokens.skip(last), tok::l_paren, tok::semi))
      last = tokens.skip(last);
    parameters = tokens.skip(last);
    return last;
  }

  void readOutsideAngles(TokenIndex index) {
    if (tokens.isWord(index)) {
      readWord(index);
    } else if (tokens.is(index, tok::l_paren) && acceptsNames() &&
               !takesOperand(tokens, index - 1)) {
      readParentheses(index);
    } else if (tokens.is(index, tok::equal)) {
      inInitializer = true;
    } else if (tokens.is(index, tok::colon)) {
      afterColon = true;
      if (parameters != 0 && !inInitializer)
        result.opaqueBody = index;
    } else if (tokens.is(index, tok::comma) && !afterColon && mayListMore) {
      inInitializer = false;
      parameters = 0;
    }
  }

  bool acceptsNames() const { return !inInitializer && !afterColon && parameters == 0; }

  void readWord(TokenIndex word) {
    isVirtual |= tokens.isWord(word, {"virtual", "override"});
    if (!acceptsNames())
      return;
    isInspectable |= tokens.isWord(word, {"constexpr", "consteval", "auto", "decltype"});
    isStatic |= tokens.isWord(word, {"static"});
    isAlias |= tokens.isWord(word, {"typedef", "using"});
    isEnum |= tokens.isWord(word, {"enum"});
    if (tokens.isWord(word, {"struct", "class", "union", "enum"})) {
      awaitsClassBody = true;
      return;
    }
    const bool endsName = tokens.is(word + 1, tok::semi, tok::comma, tok::equal, tok::l_square,
                                    tok::l_brace, tok::colon, tok::l_paren) ||
                          tokens.isWord(word + 1, {"final", "__attribute__", "__asm__", "__asm"}) ||
                          (tokens.is(word + 1, tok::less) && isSpecialized(word));
    if (endsName && !takesOperand(tokens, word) && !isTypeKeyword(tokens, word)) {
      result.names.push_back(word);
      isQualified = tokens.is(word - 1, tok::coloncolon);
      if (tokens.is(word + 1, tok::less))
        result.subject = {word + 2, std::max(word + 2, tokens.skipTemplateArguments(word + 1)) - 1};
    }
  }

  /// Whether `word<...>` is what a specialization declares, rather than a type that it uses.
  bool isSpecialized(TokenIndex word) const {
    const TokenIndex next = tokens.skipTemplateArguments(word + 1);
    return !tokens.isWord(word, {"template"}) &&
           (next == 0 || tokens.isWord(next, {"final"}) ||
            tokens.is(next, tok::l_brace, tok::colon, tok::semi, tok::equal, tok::l_paren));
  }

  void readParentheses(TokenIndex paren) {
    awaitsClassBody = false;
    const TokenRange inner = tokens.inside(paren);
    if (!tokens.is(tokens.skip(paren), tok::l_paren, tok::l_square) &&
        !tokens.is(inner.first, tok::star)) {
      parameters = paren;
      return;
    }
    // A declarator such as `(*name)`, `(name)` or `(*name(int))`.
    isPointer = inner.first != inner.last;
    for (TokenIndex index = inner.first; index <= inner.last; index = tokens.skip(index))
      if (tokens.isWord(index) && !isTypeKeyword(tokens, index))
        result.names.push_back(index);
    if (tokens.is(tokens.skip(paren), tok::l_paren))
      parameters = tokens.skip(paren);
  }

  /// Returns whether the braces end the declaration.
  bool readBraces(TokenIndex brace) {
    const TokenRange inner = tokens.inside(brace);
    if (tokens.startsRequiresExpression(
            tokens.is(brace - 1, tok::r_paren) ? tokens.partner(brace - 1) - 1 : brace - 1))
      return false;
    if (awaitsClassBody && !inInitializer) {
      awaitsClassBody = afterColon = false;
      angles = 0;
      definesType = true;
      result.isClass = !isEnum;
      if (isEnum)
        readEnumerators(inner);
      else if (depth < deepestScope)
        readScope(tokens, inner, /*inClass=*/true, depth + 1, result.members);
      return false;
    }
    const TokenIndex next = tokens.skip(brace);
    if (tokens.isWord(next, {"catch", "and", "or"}) ||
        !tokens.is(next, tok::raw_identifier, tok::l_square, tok::coloncolon, tok::r_brace,
                   tok::tilde, tok::semi, tok::eof) ||
        (tokens.is(next, tok::semi) && (parameters == 0 || inInitializer)))
      return false;
    if (result.opaqueBody == 0)
      result.opaqueBody = brace;
    return true;
  }

  void readEnumerators(TokenRange list) {
    for (TokenIndex index = list.first; index <= list.last; index = tokens.skip(index))
      if (tokens.isWord(index) && tokens.is(index - 1, tok::l_brace, tok::comma))
        result.names.push_back(index);
  }

  Declaration::Kind kind() const {
    const TokenIndex first = result.range.first;
    const bool instantiates =
        tokens.isWord(first + tokens.isWord(first, {"extern"}), {"template"}) &&
        !tokens.is(first + 1, tok::less);
    if (instantiates || tokens.isWord(first, {"static_assert", "_Static_assert"}))
      return Declaration::Leaf;
    if (tokens.isWord(first + 1, {"namespace"}) || (angles != 0 && !definesType))
      return Declaration::Structural;
    if (isQualified && !isAlias && !definesType && !isInspectable && !inClass)
      return Declaration::Leaf;
    if (isOperator)
      return isAlias || (inClass && !tokens.isWord(first, {"template"})) ? Declaration::Structural
                                                                         : Declaration::Operator;
    const bool isFunction = parameters != 0 && !isPointer && !isVirtual;
    const bool isNestedClass = definesType && tokens.is(result.range.last - 1, tok::r_brace);
    if (result.names.empty() || (inClass && !isFunction && !isAlias && !isStatic && !isNestedClass))
      return Declaration::Structural;
    return Declaration::Named;
  }

  const Tokens &tokens;
  bool inClass;
  unsigned depth;
  Declaration result;

  /// The opening parenthesis of a function's parameters, or 0.
  TokenIndex parameters = 0;
  int angles = 0;
  bool afterColon = false;
  bool inInitializer = false;
  /// Whether a comma starts another declarator, rather than a template argument in an initializer.
  bool mayListMore = true;
  bool awaitsClassBody = false;
  bool definesType = false;
  bool isAlias = false;
  bool isEnum = false;
  /// Its value or its type may come from its body.
  bool isInspectable = false;
  bool isOperator = false;
  bool isPointer = false;
  bool isQualified = false;
  bool isStatic = false;
  bool isVirtual = false;
};

/// The brace that opens a namespace or a linkage specification starting here, or 0.
TokenIndex scopeBrace(const Tokens &tokens, TokenIndex index) {
  if (tokens.isWord(index, {"extern"}) && tokens.is(index + 1, tok::string_literal))
    return tokens.is(index + 2, tok::l_brace) ? index + 2 : 0;
  if (!tokens.isWord(index + tokens.isWord(index, {"inline"}), {"namespace"}))
    return 0;
  while (!tokens.is(index, tok::l_brace, tok::semi, tok::eof))
    index = tokens.skip(index);
  return tokens.is(index, tok::l_brace) ? index : 0;
}

void readScope(const Tokens &tokens, TokenRange scope, bool inClass, unsigned depth,
               std::vector<Declaration> &found) {
  for (TokenIndex index = scope.first; index <= scope.last;) {
    if (inClass && tokens.isWord(index, {"public", "protected", "private"}) &&
        tokens.is(index + 1, tok::colon)) {
      index += 2;
    } else if (tokens.is(index, tok::semi)) {
      ++index;
    } else if (const TokenIndex brace = inClass ? 0 : scopeBrace(tokens, index)) {
      if (depth < deepestScope)
        readScope(tokens, tokens.inside(brace), inClass, depth + 1, found);
      index = tokens.skip(brace);
    } else {
      found.push_back(DeclarationReader(tokens, index, inClass, depth).read(scope.last));
      index = found.back().range.last + 1;
    }
  }
}

} // namespace

std::vector<Declaration> outline(const Tokens &tokens) {
  std::vector<Declaration> found;
  readScope(tokens, {1, tokens.end() - 1}, /*inClass=*/false, 0, found);
  return found;
}

} // namespace heapwarden::rewrite
