// GCC runs this between the compiler proper and the assembler; see shorten.specs.
#include "tool/assembly/shorten.h"
#include "tool/support/files.h"

#include "llvm/Support/MemoryBuffer.h"

namespace {

llvm::Error shortenFile(const char *path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return heapwarden::writeWhole(path, [&](llvm::raw_ostream &stream) {
    heapwarden::assembly::shortenChecks((*file)->getBuffer(), stream);
  });
}

} // namespace

int main(int argc, const char **argv) {
  const llvm::ExitOnError exitOnError("heapwarden-shorten: error: ");
  exitOnError(argc == 2 ? shortenFile(argv[1]) : heapwarden::failure("expected one file"));
}
