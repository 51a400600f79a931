// `heapwarden [OPTION...] COMPILER ARG...`
#include "tool/cli/commands.h"
#include "tool/driver/compile/wrap.h"
#include "tool/driver/process/messages.h"

namespace heapwarden::cli {

int wrapCommand(llvm::ArrayRef<const char *> args) {
  using namespace driver;
  llvm::Expected<Invocation> invocation = parseInvocation(Words(args.begin(), args.end()));
  if (!invocation)
    return fail(toString(invocation.takeError()) + "; see 'heapwarden --help'");
  return wrap(*invocation);
}

} // namespace heapwarden::cli
