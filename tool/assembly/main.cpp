// GCC runs this between the compiler proper and the assembler; see shorten.specs.
#include "tool/assembly/shorten.h"
#include "tool/assembly/transfers.h"
#include "tool/support/files.h"

#include "llvm/Support/MemoryBuffer.h"

namespace {

llvm::Error shortenFile(const char *path, bool withTransfers) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return heapwarden::writeWhole(path, [&](llvm::raw_ostream &stream) {
    using namespace heapwarden::assembly;
    const llvm::StringRef text = (*file)->getBuffer();
    if (withTransfers)
      shortenChecks(withTransfersAsJumps(text), stream);
    else
      shortenChecks(text, stream);
  });
}

} // namespace

int main(int argc, const char **argv) {
  const llvm::ExitOnError exitOnError("heapwarden-shorten: error: ");
  const bool withTransfers = argc > 1 && llvm::StringRef(argv[1]) == "--transfers";
  exitOnError(argc == 2 + withTransfers ? shortenFile(argv[argc - 1], withTransfers)
                                        : heapwarden::failure("expected one file"));
}
