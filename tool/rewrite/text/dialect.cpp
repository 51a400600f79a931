#include "tool/rewrite/text/dialect.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using clang::LangStandard;
using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

/// The front end's spelling of an option that changes the grammar or the layout of types.
StringRef parseFlagFor(StringRef flag) {
  constexpr StringRef spelledAlike[] = {
      "-fms-extensions",     "-fblocks",       "-fdeclspec",
      "-fchar8_t",           "-fno-char8_t",   "-fshort-enums",
      "-fno-operator-names", "-fgnu-keywords", "-fno-gnu-keywords"};
  if (flag.starts_with("-fpack-struct=") || llvm::is_contained(spelledAlike, flag))
    return flag;
  return llvm::StringSwitch<StringRef>(flag)
      .Case("-fno-asm", "-fno-gnu-keywords")
      .Case("-funsigned-char", "-fno-signed-char")
      .Case("-fshort-wchar", "-fwchar-type=short")
      .Case("-fpack-struct", "-fpack-struct=1")
      .Default("");
}

} // namespace

Dialect::Dialect(const Request &request)
    : isCxx(request.isCxx), forClang(request.forClang), checksBounds(request.bounds),
      standard(isCxx ? LangStandard::lang_gnucxx17 : LangStandard::lang_gnu17) {
  for (StringRef flag : request.flags) {
    if (flag == "-ansi" || flag == "--ansi") {
      standard = isCxx ? LangStandard::lang_cxx98 : LangStandard::lang_c89;
    } else if (flag.consume_front("-std=") || flag.consume_front("--std=")) {
      // GCC accepts, and ignores, a standard of the other language.
      const LangStandard *named = LangStandard::getLangStandardForName(flag);
      if (named && named->isCPlusPlus() == isCxx)
        standard = LangStandard::getLangKind(flag);
    } else if (flag.consume_front("-O")) {
      optimizes = flag != "0";
    } else if (flag.consume_front("-ffile-prefix-map=") ||
               flag.consume_front("-fdebug-prefix-map=") ||
               flag.consume_front("-fmacro-prefix-map=")) {
      auto [from, to] = forClang ? flag.split('=') : flag.rsplit('=');
      prefixMaps.emplace_back(from, to);
    } else if (StringRef parseFlag = parseFlagFor(flag); !parseFlag.empty()) {
      parseFlags.emplace_back(parseFlag);
    }
  }
}

std::string Dialect::mapPath(StringRef path) const {
  for (const auto &[from, to] : llvm::reverse(prefixMaps))
    if (path.consume_front(from))
      return to + path.str();
  return path.str();
}

bool Dialect::hasConstexpr() const {
  return LangStandard::getLangStandardForKind(standard).isCPlusPlus11();
}

} // namespace heapwarden::rewrite
