// The compiler commands that stand in for the user's one.
#pragma once

#include "tool/driver/compiler.h"
#include "tool/driver/compiler_command.h"
#include "tool/rewrite/rewriter.h"

namespace heapwarden {

class Steps {
public:
  /// `command` has one output.
  Steps(const Compiler &compiler, CompilerCommand command);

  const CompilerCommand &command() const { return base; }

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
  RewriteRequest rewriteRequest(const Argument &source, llvm::StringRef text, bool bounds) const;

  /// The file name that makes the compiler take a text for its source.
  std::string textName(const Argument &source) const;
  /// Builds the output. `texts` are files that replace the sources in order, or none.
  Words build(llvm::ArrayRef<std::string> texts) const;

private:
  Words start() const { return compiler.program; }
  /// The options that bear on the meaning of a source.
  Words dialect() const;
  Words depfileOptions(const Argument &source) const;
  void addCodeOptionDefaults(Words &words) const;
  void addCodeOptionOverrides(Words &words) const;

  const Compiler &compiler;
  CompilerCommand base;
};

} // namespace heapwarden
