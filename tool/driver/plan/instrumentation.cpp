#include "tool/driver/plan/instrumentation.h"

#include "tool/driver/plan/obstacles.h"
#include "tool/support/installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

Words forClangFrontEnd(const Words &options) {
  Words words;
  for (const std::string &option : options)
    append(words, {"-Xclang", option});
  return words;
}

Words addressOption(const Compiler &compiler, Stage stage) {
  if (compiler.isClang())
    return forClangFrontEnd({"-fsanitize=address"});
  // Under LTO, GCC instruments at the link. The specs reach that compile too.
  if (stage == Stage::Link)
    return {"-specs=" + installedPath("lib/heapwarden/address.specs")};
  return {"-fsanitize=address"};
}

Words gccTuning(const CompilerCommand &command, const SanitizerRequest &request) {
  Words words{"-fsanitize-recover=address"};
  // A function clears its frame's shadow as it returns, and `rep stos` is slow to start.
  if (!command.last({"-mmemset-strategy=", "-mstringop-strategy="}))
    words.emplace_back(
        "-mmemset-strategy=vector_loop:512:noalign,rep_8byte:8192:noalign,libcall:-1:noalign");
  // Ordering so many short blocks takes a tenth of the compile, and the processor does it anyway.
  if (!command.last({"-fschedule-insns2"}))
    words.emplace_back("-fno-schedule-insns2");
  // Frames that outlive their return are hidden from conservative garbage collectors.
  if (!request.address)
    words.emplace_back("--param=asan-use-after-return=0");
  // Each scope that ends would be a cleanup, and so more branches than the plain build counts.
  if (!request.address && command.measuresCoverage())
    words.emplace_back("-fno-sanitize-address-use-after-scope");
  return words;
}

Words clangTuning(const SanitizerRequest &request) {
  // A private alias keeps the padding with this module's own copy of a variable, as the ODR
  // indicator would, but adds no symbol. Dead stripping lets --gc-sections drop unused variables.
  Words options{"-fsanitize-recover=address", "-fsanitize-address-use-after-scope",
                "-fsanitize-address-globals-dead-stripping",
                "-fno-sanitize-address-use-odr-indicator"};
  if (!request.address)
    options.emplace_back("-fsanitize-address-use-after-return=never");
  append(options, request.clangTuning);
  Words words = forClangFrontEnd(options);
  append(words, forClangFrontEnd({"-mllvm", "-asan-use-private-alias"}));
  // Aligning a frame further leaves padding, in which a stale pointer would hide a leak.
  append(words, forClangFrontEnd({"-mllvm", "-asan-realign-stack=16"}));
  // By the lack of this call the runtime knows that it need not allow for GCC's ways.
  append(words, forClangFrontEnd({"-mllvm", "-asan-guard-against-version-mismatch=0"}));
  return words;
}

/// Up to its `;`, or the end of its parameter list. A type may have brackets with a `;` inside.
StringRef restOfDeclaration(StringRef text) {
  int depth = 0;
  return text.take_until([&depth](char letter) {
    depth += (letter == '(' || letter == '{') - (letter == ')' || letter == '}');
    return depth < 0 || (depth == 0 && letter == ';');
  });
}

/// Whether a text may declare `register long name asm("r10")`. GCC does not restore such a variable
/// after a call, so the assembly does not show that it is still needed.
bool namesRegister(StringRef text) {
  for (StringRef rest = text; !(rest = rest.split("register").second).empty();)
    if (!llvm::isAlnum(rest.front()) && rest.front() != '_' &&
        restOfDeclaration(rest).contains("asm"))
      return true;
  return false;
}

bool makesTailCalls(const CompilerCommand &command) {
  if (const Argument *option =
          command.last({"-foptimize-sibling-calls", "-fno-optimize-sibling-calls"});
      option && option->name == "-fno-optimize-sibling-calls")
    return false;
  const Argument *level = command.last({"-O", "-O0", "-O1", "-O4", "-Ofast"});
  return level && level->name != "-O0" && level->name != "-O1" &&
         !llvm::is_contained({"0", "1", "g"}, level->value);
}

bool mayHaveCoroutines(StringRef text) {
  return text.contains("co_await") || text.contains("co_yield") || text.contains("co_return");
}

/// Whether a macro may define a coroutine and another function. After a system macro in its
/// expansion GCC starts the same line again, so that a call may get the coroutine's column.
bool mayConfuseTransfers(StringRef text) {
  unsigned number = 0;
  bool hasBrace = false;
  bool hasKeyword = false;
  bool continues = false;
  for (StringRef line : llvm::split(text, '\n')) {
    if (unsigned marked = 0; line.consume_front("# ") && !line.consumeInteger(10, marked)) {
      continues = marked + 1 == number || (continues && marked == number);
      number = marked;
      continue;
    }
    const bool isRestarted = std::exchange(continues, false);
    hasBrace = (isRestarted && hasBrace) || line.contains('{');
    hasKeyword = (isRestarted && hasKeyword) || mayHaveCoroutines(line);
    if (isRestarted && hasBrace && hasKeyword)
      return true;
    ++number;
  }
  return false;
}

} // namespace

Words sanitizerMacroOptions(const Compiler &compiler, const SanitizerRequest &request,
                            Stage stage) {
  Words words = request.address ? addressOption(compiler, stage) : Words{};
  if (request.address) // An ignore list belongs in the depfile.
    append(words, forClangFrontEnd(request.clangTuning));
  if (request.leak && compiler.isClang())
    append(words, forClangFrontEnd({"-fsanitize=leak"}));
  return words;
}

Words instrumentationOptions(const Compiler &compiler, const CompilerCommand &command,
                             const SanitizerRequest &request) {
  Words words = request.address ? Words{} : addressOption(compiler, command.stage);
  append(words, compiler.isClang() ? clangTuning(request) : gccTuning(command, request));
  return words;
}

Words shorteningOptions(const Compiler &compiler, const CompilerCommand &command,
                        llvm::ArrayRef<std::string> texts) {
  // The other launchers may compile on another machine, and would not with a specs file.
  const bool mayCompileElsewhere =
      llvm::any_of(llvm::drop_end(compiler.program), [](StringRef launcher) {
        return llvm::sys::path::filename(launcher) != "ccache";
      });
  const bool changesCalls = llvm::any_of(command.arguments, [](const Argument &argument) {
    const StringRef word = argument.words.front();
    return word.starts_with("-fcall-saved-") || word.starts_with("-ffixed-") || word == "-mabi=ms";
  });
  if (compiler.isClang() || mayCompileElsewhere || changesCalls || texts.empty() ||
      llvm::any_of(
          texts, [&](StringRef text) { return namesRegister(text) || usesModules(command, text); }))
    return {};
  const std::string folder = installedPath("lib/heapwarden/gcc/");
  Words words{"-B" + folder, "-specs=" + folder + "shorten.specs"};
  // With these the step can tell a transfer between coroutines from other calls. The macro only
  // tells shorten.specs to mend it, since the text is preprocessed already.
  if (makesTailCalls(command) && llvm::any_of(texts, mayHaveCoroutines) &&
      llvm::none_of(texts, mayConfuseTransfers))
    append(words, {"-fno-crossjumping", "-fno-tree-tail-merge", "-D__HEAPWARDEN_TRANSFERS"});
  return words;
}

bool hasPaddedSection(StringRef text) {
  if (text.contains("\n#pragma clang section "))
    return true;
  for (StringRef rest = text; !(rest = rest.split("section").second).empty();) {
    StringRef name = rest.ltrim("_ ");
    if (!name.consume_front("(") || !(name = name.ltrim()).consume_front("\""))
      continue;
    name = name.take_until([](char letter) { return letter == '"'; });
    if (!name.starts_with(".text") &&
        !llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; }))
      return true;
  }
  return false;
}

llvm::Error hideOdrIndicators(const std::string &path) {
  using namespace llvm::object;
  if (!llvm::sys::fs::is_regular_file(path))
    return llvm::Error::success();
  const auto file = llvm::WritableMemoryBuffer::getFile(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  const auto object = llvm::expectedToOptional(ELF64LEObjectFile::create(**file));
  if (!object)
    return llvm::Error::success();
  bool changed = false;
  for (const ELFSymbolRef symbol : object->symbols()) {
    if (!llvm::expectedToOptional(symbol.getName()).value_or("").starts_with("__odr_asan."))
      continue;
    // The entry lies in the writable buffer.
    auto *entry =
        const_cast<ELF64LE::Sym *>(llvm::cantFail(object->getSymbol(symbol.getRawDataRefImpl())));
    entry->setBinding(llvm::ELF::STB_WEAK);
    entry->setVisibility(llvm::ELF::STV_HIDDEN);
    changed = true;
  }
  if (!changed)
    return llvm::Error::success();
  return llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
    stream << (*file)->getMemBufferRef().getBuffer();
    return llvm::Error::success();
  });
}

} // namespace heapwarden::driver
