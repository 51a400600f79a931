#include "tool/rewrite/library_functions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using llvm::StringRef;

namespace heapwarden {
namespace {

// In these texts, beside the prelude's own macros:
//   $SAME              the call, with the arguments as they came
//   $CALL(... $MORE)   the call, with other arguments
//   $CHAR, $W, $MEMORY char, 1 and void, or wchar_t, its size and wchar_t
//   $FOUND             the qualifier of what a search returns
//   $HERE              the site and the function's name
// The checks are pure functions, so a search may still leave a loop. Their value goes into the
// result, or the compiler would drop them.

constexpr StringRef copyBody =
    R"($SIZE __n = __c * $W, __r = $READS($HERE, __b, __n), __w = $WRITES($HERE, __a, __n);
  if (__builtin_expect(__r == __n && __w == __n, 1)) return $SAME;
  return __builtin_constant_p(__n) && __n <= 16 ? __a : $CALL(__a, __b, (__r < __w ? __r : __w) / $W $MORE);)";
constexpr StringRef fillBody = R"($SIZE __n = __c * $W, __w = $WRITES($HERE, __a, __n);
  if (__builtin_expect(__w == __n, 1)) return $SAME;
  return __builtin_constant_p(__n) && __n <= 16 ? __a : $CALL(__a, __b, __w / $W $MORE);)";
constexpr StringRef compareBody =
    R"($SIZE __n = __c * $W, __r = $READS($HERE, __a, __n), __s = $READS($HERE, __b, __n);
  return __builtin_expect(__r == __n && __s == __n, 1) ? $SAME : 1;)";

constexpr StringRef twoStrings = "const $CHAR *, const $CHAR *";
constexpr StringRef twoStringsBounded = "const $CHAR *, const $CHAR *, $SIZE";
constexpr StringRef copying = "$CHAR *, const $CHAR *";
constexpr StringRef copyingBounded = "$CHAR *, const $CHAR *, $SIZE";

// `RESULT` is what the call returns after the runtime has made a shortened copy in its place.
#define STRING_COPY(LIMIT, MODE, RESULT)                                                           \
  "$CHAR *__end = ($CHAR *)__heapwarden_copies($HERE, __a, __b, " LIMIT ", $W, " MODE ");"         \
  " return __end ? " RESULT " : $SAME;"
#define STRING_COMPARE(LIMIT, IGNORES_CASE)                                                        \
  "int __r = $SAME; return __builtin_constant_p(__r) ? __r :"                                      \
  " __r + __heapwarden_compares($HERE, __a, __b, " LIMIT ", $W, " IGNORES_CASE ");"
// `LAST` is the last character read, or null for the whole string.
#define SEARCH(TYPE, CALL, LAST)                                                                   \
  TYPE " __r = (" TYPE ")" CALL "; return __r + __heapwarden_searched($HERE, __a, " LAST ", $W);"
#define STRING(ARGUMENT) "(const $CHAR *)__heapwarden_string($HERE, " ARGUMENT ", -1ul, $W)"
// A bound beyond the block is no fault yet, so the call gets a buffer that is as large as the
// bound.
#define INPUT(TYPE, BUFFER, BOUND, CALL, WRITTEN, RESULT)                                          \
  "$SIZE __n = " BOUND "; void *__t = __heapwarden_stand_in(" BUFFER ", __n); " TYPE " __r;"       \
  " if (!__t) return $SAME;"                                                                       \
  " __r = " CALL "; __heapwarden_deliver($HERE, " BUFFER ", __t, __n, " WRITTEN                    \
  "); return " RESULT ";"

struct WrapperRow {
  StringRef names;
  Wrapper wrapper;
};

constexpr WrapperRow wrapperRows[] = {
    {"memcpy memmove wmemcpy wmemmove",
     {"$MEMORY *", "$MEMORY *, const $MEMORY *, $SIZE", copyBody, true}},
    {"mempcpy wmempcpy", {"$MEMORY *", "$MEMORY *, const $MEMORY *, $SIZE", copyBody}},
    {"memset", {"void *", "void *, int, $SIZE", fillBody}},
    {"wmemset", {"$CHAR *", "$CHAR *, $CHAR, $SIZE", fillBody}},
    {"bzero explicit_bzero",
     {"void", "void *, $SIZE", "$CALL(__a, $WRITES($HERE, __a, __b) $MORE);"}},
    {"memcmp bcmp wmemcmp", {"int", "const $MEMORY *, const $MEMORY *, $SIZE", compareBody, true}},
    {"memchr",
     {"$FOUND void *", "const void *, int, $SIZE",
      "const char *__r = (const char *)$SAME; return ($FOUND void *)(__r +"
      " __heapwarden_searched($HERE, __a, __r ? __r : (const char *)__a + __c - 1, 1));",
      true}},
    {"wmemchr",
     {"$FOUND $CHAR *", "const $CHAR *, $CHAR, $SIZE",
      SEARCH("$FOUND $CHAR *", "$SAME", "__r ? __r : __a + __c - 1"), true}},

    {"strlen wcslen",
     {"$SIZE", "const $CHAR *",
      "$SIZE __r = $SAME; return __builtin_constant_p(__r) ? __r :"
      " __r + __heapwarden_searched($HERE, __a, __a + __r, $W);",
      true}},
    {"strnlen wcsnlen",
     {"$SIZE", "const $CHAR *, $SIZE", SEARCH("$SIZE", "$SAME", "__a + __r - (__r == __b)")}},
    {"strcpy wcscpy", {"$CHAR *", copying, STRING_COPY("-1ul", "0", "__a")}},
    {"stpcpy wcpcpy", {"$CHAR *", copying, STRING_COPY("-1ul", "0", "__end")}},
    {"strncpy wcsncpy", {"$CHAR *", copyingBounded, STRING_COPY("__c", "1", "__a")}},
    {"stpncpy wcpncpy", {"$CHAR *", copyingBounded, STRING_COPY("__c", "1", "__end")}},
    {"strcat wcscat", {"$CHAR *", copying, STRING_COPY("-1ul", "2", "__a")}},
    {"strncat wcsncat", {"$CHAR *", copyingBounded, STRING_COPY("__c", "2", "__a")}},
    {"strcmp wcscmp", {"int", twoStrings, STRING_COMPARE("-1ul", "0"), true}},
    {"strncmp wcsncmp", {"int", twoStringsBounded, STRING_COMPARE("__c", "0"), true}},
    {"strcasecmp wcscasecmp", {"int", twoStrings, STRING_COMPARE("-1ul", "1")}},
    {"strncasecmp wcsncasecmp", {"int", twoStringsBounded, STRING_COMPARE("__c", "1")}},
    {"strcoll wcscoll", {"int", twoStrings, "return $CALL(" STRING("__a") ", " STRING("__b") ");"}},
    {"strchr strchrnul",
     {"$FOUND char *", "const char *, int", SEARCH("$FOUND char *", "$SAME", "__r"), true}},
    {"wcschr",
     {"$FOUND $CHAR *", "const $CHAR *, $CHAR", SEARCH("$FOUND $CHAR *", "$SAME", "__r"), true}},
    {"strrchr",
     {"$FOUND char *", "const char *, int", SEARCH("$FOUND char *", "$SAME", "0"), true}},
    {"wcsrchr", {"$FOUND $CHAR *", "const $CHAR *, $CHAR", SEARCH("$FOUND $CHAR *", "$SAME", "0")}},
    {"strstr strcasestr strpbrk wcsstr wcspbrk",
     {"$FOUND $CHAR *", twoStrings,
      SEARCH("$FOUND $CHAR *", "$CALL(__a, " STRING("__b") ")", "__r"), true}},
    {"strspn strcspn wcsspn wcscspn",
     {"$SIZE", twoStrings, SEARCH("$SIZE", "$CALL(__a, " STRING("__b") ")", "__a + __r")}},
    {"strtok", {"char *", copying, "return $CALL((char *)" STRING("__a") ", " STRING("__b") ");"}},
    {"strtok_r wcstok",
     {"$CHAR *", "$CHAR *, const $CHAR *, $CHAR **",
      "return $CALL(($CHAR *)" STRING("__a") ", " STRING("__b") ", __c);"}},
    {"strdup wcsdup", {"$CHAR *", "const $CHAR *", "return $CALL(" STRING("__a") ");"}},
    {"strndup",
     {"char *", "const char *, $SIZE",
      "return $CALL((const char *)__heapwarden_string($HERE, __a, __b, 1), __b);"}},
    {"strxfrm wcsxfrm",
     {"$SIZE", copyingBounded,
      INPUT("$SIZE", "__a", "__c * $W", "$CALL(($CHAR *)__t, __b, __c)", "(__r + 1) * $W", "__r")}},
    {"strftime wcsftime",
     {"$SIZE", "$CHAR *, $SIZE, const $CHAR *, const struct tm *",
      INPUT("$SIZE", "__a", "__b * $W", "$CALL(($CHAR *)__t, __b, __c, __d)", "(__r + 1) * $W",
            "__r")}},

    {"fgets fgets_unlocked",
     {"char *", "char *, int, struct _IO_FILE *",
      INPUT("char *", "__a", "__b < 0 ? 0 : __b", "$CALL((char *)__t, __b, __c)",
            "__r ? __builtin_strlen(__r) + 1 : 0", "__r ? __a : __r")}},
    {"fread fread_unlocked",
     {"$SIZE", "void *, $SIZE, $SIZE, struct _IO_FILE *",
      INPUT("$SIZE", "__a", "__b * __c", "$CALL(__t, __b, __c, __d)", "__r * __b", "__r")}},
    {"read",
     {"long", "int, void *, $SIZE",
      INPUT("long", "__b", "__c", "$CALL(__a, __t, __c)", "__r < 0 ? 0 : __r", "__r")}},
    {"pread pread64",
     {"long", "int, void *, $SIZE, long",
      INPUT("long", "__b", "__c", "$CALL(__a, __t, __c, __d)", "__r < 0 ? 0 : __r", "__r")}},
    {"getrandom",
     {"long", "void *, $SIZE, unsigned",
      INPUT("long", "__a", "__b", "$CALL(__t, __b, __c)", "__r < 0 ? 0 : __r", "__r")}},
    {"readlink",
     {"long", "const char *, char *, $SIZE",
      INPUT("long", "__b", "__c", "$CALL(__a, (char *)__t, __c)", "__r < 0 ? 0 : __r", "__r")}},
    // With MSG_TRUNC, 0x20, the result counts bytes that were discarded.
    {"recv",
     {"long", "int, void *, $SIZE, int",
      INPUT("long", "__b", "__c", "$CALL(__a, __t, __c, __d)", "__r < 0 || __d & 0x20 ? 0 : __r",
            "__r")}},
    {"puts", {"int", "const char *", "return $CALL(" STRING("__a") ");"}},
    {"fputs", {"int", "const char *, struct _IO_FILE *", "return $CALL(" STRING("__a") ", __b);"}},
    {"fwrite",
     {"$SIZE", "const void *, $SIZE, $SIZE, struct _IO_FILE *",
      "$SIZE __n = __b * __c, __r = $READS($HERE, __a, __n); if (__r == __n) return $SAME;"
      " return $CALL(__a, 1, __r, __d) == __r ? __c : 0;"}},
    {"write",
     {"long", "int, const void *, $SIZE",
      "$SIZE __r = $READS($HERE, __b, __c); long __w = $CALL(__a, __b, __r);"
      " return __w == (long)__r ? (long)__c : __w;"}},
};

struct PrinterRow {
  StringRef names;
  Printer printer;
};

constexpr PrinterRow printerRows[] = {
    {"printf", {Printer::Stream, 0}},
    {"fprintf dprintf asprintf syslog", {Printer::Stream, 1}},
    {"sprintf", {Printer::Buffer, 1, "print"}},
    {"snprintf", {Printer::BoundedBuffer, 2, "print"}},
    {"vsprintf", {Printer::Buffer, 1, "print_list"}},
    {"vsnprintf", {Printer::BoundedBuffer, 2, "print_list"}},
    {"swprintf", {Printer::BoundedBuffer, 2, "print_wide"}},
    {"vswprintf", {Printer::BoundedBuffer, 2, "print_wide_list"}},
};

llvm::StringMap<LibraryFunction> indexByName() {
  llvm::StringMap<LibraryFunction> index;
  for (const WrapperRow &row : wrapperRows)
    for (const StringRef name : llvm::split(row.names, ' '))
      index[name] = {name, false, false, &row.wrapper, nullptr};
  for (const PrinterRow &row : printerRows)
    for (const StringRef name : llvm::split(row.names, ' '))
      index[name] = {name, false, false, nullptr, &row.printer};
  return index;
}

} // namespace

std::optional<LibraryFunction> findLibraryFunction(StringRef spelling) {
  static const llvm::StringMap<LibraryFunction> index = indexByName();
  const bool isBuiltin = spelling.consume_front("__builtin_");
  const bool isFortified = spelling.starts_with("__") && spelling.consume_back("_chk");
  const auto found = index.find(spelling.substr(isFortified ? 2 : 0));
  if (found == index.end())
    return std::nullopt;
  LibraryFunction function = found->second;
  function.isBuiltin = isBuiltin;
  function.isFortified = isFortified;
  // The fortified forms of the input functions order their arguments in their own ways.
  if (isFortified && function.wrapper && function.wrapper->body.contains("stand_in"))
    return std::nullopt;
  return function;
}

} // namespace heapwarden
