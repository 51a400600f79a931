#include "tool/rewrite/parse/slice.h"

#include "tool/rewrite/parse/outline.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

/// The language itself looks these up.
constexpr StringRef impliedNames[] = {
    "initializer_list", "type_info",        "align_val_t",   "nothrow_t",
    "strong_ordering",  "partial_ordering", "weak_ordering",
};

class Slicer {
public:
  explicit Slicer(const Unit &unit) : unit(unit), tokens(unit.tokens), all(outline(tokens)) {}

  std::vector<TokenRange> run() {
    for (const Declaration &declaration : all)
      if (declaration.isClass)
        for (const TokenIndex name : declaration.names)
          classNames.insert(tokens.spelling(name));
    for (const StringRef name : impliedNames)
      need(name);
    offer(all);
    do {
      while (!pending.empty())
        enter(*pending.pop_back_val());
      llvm::erase_if(wanted, [&](const Declaration *each) { return keepIfUsable(*each); });
    } while (!pending.empty());

    std::vector<TokenRange> unneeded;
    collectUnneeded(all, unneeded);
    return unneeded;
  }

private:
  void keep(const Declaration &declaration) {
    if (kept.insert(&declaration).second)
      pending.push_back(&declaration);
  }

  void need(StringRef name) {
    if (!needed.insert(name).second)
      return;
    if (const auto found = waiting.find(name); found != waiting.end())
      llvm::append_range(wanted, found->second);
  }

  /// Takes the declarations of a scope that is kept.
  void offer(llvm::ArrayRef<Declaration> scope) {
    for (const Declaration &declaration : scope) {
      if (declaration.kind == Declaration::Structural || unit.needsParse(declaration.range))
        keep(declaration);
      else if (declaration.kind == Declaration::Operator)
        wanted.push_back(&declaration);
      else if (declaration.kind == Declaration::Named)
        offerByName(declaration);
    }
  }

  void offerByName(const Declaration &declaration) {
    for (const TokenIndex token : declaration.names) {
      const StringRef name = tokens.spelling(token);
      if (needed.contains(name))
        wanted.push_back(&declaration);
      else
        waiting[name].push_back(&declaration);
    }
  }

  bool keepIfUsable(const Declaration &declaration) {
    for (TokenIndex index = declaration.subject.first; index <= declaration.subject.last; ++index)
      if (tokens.isWord(index) && classNames.contains(tokens.spelling(index)) &&
          !needed.contains(tokens.spelling(index)))
        return false;
    keep(declaration);
    return true;
  }

  void needWords(TokenIndex first, TokenIndex end) {
    for (TokenIndex index = first; index < end; ++index) {
      if (!tokens.isWord(index))
        continue;
      const StringRef word = tokens.spelling(index);
      need(word);
      if (word.starts_with("co_")) {
        for (const StringRef name : {"coroutine_traits", "coroutine_handle", "promise_type"})
          need(name);
      } else if (word == "for" &&
                 tokens.findOutsideBrackets(tokens.inside(index + 1), tok::colon)) {
        need("begin");
        need("end");
      }
    }
  }

  void enter(const Declaration &declaration) {
    TokenIndex next = declaration.range.first;
    for (const Declaration &member : declaration.members) {
      needWords(next, member.range.first);
      next = member.range.last + 1;
    }
    const bool skipsBody = declaration.opaqueBody != 0 &&
                           !unit.needsParse({declaration.opaqueBody, declaration.range.last});
    needWords(next, skipsBody ? declaration.opaqueBody : declaration.range.last + 1);
    offer(declaration.members);
  }

  void collectUnneeded(llvm::ArrayRef<Declaration> scope, std::vector<TokenRange> &unneeded) const {
    for (const Declaration &declaration : scope) {
      if (kept.contains(&declaration))
        collectUnneeded(declaration.members, unneeded);
      else
        unneeded.push_back(declaration.range);
    }
  }

  const Unit &unit;
  const Tokens &tokens;
  const std::vector<Declaration> all;

  llvm::DenseSet<StringRef> classNames;
  llvm::DenseSet<StringRef> needed;
  llvm::DenseMap<StringRef, llvm::SmallVector<const Declaration *, 1>> waiting;
  llvm::DenseSet<const Declaration *> kept;
  llvm::SmallVector<const Declaration *> pending;
  /// Those whose names are needed, and whose subjects may not be yet.
  std::vector<const Declaration *> wanted;
};

} // namespace

std::vector<TokenRange> unneededDeclarations(const Unit &unit) { return Slicer(unit).run(); }

} // namespace heapwarden::rewrite
