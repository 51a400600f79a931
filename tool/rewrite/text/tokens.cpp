#include "tool/rewrite/text/tokens.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/TargetParser/Triple.h"

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

clang::LangOptions lexerOptions(clang::LangStandard::Kind standard) {
  clang::LangOptions options;
  std::vector<std::string> includes;
  clang::LangOptions::setLangDefaults(
      options, clang::LangStandard::getLangStandardForKind(standard).getLanguage(), llvm::Triple(),
      includes, standard);
  options.Trigraphs = false;
  options.DollarIdents = true;
  return options;
}

/// Undoes the escapes that GCC and Clang write in a line marker's file name.
std::string unescape(StringRef name) {
  std::string path;
  while (!name.empty()) {
    const bool escaped = name.size() > 1 && name.consume_front("\\");
    unsigned char code = 0;
    if (escaped && !name.take_front(3).getAsInteger(8, code)) {
      path += static_cast<char>(code);
      name = name.substr(3);
      continue;
    }
    path += escaped && name[0] == 'n' ? '\n' : escaped && name[0] == 't' ? '\t' : name[0];
    name = name.drop_front();
  }
  return path;
}

/// GCC continues an #embed over many lines.
unsigned directiveEnd(StringRef text, unsigned begin) {
  const bool mayContinue = text.substr(begin).starts_with("#embed");
  size_t end = text.find('\n', begin);
  while (mayContinue && end != StringRef::npos && text[end - 1] == '\\')
    end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

} // namespace

Tokens::Tokens(StringRef text, clang::LangStandard::Kind standard) : source(text) {
  // The lexer needs a terminator, which a StringRef does not promise.
  const std::string terminated = text.str();
  const char *start = terminated.c_str();
  const clang::LangOptions options = lexerOptions(standard);
  clang::Lexer lexer({}, options, start, start, start + text.size());

  std::vector<TokenIndex> open;
  std::vector<bool> includedAsSystem{false};
  tokens.reserve(text.size() / 4);
  markedStretches.push_back({0, 0, "<stdin>", 1, false});
  add(tok::eof, 0, 0, open);
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const unsigned offset = lexer.getCurrentBufferOffset() - token.getLength();
    if (token.is(tok::hash) && token.isAtStartOfLine()) {
      const unsigned end = directiveEnd(text, offset);
      addDirective(offset, end, includedAsSystem);
      lexer.seek(end, /*IsAtStartOfLine=*/false);
    } else {
      add(token.getKind(), offset, token.getLength(), open);
    }
  }
  add(tok::eof, text.size(), 0, open);

  for (size_t at = text.find('\n'); at != StringRef::npos; at = text.find('\n', at + 1))
    lineBreaks.push_back(at);
}

void Tokens::add(tok::TokenKind kind, unsigned offset, unsigned length,
                 std::vector<TokenIndex> &open) {
  const TokenIndex index = tokens.size();
  tokens.push_back({offset, length, index, kind});
  if (opens(index))
    open.push_back(index);
  else if (is(index, tok::r_paren, tok::r_square, tok::r_brace) && !open.empty()) {
    std::swap(tokens[index].partner, tokens[open.back()].partner);
    open.pop_back();
  }
}

void Tokens::addDirective(unsigned begin, unsigned end, std::vector<bool> &includedAsSystem) {
  StringRef rest = source.slice(begin + 1, end).ltrim();
  directiveLines.push_back({begin, end, rest.starts_with("pragma")});
  rest.consume_front("line ");
  unsigned line = 0;
  if (rest.consumeInteger(10, line))
    return;
  StringRef file = markedStretches.back().file;
  if (rest.consume_front(" \"")) {
    StringRef flags;
    std::tie(file, flags) = rest.rsplit('"');
    if (flags.contains('1'))
      includedAsSystem.push_back(flags.contains('3'));
    else if (flags.contains('2') && includedAsSystem.size() > 1)
      includedAsSystem.pop_back();
  }
  markedStretches.push_back(
      {end + 1, static_cast<TokenIndex>(tokens.size()), file, line, includedAsSystem.back()});
}

std::string Tokens::spelling(TokenRange range) const {
  std::string joined;
  for (TokenIndex index = range.first; index <= range.last; ++index) {
    if (index != range.first && offset(index) != endOffset(index - 1))
      joined += ' ';
    joined += spelling(index);
  }
  return joined;
}

bool Tokens::mentions(TokenRange range, std::initializer_list<StringRef> words) const {
  for (TokenIndex index = range.first; index <= range.last; ++index)
    if (isWord(index, words))
      return true;
  return false;
}

bool Tokens::canRepeat(TokenRange range) const {
  constexpr unsigned mostTokens = 400;
  if (range.last - range.first > mostTokens)
    return false;
  for (TokenIndex index = range.first; index <= range.last; ++index)
    if (is(index, tok::l_brace) || spelling(index).contains('\n'))
      return false;
  return true;
}

TokenIndex Tokens::skipTemplateArguments(TokenIndex index) const {
  for (int depth = 0; !endsGroup(index); index = skip(index)) {
    if (is(index, tok::less) && isWord(index - 1))
      ++depth;
    else if (is(index, tok::greater, tok::greatergreater))
      depth -= static_cast<int>(spelling(index).size());
    if (depth <= 0)
      return depth == 0 ? index + 1 : 0;
  }
  return 0;
}

bool Tokens::startsRequiresExpression(TokenIndex index) const {
  return isWord(index, {"requires"}) &&
         (isWord(index - 1, {"requires", "return", "constexpr", "and", "or", "not"}) ||
          is(index - 1, tok::equal, tok::l_paren, tok::ampamp, tok::pipepipe, tok::exclaim,
             tok::comma, tok::less, tok::l_brace));
}

TokenIndex Tokens::findOutsideBrackets(TokenRange range, tok::TokenKind wanted) const {
  for (TokenIndex index = range.first; index <= range.last && index != end(); index = skip(index))
    if (is(index, wanted))
      return index;
  return 0;
}

TokenIndex Tokens::at(unsigned offset) const {
  auto after = llvm::partition_point(tokens, [&](const Token &t) { return t.offset <= offset; });
  return after - tokens.begin() - 1;
}

const Stretch &Tokens::stretchOf(TokenIndex index) const {
  return llvm::partition_point(markedStretches,
                               [&](const Stretch &s) { return s.firstToken <= index; })[-1];
}

bool Tokens::isSystemAt(unsigned offset) const {
  return llvm::partition_point(markedStretches,
                               [&](const Stretch &s) { return s.begin <= offset; })[-1]
      .isSystem;
}

Place Tokens::place(TokenIndex index) const {
  const Stretch &stretch = stretchOf(index);
  const unsigned breaks =
      llvm::lower_bound(lineBreaks, offset(index)) - llvm::lower_bound(lineBreaks, stretch.begin);
  return {unescape(stretch.file), stretch.line + breaks};
}

std::vector<StringRef> Tokens::pragmasBefore(TokenIndex index) const {
  std::vector<StringRef> pragmas;
  auto next = llvm::partition_point(
      directiveLines, [&](const Directive &d) { return d.begin < endOffset(index - 1); });
  for (; next != directiveLines.end() && next->begin < offset(index); ++next)
    if (next->isPragma)
      pragmas.push_back(source.slice(next->begin, next->end));
  return pragmas;
}

} // namespace heapwarden::rewrite
