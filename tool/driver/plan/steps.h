// The compiler commands that stand in for the user's one.
#pragma once

#include "tool/driver/command/mode.h"
#include "tool/driver/plan/sanitizers.h"
#include "tool/rewrite/rewriter.h"

namespace heapwarden::driver {

/// Which accesses the compiler is told to check.
enum class Instrumentation : std::uint8_t { None, NoGlobals, Full };

class Steps {
public:
  /// `command` has one output.
  Steps(const Compiler &compiler, CompilerCommand command, Mode mode);

  const CompilerCommand &command() const { return base; }
  const Compiler &compiler() const { return tool; }
  /// What the mode and the user's options ask for.
  Instrumentation instrumentation() const;
  bool userAskedForAddress() const { return sanitizers.address; }
  /// Whether a source has a way to tell that it is instrumented, which no option takes away.
  bool cannotHideInstrumentation() const;
  /// Whether GCC's link-time optimiser makes the code, and so instruments it.
  bool optimisesAtLink() const;

  /// The user's command, with the public header and the runtime. Its diagnostics are the true ones.
  Words original() const;
  /// The same, with the output and its side files out of the way.
  Words originalInto(const std::string &output) const;
  /// The same, as far as the front end goes.
  Words originalSyntax(const std::string &output) const;
  /// Whether a side file can come only from the original command.
  bool needsOriginalSideFiles() const;

  /// Prints the text of one source, and writes the depfile that the original command would.
  Words preprocess(const Argument &source) const;
  /// Prints the text that it has under -fsanitize=address.
  Words preprocessUnderAddress(const Argument &source) const;
  rewrite::Request rewriteRequest(const Argument &source, llvm::StringRef text) const;
  /// Prints the tokens that a compile of the source itself would see.
  Words tokens(const Argument &source, Instrumentation instrumentation) const;

  /// The file name that makes the compiler take a text for its source.
  std::string textName(const Argument &source) const;
  /// Builds the output. `texts` are files that replace the sources in order, or none.
  Words build(llvm::ArrayRef<std::string> texts, Instrumentation instrumentation) const;

private:
  Words originalWithout(std::initializer_list<Role> roles, Stage stage) const;
  /// The options that bear on the meaning of a source.
  Words dialect() const;
  Words depfileOptions(const Argument &source) const;
  void addPreprocessing(Words &words, const Argument &source) const;
  void addArguments(Words &words, llvm::ArrayRef<std::string> texts, bool keepsPreprocessor) const;

  const Compiler &tool;
  CompilerCommand base;
  const Mode mode;
  const SanitizerRequest sanitizers;
};

} // namespace heapwarden::driver
