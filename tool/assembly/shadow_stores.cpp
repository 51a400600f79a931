#include "tool/assembly/shadow_stores.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <optional>

namespace heapwarden::assembly {
namespace {

using llvm::StringRef;

constexpr int64_t shadowOffset = 0x7fff8000;
constexpr size_t storesAtOnce = 4;

/// `movl $value, offset(base)`
struct Store {
  bool follows(const Store &earlier) const {
    return statement == earlier.statement + 1 && base == earlier.base &&
           offset == earlier.offset + 4;
  }

  const Statement *statement;
  int32_t value = 0;
  int64_t offset = 0;
  StringRef base = {};
};

std::optional<Store> asShadowStore(const Statement &statement) {
  Store store{&statement};
  StringRef rest = statement.label;
  if (statement.mnemonic != "movl" || !rest.consume_front("$") ||
      rest.consumeInteger(10, store.value) || !rest.consume_front(", ") ||
      rest.consumeInteger(10, store.offset) || store.offset < shadowOffset ||
      !rest.starts_with("("))
    return {};
  store.base = rest;
  return store;
}

/// A function that calls the runtime may change %xmm15, and its callers know that. If it does not
/// name the register, it keeps nothing there itself.
bool hasSpareVector(StringRef function) {
  return !function.contains("mm15") &&
         (function.contains("\tcall\t__asan_") || function.contains("\tcall\t*__asan_"));
}

class Widener {
public:
  explicit Widener(Listing &listing) : listing(listing) {}

  void widen(llvm::ArrayRef<Store> run) {
    if (run.size() < storesAtOnce)
      return;
    enterFunctionOf(*run.front().statement);
    if (!mayWiden)
      return;
    // One store that is left over stays. For more, the last group overlaps the one before.
    for (size_t done = 0; done + 1 < run.size(); done += storesAtOnce) {
      const auto group = run.slice(std::min(done, run.size() - storesAtOnce), storesAtOnce);
      for (const Store &store : run.drop_front(done).take_front(storesAtOnce))
        listing.replace(*store.statement, "");
      listing.replace(*run[done].statement,
                      llvm::formatv("\t{0}movups\t{1}(%rip), %xmm15\n\t{0}movups\t%xmm15, {2}{3}",
                                    prefix, labelOf(group), group[0].offset, group[0].base));
    }
  }

  std::string constants;

private:
  void enterFunctionOf(const Statement &statement) {
    if (!function.empty() && statement.line.begin() < function.end())
      return;
    function = listing.functionAround(statement);
    mayWiden = hasSpareVector(function);
    // Mixing the two encodings is slow on some processors.
    prefix = function.contains("\n\tv") ? "v" : "";
  }

  std::string labelOf(llvm::ArrayRef<Store> group) {
    const std::string values = llvm::formatv("{0}, {1}, {2}, {3}", group[0].value, group[1].value,
                                             group[2].value, group[3].value);
    const auto [entry, isNew] =
        labels.try_emplace(values, ".Lheapwarden_shadow" + std::to_string(labels.size()));
    if (isNew && constants.empty())
      constants = "\n\t.section\t.rodata.cst16,\"aM\",@progbits,16\n\t.align 16\n";
    if (isNew)
      constants += entry->second + ":\n\t.long\t" + values + "\n";
    return entry->second;
  }

  Listing &listing;
  llvm::StringMap<std::string> labels;
  StringRef function;
  bool mayWiden = false;
  StringRef prefix;
};

} // namespace

std::string widenShadowStores(Listing &listing) {
  Widener widener(listing);
  std::vector<Store> run;
  for (const Statement &statement : listing.statements()) {
    const std::optional<Store> store = asShadowStore(statement);
    if (!run.empty() && !(store && store->follows(run.back()))) {
      widener.widen(run);
      run.clear();
    }
    if (store)
      run.push_back(*store);
  }
  return widener.constants;
}

} // namespace heapwarden::assembly
