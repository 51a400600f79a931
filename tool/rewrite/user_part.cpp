#include "tool/rewrite/prelude.h"
#include "tool/rewrite/rewriter.h"
#include "tool/rewrite/text/tokens.h"

namespace heapwarden::rewrite {

std::string userPart(llvm::StringRef rewritten) {
  const Tokens tokens(rewritten, clang::LangStandard::lang_gnucxx20);
  std::string part;
  Place previous{};
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    if (tokens.isSystem(index))
      continue;
    Place place = tokens.place(index);
    if (place.path == preludeFileName)
      continue;
    // GCC breaks a line wherever a system macro's expansion starts or ends.
    const llvm::StringRef gap = rewritten.slice(tokens.endOffset(index - 1), tokens.offset(index));
    if (!gap.contains('\n'))
      part += gap;
    else if (place.line == previous.line && place.path == previous.path)
      part += ' ';
    else
      part += gap.substr(gap.rfind('\n') + part.empty());
    part += tokens.spelling(index);
    previous = std::move(place);
  }
  return part.empty() ? part : part + '\n';
}

} // namespace heapwarden::rewrite
