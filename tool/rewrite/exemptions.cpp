#include "tool/rewrite/exemptions.h"

#include "tool/rewrite/text/dialect.h"
#include "tool/rewrite/text/edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>
#include <set>

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

/// The files that the line markers name, without system headers.
std::vector<std::string> userFiles(StringRef text) {
  // Lexing the whole text would be slow, so each name gets one marker and one token.
  llvm::StringSet<> names;
  std::string markers;
  for (StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("# ") && (line = line.drop_while(llvm::isDigit)).starts_with(" \""))
      if (const auto [name, flags] = line.rsplit('"');
          !flags.contains('3') && names.insert(name).second)
        markers += ("# 1" + name + "\"\n;\n").str();
  const Tokens tokens(markers, clang::LangStandard::lang_c11);
  std::vector<std::string> paths;
  for (TokenIndex index = 1; index < tokens.end(); ++index)
    paths.push_back(tokens.place(index).path);
  return paths;
}

/// The token after the attribute that starts here, or this one if none does.
TokenIndex skipAttribute(const Tokens &tokens, TokenIndex index) {
  if (tokens.isWord(index, {"__attribute__", "__attribute"}))
    return tokens.skip(index + 1);
  const bool isStandard = tokens.is(index, tok::l_square) && tokens.is(index + 1, tok::l_square);
  return isStandard ? tokens.skip(index) : index;
}

bool isExemption(const Tokens &tokens, TokenIndex index) {
  const StringRef name = tokens.spelling(index).trim('_');
  if (name != "no_sanitize")
    return name == "no_sanitize_address" || name == "no_address_safety_analysis" ||
           name == "disable_sanitizer_instrumentation";
  const std::string arguments = tokens.spelling(tokens.inside(index + 1));
  return llvm::any_of(llvm::ArrayRef<StringRef>{"\"address", ",address"},
                      [&](StringRef word) { return StringRef(arguments).contains(word); });
}

/// For each exemption in the user's code, the first token after it that is in no attribute.
std::set<TokenIndex> exemptedTokens(const Tokens &tokens) {
  std::set<TokenIndex> exempted;
  bool isPending = false;
  for (TokenIndex index = 1; index < tokens.end();) {
    const TokenIndex after = skipAttribute(tokens, index);
    if (after == index && std::exchange(isPending, false) && !tokens.isSystem(index))
      exempted.insert(index);
    while (++index < after)
      isPending |= isExemption(tokens, index);
  }
  return exempted;
}

/// Names a token in any text of one source: its file, line and spelling, and how many such precede.
using Position = std::pair<std::tuple<std::string, unsigned, StringRef>, unsigned>;

std::map<Position, TokenIndex> positionsOf(const Tokens &tokens,
                                           const llvm::StringSet<> &spellings) {
  std::map<Position::first_type, unsigned> counts;
  std::map<Position, TokenIndex> positions;
  for (TokenIndex index = 1; index < tokens.end(); ++index)
    if (spellings.contains(tokens.spelling(index)) && !tokens.isSystem(index)) {
      const Place place = tokens.place(index);
      const Position::first_type where{place.path, place.line, tokens.spelling(index)};
      positions.try_emplace({where, counts[where]++}, index);
    }
  return positions;
}

} // namespace

bool mayHideExemptions(StringRef text) {
  bool tests = false;
  bool exempts = false;
  for (const std::string &path : userFiles(text)) {
    if (!llvm::sys::fs::is_regular_file(path))
      continue;
    if (const auto file = llvm::MemoryBuffer::getFile(path)) {
      const StringRef source = (*file)->getBuffer();
      tests |= source.contains("__SANITIZE_ADDRESS__") || source.contains("address_sanitizer");
      exempts |= source.contains("no_sanitize") || source.contains("no_address_safety") ||
                 source.contains("disable_sanitizer");
    }
  }
  return tests && exempts;
}

std::string withExemptions(const Request &request, StringRef textUnderAddress) {
  const Dialect dialect(request);
  const Tokens underAddress(textUnderAddress, dialect.standard);
  const std::set<TokenIndex> exempted = exemptedTokens(underAddress);
  if (exempted.empty())
    return request.text.str();
  llvm::StringSet<> spellings;
  for (const TokenIndex index : exempted)
    spellings.insert(underAddress.spelling(index));

  const Tokens tokens(request.text, dialect.standard);
  const std::map<Position, TokenIndex> twins = positionsOf(tokens, spellings);
  Edits edits(tokens);
  for (const auto &[position, index] : positionsOf(underAddress, spellings))
    if (const auto twin = twins.find(position); twin != twins.end() && exempted.contains(index))
      edits.wrap({twin->second, twin->second}, Layer::Statement,
                 "__attribute__((__no_sanitize_address__)) ", "");
  std::string result;
  edits.apply(0, result);
  return result;
}

} // namespace heapwarden::rewrite
