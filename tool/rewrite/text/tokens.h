// Preprocessed text as an array of tokens, with what its line markers say of them.
#pragma once

#include "clang/Basic/LangStandard.h"
#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace heapwarden::rewrite {

namespace tok = clang::tok;
using TokenIndex = unsigned;

/// Both ends belong to the range.
struct TokenRange {
  TokenIndex first;
  TokenIndex last;
  bool contains(TokenIndex index) const { return first <= index && index <= last; }
};

/// A line that starts with `#`, with its continuations and without its line break.
struct Directive {
  unsigned begin;
  unsigned end;
  bool isPragma;
};

/// The text from one line marker to the next.
struct Stretch {
  unsigned begin;
  TokenIndex firstToken;
  /// As the marker spells it, with escapes and without quotes.
  llvm::StringRef file;
  unsigned line;
  /// Whether the file is a system header. A system macro expanded in the user's file is not.
  bool isSystem;
};

struct Place {
  std::string path;
  unsigned line;
};

/// An end-of-file token stands at both ends, so every real token has two neighbours.
class Tokens {
public:
  Tokens(llvm::StringRef text, clang::LangStandard::Kind standard);

  llvm::StringRef text() const { return source; }
  /// The index of the last end-of-file token.
  TokenIndex end() const { return tokens.size() - 1; }
  tok::TokenKind kind(TokenIndex index) const { return tokens[index].kind; }
  unsigned offset(TokenIndex index) const { return tokens[index].offset; }
  unsigned endOffset(TokenIndex index) const { return offset(index) + tokens[index].length; }
  llvm::StringRef spelling(TokenIndex index) const {
    return source.substr(offset(index), tokens[index].length);
  }
  /// The tokens on one line, for use inside an inserted text.
  std::string spelling(TokenRange range) const;

  /// Whether a second copy of the tokens would be short, and declare nothing a second time.
  bool canRepeat(TokenRange range) const;

  template <class... Kinds> bool is(TokenIndex index, Kinds... kinds) const {
    return ((kind(index) == kinds) || ...);
  }
  /// Keywords count as words.
  bool isWord(TokenIndex index) const { return is(index, tok::raw_identifier); }
  bool isWord(TokenIndex index, std::initializer_list<llvm::StringRef> words) const {
    return isWord(index) && llvm::is_contained(words, spelling(index));
  }
  bool opens(TokenIndex index) const {
    return is(index, tok::l_paren, tok::l_square, tok::l_brace);
  }
  /// The bracket that matches this one; for any other token, itself.
  TokenIndex partner(TokenIndex index) const { return tokens[index].partner; }
  TokenRange inside(TokenIndex bracket) const { return {bracket + 1, partner(bracket) - 1}; }
  bool mentions(TokenRange range, std::initializer_list<llvm::StringRef> words) const;
  /// The token after this one, or after the group that it opens.
  TokenIndex skip(TokenIndex index) const {
    return std::min(std::max(index, partner(index)) + 1, end());
  }
  /// The token after the template arguments that `<` opens, or 0 if nothing closes them.
  TokenIndex skipTemplateArguments(TokenIndex index) const;
  /// Whether this is `requires` and starts an expression. A requires-clause can look the same, with
  /// a function's body for the braces, but it follows a declarator or a template's parameters.
  bool startsRequiresExpression(TokenIndex index) const;
  bool endsGroup(TokenIndex index) const {
    return is(index, tok::semi, tok::r_paren, tok::r_square, tok::r_brace, tok::eof);
  }
  /// The first token of this kind in the range and outside its inner brackets, or 0.
  TokenIndex findOutsideBrackets(TokenRange range, tok::TokenKind wanted) const;

  /// The last token that starts at or before the offset.
  TokenIndex at(unsigned offset) const;
  bool isSystem(TokenIndex index) const { return stretchOf(index).isSystem; }
  bool isSystemAt(unsigned offset) const;
  Place place(TokenIndex index) const;
  /// The pragmas between this token and the one before.
  std::vector<llvm::StringRef> pragmasBefore(TokenIndex index) const;

  llvm::ArrayRef<Directive> directives() const { return directiveLines; }
  llvm::ArrayRef<Stretch> stretches() const { return markedStretches; }

private:
  struct Token {
    unsigned offset;
    unsigned length;
    TokenIndex partner;
    tok::TokenKind kind;
  };

  void add(tok::TokenKind kind, unsigned offset, unsigned length, std::vector<TokenIndex> &open);
  void addDirective(unsigned begin, unsigned end, std::vector<bool> &includedAsSystem);
  const Stretch &stretchOf(TokenIndex index) const;

  llvm::StringRef source;
  std::vector<Token> tokens;
  std::vector<Directive> directiveLines;
  std::vector<Stretch> markedStretches;
  std::vector<unsigned> lineBreaks;
};

} // namespace heapwarden::rewrite
