#include "tool/gate/pools.h"

#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>

using llvm::StringRef;

namespace heapwarden::gate {
namespace {

/// Such an interpreter exports a function that no other has, or needs a library with the suffix t.
bool isFreeThreaded(StringRef python) {
  const auto path = llvm::sys::findProgramByName(python);
  if (!path)
    return false;
  const auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(*path));
  if (!file)
    return false;
  const llvm::Regex sign("_Py_MergeZeroLocalRefcount|libpython3\\.[0-9]+t");
  return llvm::any_of(file->getBinary()->sections(), [&](const llvm::object::SectionRef &section) {
    return llvm::expectedToOptional(section.getName()) == ".dynstr" &&
           sign.match(llvm::expectedToOptional(section.getContents()).value_or(""));
  });
}

} // namespace

void turnPoolsOff(StringRef program) {
  setenv("G_SLICE", "always-malloc", /*overwrite=*/0);
  // A free-threaded Python refuses to start with this setting. The runtime takes it back from any
  // other that it is loaded into.
  if (!isFreeThreaded(llvm::sys::path::filename(program).starts_with("python") ? program
                                                                               : "python3"))
    setenv("PYTHONMALLOC", "malloc", /*overwrite=*/0);
}

} // namespace heapwarden::gate
