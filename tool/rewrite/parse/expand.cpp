#include "tool/rewrite/parse/expand.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

class Expander : public PreprocessorFrontendAction {
public:
  explicit Expander(std::string &text) : text(text) {}

  void ExecuteAction() override {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.EnterMainSourceFile();
    for (Token token; preprocessor.Lex(token), token.isNot(tok::eof);) {
      text += token.isAtStartOfLine() ? '\n' : ' ';
      text += preprocessor.getSpelling(token);
    }
  }

private:
  std::string &text;
};

} // namespace

std::string expand(const Dialect &dialect, ArrayRef<MemoryFile> files) {
  std::string text;
  IgnoringDiagConsumer quiet;
  runFrontEnd(std::make_unique<Expander>(text), dialect, files, quiet);
  return text;
}

} // namespace heapwarden::rewrite
