#include "tool/rewrite/text/edits.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::rewrite {

void Edits::wrap(TokenRange range, Layer layer, const llvm::Twine &before,
                 const llvm::Twine &after) {
  const unsigned begin = tokens.offset(range.first);
  const unsigned end = tokens.endOffset(range.last);
  const int depth = static_cast<int>(layer);
  edits.push_back({{begin, Open, -long{end}, depth}, 0, before.str()});
  edits.push_back({{end, Close, -long{begin}, -depth}, 0, after.str()});
}

void Edits::replace(TokenIndex token, const llvm::Twine &text) {
  const unsigned begin = tokens.offset(token);
  edits.push_back({{begin, Replace, 0, 0}, tokens.endOffset(token) - begin, text.str()});
}

void Edits::apply(unsigned from, std::string &result) {
  llvm::sort(edits, [](const Edit &a, const Edit &b) { return a.order < b.order; });
  for (const Edit &edit : edits) {
    const unsigned offset = std::get<0>(edit.order);
    result += tokens.text().slice(from, offset);
    // Inserted text must not fuse with the token before it.
    const bool startsToken = !edit.text.empty() && (edit.text[0] == '_' || edit.text[0] == ':');
    if (startsToken && !result.empty() && !llvm::StringRef(" \n([{").contains(result.back()))
      result += ' ';
    result += edit.text;
    from = offset + edit.removed;
  }
  result += tokens.text().substr(from);
}

std::string stringLiteral(llvm::StringRef bytes) {
  std::string literal = "\"";
  for (const unsigned char byte : bytes) {
    // Two question marks start a trigraph.
    if (llvm::isPrint(byte) && byte != '"' && byte != '\\' && byte != '?') {
      literal += static_cast<char>(byte);
      continue;
    }
    literal += '\\';
    for (const int shift : {6, 3, 0})
      literal += static_cast<char>('0' + ((byte >> shift) & 7));
  }
  return literal + '"';
}

std::string hexLiteral(unsigned long value) {
  return "0x" + llvm::utohexstr(value, /*LowerCase=*/true);
}

} // namespace heapwarden::rewrite
