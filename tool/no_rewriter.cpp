// Stands in while tool/rewrite has no target.
#include "tool/rewrite/rewriter.h"

llvm::Expected<heapwarden::RewriteResult> heapwarden::rewrite(const RewriteRequest &) {
  return llvm::createStringError("this build has no rewriter");
}

std::string heapwarden::userPart(llvm::StringRef rewritten) { return rewritten.str(); }
