#include "tool/driver/command/invocation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace heapwarden::driver {

using llvm::StringRef;

constexpr StringRef launchers[] = {"ccache", "sccache", "buildcache", "distcc", "icecc"};

llvm::Expected<Invocation> parseInvocation(llvm::ArrayRef<std::string> args) {
  Invocation invocation;
  for (; !args.empty(); args = args.drop_front()) {
    const StringRef word = args.front();
    const StringRef name = llvm::sys::path::filename(word);
    if (word == "--bounds" || word == "--light") {
      const Mode mode = word == "--light" ? Mode::Light : Mode::Bounds;
      if (invocation.options.mode != Mode::Default && invocation.options.mode != mode)
        return llvm::createStringError("--light and --bounds exclude each other");
      invocation.options.mode = mode;
    } else if (word == "--strict") {
      invocation.options.strict = true;
    } else if (word == "--verbose") {
      invocation.options.verbose = true;
    } else if (word.starts_with("-")) {
      return llvm::createStringError("expected a compiler or a command, not '" + word + "'");
    } else if (name != "heapwarden") { // A launcher and CC may both name it.
      invocation.program.push_back(word.str());
      if (!llvm::is_contained(launchers, name)) {
        invocation.words.assign(args.begin() + 1, args.end());
        return invocation;
      }
    }
  }
  return llvm::createStringError("expected a compiler or a command");
}

} // namespace heapwarden::driver
