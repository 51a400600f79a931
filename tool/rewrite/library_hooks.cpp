#include "tool/rewrite/library_hooks.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace heapwarden {
namespace {

constexpr StringRef rangeChecks = R"(
$PURE $SIZE __heapwarden_reads($WHERE, const void *, $SIZE) $UNREAD_THIRD;
$PURE $SIZE __heapwarden_writes($WHERE, const void *, $SIZE) $UNREAD_THIRD;
$PURE int __heapwarden_searched($WHERE, const void *, const void *, int);
$PURE int __heapwarden_compares($WHERE, const void *, const void *, $SIZE, int, int);
$PURE const void *__heapwarden_string($WHERE, const void *, $SIZE, int);
$RUNTIME void *__heapwarden_copies($WHERE, void *, const void *, $SIZE, int, int);
$RUNTIME void *__heapwarden_stand_in(void *, $SIZE);
$RUNTIME void __heapwarden_deliver($WHERE, void *, void *, $SIZE, $SIZE);
)";

// A small copy within an object that the compiler can see stays a few moves.
constexpr StringRef foldingRangeChecks = R"(
$FUNCTION $SIZE __heapwarden_may_read($WHERE, const void *__p, $SIZE __n) {
  return __builtin_constant_p(__n) && __n <= 64 && __builtin_object_size(__p, 2) >= __n ? __n : __heapwarden_reads(__site, __call, __p, __n);
}
$FUNCTION $SIZE __heapwarden_may_write($WHERE, void *__p, $SIZE __n) {
  return __builtin_constant_p(__n) && __n <= 64 && __builtin_object_size(__p, 2) >= __n ? __n : __heapwarden_writes(__site, __call, __p, __n);
}
)";

constexpr StringRef printers = R"(
$THROWING int __heapwarden_print($WHERE, char *, $SIZE, int, $SIZE, const char *, ...) __attribute__((__format__(__printf__, 7, 8)));
$THROWING int __heapwarden_print_list($WHERE, char *, $SIZE, int, $SIZE, const char *, __builtin_va_list) __attribute__((__format__(__printf__, 7, 0)));
$THROWING int __heapwarden_print_wide($WHERE, $WCHAR *, $SIZE, int, $SIZE, const $WCHAR *, ...);
$THROWING int __heapwarden_print_wide_list($WHERE, $WCHAR *, $SIZE, int, $SIZE, const $WCHAR *, __builtin_va_list);
)";

constexpr StringRef printedString = R"(
$FUNCTION const char *__heapwarden_printed(const void *__p, int __precision, $WHERE) {
  return (const char *)__heapwarden_string(__site, __call, __p, ($SIZE)(long)__precision, 1);
}
)";

std::string where(const Unit &unit, const LibraryCall &call) {
  return unit.siteLiteral(call.name) + ", " + stringLiteral(call.function.name);
}

/// Names another function, without the qualifier, and puts arguments before the user's.
void redirect(Unit &unit, const LibraryCall &call, StringRef hook, const llvm::Twine &arguments) {
  for (TokenIndex index = call.range.first; index != call.name; ++index)
    if (!unit.tokens.is(index, tok::l_paren))
      unit.edits.replace(index, "");
  unit.edits.replace(call.name, unit.hookName(hook));
  unit.edits.replace(unit.tokens.partner(call.range.last), "(" + arguments + ", ");
}

/// Whether GCC and Clang both know the built-in form, or the one at hand does.
bool hasBuiltinForm(const LibraryFunction &function, const Dialect &dialect) {
  if (function.isWide())
    return dialect.forClang && !llvm::is_contained({"wcsstr", "wcspbrk"}, function.name);
  return function.name != "strcasestr" && function.name != "strchrnul";
}

/// Declares the wrapper in the prelude. Its definition follows the user's text, where the library's
/// own declaration is in scope, so fortification, -fno-builtin and --wrap keep their effect.
void defineWrapper(Unit &unit, const LibraryCall &call, const std::string &name,
                   WrapperNeeds needs) {
  const LibraryFunction &function = call.function;
  const Wrapper &wrapper = *function.wrapper;
  std::string parameters = "$SITE";
  llvm::SmallVector<std::string> names;
  for (const StringRef type : llvm::split(wrapper.parameters, ", ")) {
    if (const size_t tag = type.find("struct"); tag != StringRef::npos)
      unit.prelude.addBefore(("\n" + type.substr(tag).rtrim("* ") + ";").str());
    names.push_back({'_', '_', static_cast<char>('a' + names.size())});
    parameters += ", " + type.str() + " " + names.back();
  }
  const std::string more = function.isFortified ? ", __size" : "";
  if (function.isFortified)
    parameters += ", $SIZE __size";
  const std::string arguments = llvm::join(names, ", ") + more;
  const std::string callee = (unit.dialect.isCxx && !function.isBuiltin ? "::" : "") +
                             unit.tokens.spelling(call.name).str();

  const bool optimizes = unit.dialect.optimizes;
  const Macros macros{
      {"SAME", callee + "(" + arguments + ")"},
      {"CALL", callee},
      {"MORE", more},
      {"CHAR", function.isWide() ? "$WCHAR" : "char"},
      {"MEMORY", function.isWide() ? "$WCHAR" : "void"},
      {"W", function.isWide() ? "4" : "1"},
      {"FOUND", needs.returnsConst ? "const" : ""},
      {"HERE", "__site, " + stringLiteral(function.name)},
      {"READS", optimizes ? "__heapwarden_may_read" : "__heapwarden_reads"},
      {"WRITES", optimizes ? "__heapwarden_may_write" : "__heapwarden_writes"},
  };
  const std::string declarator = " " + wrapper.result.str() + " " + name;
  const std::string head = "\n$FUNCTION" + declarator + "(" + parameters + ")";
  const std::string attribute =
      needs.warnsIfUnused ? " __attribute__((__warn_unused_result__))" : "";
  unit.prelude.addBefore(rangeChecks);
  if (optimizes)
    unit.prelude.addBefore(foldingRangeChecks);
  unit.prelude.addBefore(expand(head + attribute + ";", macros));
  unit.prelude.addAfter(expand(head + " {\n  " + wrapper.body.str() + "\n}", macros));
  if (needs.mayBeConstant)
    unit.prelude.addBefore(expand("\n$TEMPLATE" + declarator + "_constexpr(" + parameters +
                                      ") { return $CONSTANT ? (" + wrapper.result.str() +
                                      ")__builtin_" + function.name.str() + "(" + arguments +
                                      ") : " + name + "(__site, " + arguments + "); }",
                                  macros));
}

/// The value of _FORTIFY_SOURCE, from the inline vsprintf that glibc defines when it is on.
unsigned fortifyLevel(const Tokens &tokens) {
  const size_t offset = tokens.text().find("__builtin___vsprintf_chk (__s,");
  unsigned level = 0;
  if (offset != StringRef::npos)
    tokens.spelling(tokens.at(offset) + 4).getAsInteger(10, level);
  return level;
}

} // namespace

void hookWrappedCall(Unit &unit, const LibraryCall &call, WrapperNeeds needs) {
  const LibraryFunction &function = call.function;
  needs.mayBeConstant &= unit.dialect.hasConstexpr() && function.wrapper->folds &&
                         !function.isFortified && hasBuiltinForm(function, unit.dialect);
  const std::string name =
      unit.tokens.spelling(call.name).ltrim('_').str() + (needs.returnsConst ? "_const" : "");
  const std::string callee = needs.mayBeConstant ? name + "_constexpr" : name;
  if (unit.prelude.isFirstUse(callee))
    defineWrapper(unit, call, "__heapwarden_" + name, needs);
  redirect(unit, call, callee, unit.siteLiteral(call.name));
}

void hookBufferPrint(Unit &unit, const LibraryCall &call, TokenRange buffer, TokenRange bound) {
  // The runtime takes the arguments of __snprintf_chk, with a negative flag for no fortification.
  std::string missing = call.function.printer->destination == Printer::Buffer ? ", -1ul" : "";
  if (!call.function.isFortified) {
    if (!unit.fortifyLevel)
      unit.fortifyLevel = fortifyLevel(unit.tokens);
    const int level = call.function.isBuiltin ? 0 : static_cast<int>(*unit.fortifyLevel);
    missing += ", " + std::to_string(level - 1) + ", ";
    if (level > 0 && unit.tokens.canRepeat(buffer))
      missing += (level > 2 ? "__builtin_dynamic_object_size(" : "__builtin_object_size(") +
                 unit.tokens.spelling(buffer) + (level > 1 ? ", 1)" : ", 0)");
    else
      missing += "-1ul";
  }
  unit.prelude.addBefore(printers);
  redirect(unit, call, call.function.printer->entry, where(unit, call));
  unit.edits.replace(bound.last + 1, missing + ",");
}

void hookPrintedString(Unit &unit, const LibraryCall &call, TokenRange argument,
                       StringRef precision) {
  unit.prelude.addBefore(rangeChecks);
  unit.prelude.addBefore(printedString);
  unit.edits.wrap(argument, Layer::Operand, unit.hookName("printed("),
                  ", " + precision + ", " + where(unit, call) + ")");
}

} // namespace heapwarden
