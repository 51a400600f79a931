#include "tool/report/model/source_file.h"

#include "tool/support/files.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr uint64_t maxSourceBytes = 64 * mebibyte;
constexpr ptrdiff_t maxStatementTokens = 500;

bool endsStatement(const SourceToken &token) {
  return token.inDirective || token.text == ";" || token.text == "{" || token.text == "}";
}

} // namespace

const SourceFile *SourceFile::open(StringRef path) {
  static llvm::StringMap<std::unique_ptr<SourceFile>> files;
  auto [entry, isNew] = files.try_emplace(path);
  llvm::sys::fs::file_status status;
  if (isNew && !llvm::sys::fs::status(path, status) && is_regular_file(status) &&
      status.getSize() <= maxSourceBytes)
    if (auto buffer = llvm::MemoryBuffer::getFile(path))
      entry->second = std::make_unique<SourceFile>((*buffer)->getBuffer().str(),
                                                   status.getLastModificationTime());
  return entry->second.get();
}

SourceFile::SourceFile(std::string content, llvm::sys::TimePoint<> modified)
    : bytes(std::move(content)), time(modified), lineStarts{0} {
  // Checkouts of one commit may differ in their line ends.
  std::string withoutReturns = bytes;
  std::erase(withoutReturns, '\r');
  hash = llvm::utohexstr(llvm::xxh3_64bits(withoutReturns), /*LowerCase=*/true, 16);
  for (size_t at = 0; at < bytes.size(); ++at)
    if (bytes[at] == '\n' || at + 1 == bytes.size())
      lineStarts.push_back(at + 1);

  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, bytes.data(), bytes.data(), bytes.data() + bytes.size());
  bool inDirective = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    const StringRef text(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (token.isAtStartOfLine())
      inDirective = token.is(clang::tok::hash);
    allTokens.push_back(
        {text, lineAt(offsetOf(text)), token.is(clang::tok::raw_identifier), inDirective});
  }
}

StringRef SourceFile::line(unsigned number) const {
  if (number == 0 || number > lineCount())
    return "";
  return text().slice(lineStarts[number - 1], lineStarts[number]);
}

unsigned SourceFile::lineAt(size_t offset) const {
  return std::min<size_t>(llvm::upper_bound(lineStarts, offset) - lineStarts.begin(), lineCount());
}

llvm::ArrayRef<SourceToken> SourceFile::code() const {
  if (codeTokens.empty())
    llvm::copy_if(allTokens, std::back_inserter(codeTokens),
                  [](const SourceToken &token) { return !token.inDirective; });
  return codeTokens;
}

llvm::ArrayRef<SourceToken> SourceFile::tokensOn(unsigned line) const {
  const auto found = std::ranges::equal_range(allTokens, line, {}, &SourceToken::line);
  return tokens().slice(found.begin() - allTokens.begin(), found.size());
}

bool SourceFile::declaresAlias(StringRef name) const {
  if (!aliases) {
    aliases.emplace();
    StringRef keyword, previous;
    for (const SourceToken &token : code()) {
      if ((keyword == "typedef" && token.text == ";") || (keyword == "using" && token.text == "="))
        aliases->insert(previous);
      if (token.text == "typedef" || token.text == "using" || endsStatement(token))
        keyword = token.text;
      previous = token.text;
    }
  }
  return aliases->contains(name);
}

uint32_t SourceFile::statementDigest(unsigned line) const {
  const llvm::ArrayRef<SourceToken> own = tokensOn(line).take_front(maxStatementTokens);
  if (llvm::all_of(own, endsStatement))
    return 0;
  const SourceToken *first = own.begin(), *last = own.end() - 1;
  while (first > tokens().begin() && !endsStatement(first[-1]) &&
         own.begin() - first < maxStatementTokens)
    --first;
  while (last + 1 < tokens().end() && !endsStatement(*last) &&
         last - own.end() < maxStatementTokens)
    ++last;
  std::string spelling;
  for (const SourceToken &token : llvm::ArrayRef(first, last + 1))
    if (!endsStatement(token))
      spelling += token.text;
  return llvm::xxh3_64bits(spelling) | 1;
}

} // namespace heapwarden::report
